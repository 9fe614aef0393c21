"""The data files that some published results need."""

from typing import Any

import pandas as pd

from fmie.support.files import PathLike, user_path
from fmie.tables import has_columns, read_table
from fmie.topology import Topology, load_topology
from fmie.topology.options import TopologyOptions

WORDS = ["target", "related_prime", "unrelated_prime"]
TIMES = ["related_ms", "unrelated_ms"]


def read_usf(source: Any) -> Topology:
    """Return the norms, with their links from cue to response."""
    has_no_direction = "directed" in TopologyOptions.checked({"directed": True}).idle(source)
    return load_topology(source) if has_no_direction else load_topology(source, directed=True)


def read_spp(path: PathLike) -> pd.DataFrame:
    """Return a row for each lexical decision item, with its words in lower case."""
    table = read_table(user_path(path), known=lambda row: has_columns(row, WORDS))
    items = pd.DataFrame({name: [word.lower() for word in table.names(table.find(name))] for name in WORDS})
    if (blank := items.eq("").any(axis=1)).any():
        raise table.problem(int(blank.argmax()), "an item needs all three words. Fix or delete the row.")
    for name in TIMES:
        items[name] = table.numbers(table.find(name), least=1)
    return items


READERS = {"usf": read_usf, "spp": read_spp}
