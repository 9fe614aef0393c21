"""Which of a link's columns or attributes is its weight, and which weights can be used.

A number is a weight only if its heading says so. One whose heading says that it is something else is passed
over, and any other is refused until an option settles it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.tables.table import headed, heading_key, heading_words
from fmie.tables.text import quoted
from fmie.topology.options import TopologyOptions

# Whole headings, best first: the Small World of Words and USF list counts beside their strengths.
WEIGHT_HEADINGS = (
    *(
        "weight",
        "weights",
        "strength",
        "r1strength",
        "r123strength",
        "fsg",
        "forwardstrength",
        "prodfreq",
        "pf",
    ),
    *("productionfrequency", "similarity", "value", "count", "frequency", "freq", "frequencyfeature", "w"),
)
# A heading with one of these words is the weight if no other column could be.
_WEIGHT_WORDS = {
    *("weight", "wt", "strength", "similarity", "sim", "cosine", "relatedness", "correlation", "probability"),
    *(
        "prob",
        "proportion",
        "count",
        "counts",
        "n",
        "frequency",
        "freq",
        "cooccurrence",
        "cooccurrences",
        "fas",
    ),
    *("gewicht", "stärke", "poids", "peso"),
}
# But not if it describes one end, as "target_frequency" does.
_END_WORDS = {"source", "target", "cue", "prime", "response", "word", "node", "log"}
_OTHER_WORDS = {
    *(
        "id",
        "edgeid",
        "suid",
        "key",
        "index",
        "unnamed",
        "row",
        "label",
        "name",
        "type",
        "year",
        "date",
        "time",
    ),
    *("timestamp", "start", "end", "rt", "latency", "age", "participant", "subject", "trial", "session"),
}


def choose_weight(headings: Sequence[str], numeric: Callable[[int], bool], where: str) -> int | None:
    """Which of these headings is the weight's. `numeric` tells whether one stands above numbers."""
    if (found := headed(headings, WEIGHT_HEADINGS)) is not None:
        return found
    words = {at: heading_words(heading) for at, heading in enumerate(headings) if heading_key(heading)}
    candidates = [at for at in words if not words[at] & _OTHER_WORDS and numeric(at)]
    if not candidates:
        return None
    if (
        len(candidates) == 1
        and words[candidates[0]] & _WEIGHT_WORDS
        and not words[candidates[0]] & _END_WORDS
    ):
        return candidates[0]
    raise unclear_weight([headings[at] for at in candidates], where)


def unclear_weight(headings: Sequence[str], where: str) -> InputError:
    """The refusal of numbers that may or may not be weights."""
    return InputError(
        f"{where}: it is not clear whether {' or '.join(map(quoted, headings[:6]))} holds the weights "
        "(larger means closer). Name them with the option weight, or set weighted = false."
    )


def needs_weights(options: TopologyOptions) -> bool:
    """Whether the weights matter, beyond 0 being no link."""
    return options.weighted or options.min_weight is not None


def check_weights(
    weight: Floats, options: TopologyOptions, place: Callable[[int], tuple[str, object]]
) -> Floats:
    """Refuse weights that cannot be used. `place` gives where a link is listed and its weight as written."""
    if not needs_weights(options):
        return (weight != 0).astype(np.float64)
    bad = ~np.isfinite(weight)
    if options.min_weight is None:
        bad |= weight < 0
    if not bad.any():
        return weight
    at = int(bad.argmax())
    where, written = place(at)
    if options.holds_rates:
        fault = "is negative" if weight[at] < 0 else "is not a finite number"
        raise InputError(f"{where}: the rate {quoted(written)} {fault}. Give a number from 0 up.")
    if np.isfinite(weight[at]):
        raise InputError(
            f"{where}: the weight {quoted(written)} is negative. Correct it, drop such links with "
            "min_weight = 0, or set weighted = false."
        )
    fault = "is missing" if written == "" else f"{quoted(written)} is not a finite number"
    raise InputError(f"{where}: the weight {fault}. Correct it, or set weighted = false.")
