"""Links as a source lists them, before they are merged, cut and made symmetric."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError
from fmie.topology.reading import Reading


@dataclass
class Links:
    """Names, and each link's ends as places among them."""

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

    def as_square_matrix(self) -> "Links":
        """A square matrix is directed unless it is symmetric; then one triangle lists its links."""
        assert self.weight is not None
        matrix = sparse.csr_array((self.weight, (self.source, self.target)), (len(self.names),) * 2)
        # Similarities computed for (i, j) and for (j, i) can differ in their last digits.
        if (abs(matrix - matrix.T) > 1e-12 * abs(matrix)).nnz:
            self.reading.direction = "since the matrix is not symmetric"
            return replace(self, directed=True)
        self.reading.direction = "since the matrix is symmetric"
        upper = self.source <= self.target
        source, target, weight = self.source[upper], self.target[upper], self.weight[upper]
        return replace(self, source=source, target=target, weight=weight, directed=False)


def distinct_names(names: list[str], source: str) -> list[str]:
    """The names, unless two are the same."""
    if len(set(names)) < len(names):
        raise InputError(
            f"Two memories of {source} are both written {Counter(names).most_common(1)[0][0]!r}. Rename one."
        )
    return names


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
