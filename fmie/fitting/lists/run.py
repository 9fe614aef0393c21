"""The fit of lists, from a scenario to a comparison table and a fitted model."""

from pathlib import Path

from fmie.fitting.lists.comparison import compare
from fmie.fitting.lists.corpus import Corpus, corpus_of
from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.lists.keys import as_fitted, held_settings, provenance_of
from fmie.scenario import Scenario, idle_keys
from fmie.scenario.values import EXAMPLE_LISTS
from fmie.support.bundled import bundled_folder
from fmie.support.errors import InputError
from fmie.support.idle import refuse_idle
from fmie.support.progress import Progress
from fmie.tables import TableOptions
from fmie.tables.lists import read_lists
from fmie.tables.word_tables import read_clusters, read_spellings
from fmie.topology import load_topology

FEWEST_PEOPLE, MOST_FOLDS, LONGEST_LIST = 3, 20, 1000


def fit_lists(scenario: Scenario, train: float, threads: int, progress: Progress) -> FittedLists:
    """Score each person by models that were fitted on about the share `train` of the people."""
    progress("Reading", 0)
    scenario = as_fitted(scenario)
    refuse_idle(idle_keys(scenario, purpose="fit"))
    uses, topology = scenario.uses, scenario.topology
    assert uses.lists is not None
    path = bundled_folder("scenarios") / "animals.csv" if uses.lists == EXAMPLE_LISTS else Path(uses.lists)
    options = TableOptions.checked({"sheet": uses.sheet, "encoding": uses.encoding})
    responses = read_lists(path, options, uses.where, uses.group)
    norms = (
        load_topology(topology.source, **topology.options())
        if "source" in topology.model_fields_set
        else None
    )
    corpus = corpus_of(
        responses,
        norms,
        repeats=bool(uses.repeats),
        spellings=read_spellings(Path(uses.spellings)) if uses.spellings else (),
        clusters=read_clusters(Path(uses.clusters)) if uses.clusters else (),
    )
    _check(corpus, scenario)
    attributes = provenance_of(scenario)
    folds = min(max(round(1 / (1 - train)), 2), MOST_FOLDS)
    # With two folds of three people, one person would be left to learn from and to tune on.
    folds = folds if len(corpus.people) > FEWEST_PEOPLE else FEWEST_PEOPLE
    found = compare(corpus, scenario.memory, held_settings(scenario), folds, scenario.seed, threads, progress)
    return FittedLists(scenario, attributes, corpus, responses.notes, *found)


def _check(corpus: Corpus, scenario: Scenario) -> None:
    uses, people = scenario.uses, len({said.person for said in corpus.lists})
    if people < FEWEST_PEOPLE:
        raise InputError(
            f"{uses.lists}: a fit is scored on people that it has not seen, so it needs at least "
            f"{FEWEST_PEOPLE}, and there are {people}."
        )
    if corpus.kind == "free recall" and (uses.repeats or uses.clusters):
        key = "repeats" if uses.repeats else "clusters"
        raise InputError(f"uses.{key} has no effect, as {uses.lists} holds free recall. Leave it out.")
    longest = max(len(said.words) + len(said.studied) for said in corpus.lists)
    if corpus.kind != "speech" and longest > LONGEST_LIST:
        raise InputError(
            f"{uses.lists} has a list of {longest:,} words, and the limit is {LONGEST_LIST:,}. "
            "For running speech, set uses.repeats = true. "
            "If a person has several lists, number them in a column headed 'list'."
        )
    if uses.group and corpus.people["group"].nunique() < 2:
        raise InputError(f"uses.group: everyone has the same {uses.group}, so there is nothing to compare.")
