"""Time the readers, beside networkx and pandas where those finish: python tests/topology/benchmark.py

Each case runs in a process of its own. Time is CPU time without imports; memory is the process's peak.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from fmie import load_topology
from fmie.tables import write_csv

CASES = [
    ("edge list, 1e6 memories, 5e6 links", "load_topology('1e6.csv')"),
    ("edge list, 1e5 memories, 5e5 links", "load_topology('1e5.csv')"),
    (
        "  pandas and networkx",
        "nx.pagerank(nx.from_pandas_edgelist(pd.read_csv('1e5.csv'), 'cue', 'target', "
        "'strength', nx.DiGraph), weight=None)",
    ),
    ("GraphML, 2e5 links", "load_topology('graph.graphml')"),
    ("  networkx", "nx.pagerank(nx.read_graphml('graph.graphml'), weight=None)"),
    ("scale-free:100000:5", "load_topology('scale-free:100000:5')"),
    ("  networkx", "nx.pagerank(nx.barabasi_albert_graph(100_000, 5))"),
    ("scale-free:1000000:5", "load_topology('scale-free:1000000:5')"),
    ("grid:1000x1000", "load_topology('grid:1000x1000')"),
    ("log, 3e6 dated uses, gzipped", "read_use_log('log.csv.gz', [f'word{i}' for i in range(5000)])"),
]
TIMER = """
import time, networkx as nx, pandas as pd
from fmie import load_topology
from fmie.tables import read_use_log
start = time.process_time()
{}
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{{time.process_time() - start:6.2f}} s {{int(peak) / 1024:6.0f}} MB")
"""


def write_inputs(folder):
    rng = np.random.default_rng(0)

    def words(distinct, count):
        names = pa.array([f"word{index}" for index in range(distinct)])
        return pa.DictionaryArray.from_arrays(rng.integers(distinct, size=count), names)

    for label in ("1e5", "1e6"):
        size = int(float(label))
        ends = {end: words(size, 5 * size) for end in ("cue", "target")}
        write_csv(ends | {"strength": rng.integers(1, 1000, 5 * size) / 1000}, folder / f"{label}.csv")
    load_topology("scale-free:50000:4").save(folder / "graph.graphml")
    dates = np.datetime64("1660-01-01") + rng.integers(36_500, size=3_000_000)
    write_csv({"date": dates, "word": words(5000, len(dates))}, folder / "log.csv.gz")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for name, code in CASES:
            print(f"{name:40}", end="", flush=True)
            one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
            subprocess.run([sys.executable, "-c", TIMER.format(code)], cwd=folder, env=one_thread, check=True)
