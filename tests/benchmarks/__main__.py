"""Measure fmie beside its peers, and print each figure with its ratio and its target.

    python -m uv sync --group peers
    micromamba create -y -p ~/graph-tool -c conda-forge graph-tool-base
    .venv/bin/python tests/benchmarks --graph-tool ~/graph-tool/bin/python

Name benchmarks to run only those, as in `tests/benchmarks meetings spread --sizes 1e5`. A peer or a data
file that is absent is reported as not run. The status is 1 if a target was missed.
"""

import argparse
import os
import platform
import sys
from pathlib import Path

# Before numpy loads, so that only `jobs` decides how many cores work.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import closed_speed
import footprint
import list_speed
import meeting_speed
import need_speed
import scaling
import trial_speed
from measure import Settings, show

BENCHMARKS = {
    "meetings": meeting_speed.ongoing_uses,
    "frequent-uses": meeting_speed.frequent_uses,
    "learning": meeting_speed.learning,
    "spread": meeting_speed.one_use,
    "python-rule": meeting_speed.python_rule,
    "need-core": need_speed.core,
    "need-run": need_speed.whole_run,
    "need-long": need_speed.long_histories,
    "closed-loop": closed_speed.closed_loop,
    "trials": trial_speed.whole_experiment,
    "large-trials": trial_speed.large_tables,
    "lists": list_speed.whole_tables,
    "memory": footprint.peak_memory,
    "cores": scaling.two_cores,
    "sweep": scaling.sweep_overhead,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--sizes", type=_sizes, help="numbers of memories in place of the usual, as 1e3,1e5")
    parser.add_argument(
        "--effort", type=float, default=1, help="scales the work that is timed; 0.1 for a look"
    )
    parser.add_argument("--repeats", type=int, default=3, help="each time is the best of up to this many")
    parser.add_argument("--no-peers", action="store_true", help="measure fmie alone")
    parser.add_argument(
        "--graph-tool",
        default=os.environ.get("FMIE_GRAPH_TOOL"),
        metavar="PYTHON",
        help="a Python that has graph-tool (or set FMIE_GRAPH_TOOL)",
    )
    parser.add_argument(
        "--usf",
        type=Path,
        default=Path(__file__).resolve().parents[3] / "shared" / "data" / "norms" / "usf-cues.csv",
        metavar="FILE",
        help="the USF free association norms",
    )
    options = vars(parser.parse_args())
    names = options.pop("names") or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {unknown.pop()}; choose from {', '.join(BENCHMARKS)}")

    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
    settings = Settings(**options)
    missed = [row for name in names for row in show(name, BENCHMARKS[name], settings) if row.missed]
    print(f"\nTargets missed: {len(missed)}")
    return bool(missed)


def _sizes(text):
    return [int(float(size)) for size in text.split(",")]


if __name__ == "__main__":
    sys.exit(main())
