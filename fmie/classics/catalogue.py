"""The list of published results. Light to import, so that a wrong name is refused at once."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from fmie.support.errors import InputError, suggestion
from fmie.support.progress import Progress, no_progress

if TYPE_CHECKING:
    from fmie.classics.outcome import Outcome


class Item(NamedTuple):
    """A published result, and where its computation is."""

    title: str
    function: str
    """In this package, as module:name. It is called with each of `data`."""
    aliases: tuple[str, ...] = ()
    data: tuple[str, ...] = ()


ITEMS = {
    "retention": Item("Figure 1: retention", "history:retention", ("figure1", "ebbinghaus")),
    "practice": Item("Figures 2 and 3: practice", "history:practice", ("figure2", "figure3")),
    "spacing": Item("Figure 4: Glenberg's spacing effect", "spacing:glenberg", ("figure4", "glenberg")),
    "bahrick": Item("Table 1: Bahrick's spaced practice", "spacing:bahrick", ("table1",)),
    "latency": Item(
        "Figures 6 and 7: latency and recall", "history:latency_and_recall", ("figure6", "figure7", "recall")
    ),
    "murdock": Item("Figure 8: Murdock's serial positions", "lists:murdock", ("figure8",)),
    "roberts": Item("Figure 9: Roberts's list length and study time", "lists:roberts", ("figure9",)),
    "context": Item(
        "Context: word frequency, priming and fan", "cues:context_effects", ("frequency", "fan", "inhibition")
    ),
    "fluency": Item("The slides' fluency tables", "fluency:fluency", data=("usf",)),
    "priming": Item("Priming through the network", "priming:network_priming"),
    "associates": Item("Words: priming of direct associates", "words.meaning:associates", data=("usf",)),
    "relatedness": Item(
        "Words: ratings of relatedness", "words.meaning:relatedness", ("men", "wordsim"), ("usf", "ratings")
    ),
    "false-recall": Item("Words: false recall", "words.meaning:false_recall", ("drm",), ("usf", "drm")),
    "remote-associates": Item(
        "Words: remote associates", "words.meaning:remote_associates", ("rat",), ("usf", "rat")
    ),
    "lexical-decision": Item(
        "Words: priming in lexical decision", "words.lexical:lexical_decision", ("spp",), ("usf", "spp")
    ),
}
DATA = {
    "usf": "the USF free association norms (Nelson, McEvoy & Schreiber 1998), as the Cue_Target_Pairs "
    "files or a table of cue, target and strength such as usf-cues.csv",
    "spp": "item means from the Semantic Priming Project (Hutchison et al. 2013), with columns prime, "
    "target, unrelated_prime, ldt_200_priming_ms and perhaps associate; or target, related_prime, "
    "unrelated_prime, related_ms and unrelated_ms",
    "ratings": "ratings of relatedness such as MEN or WordSim-353, with columns word1, word2, rating and "
    "perhaps dataset",
    "drm": "lists that induce false recall (Roediger et al. 2001), with columns lure, words (joined by ';') "
    "and false_recall",
    "rat": "remote associates problems (Bowden & Jung-Beeman 2003), with columns cue1, cue2, cue3 "
    "and solution",
}


def reproduce(
    name: str, *, usf: Any = None, spp: Any = None, ratings: Any = None, drm: Any = None, rat: Any = None
) -> "Outcome":
    """Compute one published result, and judge it.

    Parameters
    ----------
    name : str
        A key of ITEMS, or an alias such as "figure-8".
    usf : anything that `load_topology` reads, optional
        The USF norms.
    spp, ratings, drm, rat : path, optional
        Tables of lexical decision items, relatedness ratings, false recall and remote associates.

    Returns
    -------
    Outcome
        An item that lacks its data has the verdict "not run", and its notes say what to supply.

    Examples
    --------
    >>> from fmie.classics import reproduce
    >>> reproduce("retention").verdict
    'reproduced'
    """
    files = {"usf": usf, "spp": spp, "ratings": ratings, "drm": drm, "rat": rat}
    return dict(reproduce_each([item_named(name)], files)).popitem()[1]


def reproduce_each(
    names: list[str], files: dict[str, Any], progress: Progress = no_progress
) -> Iterator[tuple[str, "Outcome"]]:
    """Yield each name and its outcome. The files are read first, so that a bad one costs no waiting."""
    from fmie.classics.outcome import Findings, Outcome
    from fmie.classics.reading import READERS

    wanted = {key for name in names for key in ITEMS[name].data}
    data = {key: READERS[key](file) for key, file in files.items() if key in wanted and file is not None}
    for done, name in enumerate(names):
        item = ITEMS[name]
        progress(item.title, done / len(names))
        if missing := [key for key in item.data if key not in data]:
            findings = Findings([], [], [f"Supply --{key} FILE: {DATA[key]}." for key in missing])
        else:
            findings = resolve_name(f"{__package__}.{item.function}")(*(data[key] for key in item.data))
        yield name, Outcome(item.title, *findings)


def item_named(word: str) -> str:
    """Return the key in ITEMS for a name, or for an alias such as "figure-8"."""
    spellings = {_plain(alias): name for name, item in ITEMS.items() for alias in (name, *item.aliases)}
    if _plain(word) not in spellings:
        raise InputError(
            f"There is no published result {word!r}.{suggestion(word, ITEMS)} "
            f"The names are {', '.join(ITEMS)}."
        )
    return spellings[_plain(word)]


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, word.casefold()))
