"""The data files that some published results need."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fmie.tables.options import TableOptions
from fmie.tables.read import has_columns, read_table
from fmie.topology import Topology, load_topology

WORDS = ["target", "related_prime", "unrelated_prime"]
TIMES = ["related_ms", "unrelated_ms"]


def read_usf(source: Any) -> Topology:
    """Return the norms, with their links from cue to response."""
    return load_topology(source, directed=True)


def read_spp(path: str | PathLike[str]) -> pd.DataFrame:
    """Return a row for each lexical decision item, with its words in lower case."""
    table = read_table(
        Path(path).expanduser(), TableOptions.checked({}), lambda row: has_columns(row, WORDS)
    ).with_header()
    items = pd.DataFrame({name: table.columns[table.find(name)].to_pandas().str.lower() for name in WORDS})
    for name in TIMES:
        times = table.numbers(table.columns[table.find(name)])
        if (bad := ~((times > 0) & (times < np.inf))).any():
            raise table.problem(
                int(bad.argmax()), f"{name} must be a positive number. Fix or delete the row."
            )
        items[name] = times
    return items


READERS = {"usf": read_usf, "spp": read_spp}
