"""The names of memories: made from cells, and looked up."""

import unicodedata
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Ints
from fmie.support.checks import storable
from fmie.support.errors import InputError, suggestion

_FORMULA_GUARD = r"^'('*[=+\-@])"
_MOST_NAMES_TO_SEARCH = 50_000


def composed(name: str) -> str:
    """One spelling that can be stored. macOS keeps an accented letter as a letter and a separate accent."""
    return unicodedata.normalize("NFC", storable(name))


def encode_names(cells: pa.ChunkedArray) -> tuple[list[str], Ints]:
    """The distinct names, without `write_csv`'s guard against formulas, and each cell's place in them."""
    encoded = pc.dictionary_encode(cells).combine_chunks()
    spellings, codes = encoded.dictionary, encoded.indices.to_numpy()
    if not pc.any(pc.match_substring_regex(spellings, r"^'|[^\x01-\x7f]")).as_py():
        return spellings.to_pylist(), codes
    unguarded = pc.replace_substring_regex(spellings, _FORMULA_GUARD, r"\1").to_pylist()
    positions: dict[str, int] = {}
    merged = [positions.setdefault(composed(name), len(positions)) for name in unguarded]
    return list(positions), np.array(merged, np.int32)[codes]


def position(
    name: object, positions: Mapping[str, int], owner: str = "The graph", kind: str = "memory"
) -> int:
    """Where a name is, or an InputError that offers the nearest."""
    name = str(name)
    for spelling in (name, storable(name), composed(name)):
        if spelling in positions:
            return positions[spelling]
    near = iter(positions)
    if len(positions) > _MOST_NAMES_TO_SEARCH:
        near = (other for other in positions if other[:2].casefold() == name[:2].casefold())
    hint = suggestion(name, islice(near, _MOST_NAMES_TO_SEARCH))
    hint = hint or f" Its names begin {', '.join(map(repr, islice(positions, 3)))}."
    raise InputError(f"{owner} has no {kind} {name!r}.{hint}")


def matching(names: Sequence[str], known: Sequence[str]) -> Ints:
    """Each name's place in `known`, or -1. Letter case may differ if just one known name then fits."""
    exact = {composed(name): index for index, name in enumerate(known)}
    places = np.array([exact.get(name, -1) for name in names], np.int32)
    if len(unknown := np.flatnonzero(places < 0)):
        folded: dict[str, int] = {}
        for name, index in exact.items():
            folded[name.casefold()] = -1 if name.casefold() in folded else index
        places[unknown] = [folded.get(composed(names[at]).casefold(), -1) for at in unknown.tolist()]
    return places
