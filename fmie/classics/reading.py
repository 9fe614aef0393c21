"""The data files that some published results need."""

from typing import Any

import pandas as pd

from fmie.support.files import PathLike, user_path
from fmie.tables import Table, has_columns, read_table
from fmie.topology import Topology, load_topology
from fmie.topology.options import TopologyOptions


def read_usf(source: Any) -> Topology:
    """Return the norms, with their links from cue to response."""
    has_no_direction = "directed" in TopologyOptions.checked({"directed": True}).idle(source)
    return load_topology(source) if has_no_direction else load_topology(source, directed=True)


def read_spp(path: PathLike) -> pd.DataFrame:
    """Return `prime`, `target`, `unrelated_prime`, `priming_ms` and `associate` for each item."""
    table = _read(path, ["target", "unrelated_prime"])
    if not (has_times := table.headed("related_prime") is not None):
        table = table.keep(~table.blank(table.find("ldt_200_priming_ms")))  # items that were not measured
    items = _words(
        table, ["related_prime" if has_times else "prime", "target", "unrelated_prime"], "associate"
    )
    if has_times:
        related, unrelated = (
            table.numbers(table.find(name), least=1) for name in ("related_ms", "unrelated_ms")
        )
        return items.rename(columns={"related_prime": "prime"}).assign(priming_ms=unrelated - related)
    return items.assign(priming_ms=table.numbers(table.find("ldt_200_priming_ms")))


def read_ratings(path: PathLike) -> pd.DataFrame:
    """Return `word1`, `word2`, `dataset` and `rating` for each pair."""
    table = _read(path, words := ["word1", "word2"])
    pairs = _words(table, words, "dataset").replace({"dataset": {"": "rated"}})
    return pairs.assign(rating=table.numbers(table.find("rating")))


def read_drm(path: PathLike) -> pd.DataFrame:
    """Return `lure`, `words` and `false_recall` for each list."""
    table = _read(path, words := ["lure", "words"])
    return _words(table, words).assign(false_recall=table.numbers(table.find("false_recall"), least=0))


def read_rat(path: PathLike) -> pd.DataFrame:
    """Return the three cues and the `solution` of each problem."""
    return _words(_read(path, words := ["cue1", "cue2", "cue3", "solution"]), words)


def _read(path: PathLike, headings: list[str]) -> Table:
    return read_table(user_path(path), known=lambda row: has_columns(row, headings))


def _words(table: Table, needed: list[str], *optional: str) -> pd.DataFrame:
    """In lower case. An optional column that is absent is blank."""
    for at in map(table.find, needed):
        table.refuse(
            table.blank(at), table.columns[at], "an item needs all its words. Fix or delete the row."
        )
    columns = {name: table.find(name) for name in needed} | {name: table.headed(name) for name in optional}
    return pd.DataFrame(
        {
            name: "" if at is None else [word.lower() for word in table.names(at)]
            for name, at in columns.items()
        }
    )


READERS = {"usf": read_usf, "spp": read_spp, "ratings": read_ratings, "drm": read_drm, "rat": read_rat}
