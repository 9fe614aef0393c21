"""Links as a source lists them, before they are merged, cut and made symmetric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError
from fmie.tables.table import heading_key
from fmie.tables.text import quoted
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading

# Headings of weights, best first: the Small World of Words and USF list counts beside their strengths.
WEIGHT_HEADINGS = (
    *("weight", "weights", "strength", "r1strength", "r123strength", "fsg", "forwardstrength"),
    *("prodfreq", "pf", "productionfrequency", "similarity", "value", "count", "frequency", "freq"),
)
TOTALS = {"total", "totals", "sum", "grandtotal"}
# Numbers that describe a link but say nothing of its strength.
_NOT_WEIGHTS = {
    *("", "id", "edgeid", "suid", "key", "networkxkey", "index", "unnamed0", "row"),
    *("year", "date", "time", "timestamp"),
}
_DISTANCES = {"distance", "dist", "length", "cost", "dissimilarity", "rank"}


@dataclass
class Links:
    names: list[str]
    source: Ints
    target: Ints
    weight: Floats | None
    reading: Reading
    # What the source itself says of direction, if anything; `reading.direction` says how it does so.
    directed: bool | None = None
    concepts: Flags | None = None

    def both_ways(self, which: Flags) -> "Links":
        """As directed links, with those marked also running back."""
        weight = None if self.weight is None else np.concatenate([self.weight, self.weight[which]])
        source = np.concatenate([self.source, self.target[which]])
        target = np.concatenate([self.target, self.source[which]])
        return replace(self, source=source, target=target, weight=weight, directed=True)

    def with_directions(self, directed: Flags) -> "Links":
        """For formats in which each link says whether it is directed."""
        self.reading.direction = "as the file says"
        return self.both_ways(~directed) if directed.any() else replace(self, directed=False)


def choose_weight(headings: Sequence[str], numeric: Callable[[int], bool], where: str) -> int | None:
    """Which of a link's columns or attributes is its weight. One that might be is never passed over."""
    keys = [heading_key(heading) for heading in headings]
    for key in WEIGHT_HEADINGS:
        if key in keys:
            return keys.index(key)
    candidates = [index for index, key in enumerate(keys) if key not in _NOT_WEIGHTS and numeric(index)]
    if len(candidates) > 1 or (candidates and keys[candidates[0]] in _DISTANCES):
        shown = " or ".join(quoted(headings[index]) for index in candidates[:6])
        raise InputError(
            f"{where}: it is not clear whether {shown} holds the weights (larger means closer). "
            "Name them with the option weight, or set weighted = false."
        )
    return candidates[0] if candidates else None


def needs_weights(options: TopologyOptions) -> bool:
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
    if np.isfinite(weight[at]):
        raise InputError(
            f"{where}: the weight {quoted(written)} is negative. Correct it, drop such links with "
            "min_weight = 0, or set weighted = false."
        )
    fault = "is missing" if written == "" else f"{quoted(written)} is not a finite number"
    raise InputError(f"{where}: the weight {fault}. Correct it, or set weighted = false.")


def join(parts: Sequence[Links]) -> Links:
    """Several files as one graph, in which a name is the same memory wherever it occurs."""
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if (part.weight is None) != (first.weight is None):
            raise InputError(
                f"Only one of {first.reading.source} and {part.reading.source} has weights. "
                "Give weights in both, or set weighted = false."
            )
    telling = next((part for part in parts if part.directed), first)
    if telling.directed:
        parts = [part if part.directed else part.both_ways(np.ones(len(part.source), bool)) for part in parts]
    positions: dict[str, int] = {}
    places = [
        np.array([positions.setdefault(name, len(positions)) for name in part.names], np.int32)
        for part in parts
    ]
    concepts = np.zeros(len(positions), bool)
    for part, place in zip(parts, places, strict=True):
        if part.concepts is not None:
            concepts[place[part.concepts]] = True
    reading = replace(
        first.reading,
        source=f"{len(parts)} files ({first.reading.source} to {parts[-1].reading.source})",
        format=" and ".join(dict.fromkeys(part.reading.format for part in parts)),
        direction=telling.reading.direction,
        weights="; ".join(dict.fromkeys(part.reading.weights for part in parts)),
        notes=list(dict.fromkeys(note for part in parts for note in part.reading.notes)),
    )
    return Links(
        list(positions),
        np.concatenate([place[part.source] for part, place in zip(parts, places, strict=True)]),
        np.concatenate([place[part.target] for part, place in zip(parts, places, strict=True)]),
        None if first.weight is None else np.concatenate([p.weight for p in parts if p.weight is not None]),
        reading,
        telling.directed,
        concepts if concepts.any() else None,
    )
