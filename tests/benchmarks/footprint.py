"""Peak memory of the command line, from a CSV file to a saved result."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from measure import Row, scale_free, size_label
from scipy import sparse

SCENARIO = """
frames = 101
record = ["need"]
[topology]
source = "links.csv"
[uses]
"""
USES = {"one use": 'script = [{ memory = "word0", time = 0 }]', "burrell": 'environment = "burrell"'}
# A child's peak starts at its parent's, so the command is started from a small process.
PEAK_OF = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def peak_memory(settings):
    """`fmie run` from a CSV file to a saved result with need at 101 frames"""
    for n in settings.sizes or (1_000_000,):
        for uses in USES:
            peak, seconds = _run(n, uses, replicates=1)
            yield Row(f"{size_label(n)}, {uses}", peak, "B", "the limit", 2e9, 1)
            yield Row("  its time on one thread", seconds, "s")
        few, many = (_run(n // 20, "one use", replicates)[0] for replicates in (4, 40))
        yield Row(f"{size_label(n // 20)}, 40 replicates", many, "B", "4 replicates", few)


def _run(n, uses, replicates):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, target = sparse.triu(scale_free(n).connectivity).nonzero()
        words = "word" + pd.RangeIndex(n).astype(str)
        pd.DataFrame({"source": words[source], "target": words[target]}).to_csv(
            folder / "links.csv", index=False
        )
        (folder / "large.toml").write_text(SCENARIO + USES[uses])
        return _measure(folder, replicates)


def _measure(folder, replicates):
    out = folder / "result"
    command = [Path(sys.executable).with_name("fmie"), "run", folder / "large.toml", "--out", out]
    command += ["--set", f"replicates={replicates}", "--no-report", "--jobs", "1"]
    start = time.perf_counter()
    peak = subprocess.run(
        [sys.executable, "-c", PEAK_OF, *command], check=True, stdout=subprocess.PIPE
    ).stdout
    seconds = time.perf_counter() - start
    with xr.open_dataset(out / "result.nc") as result:
        need = result.need.values
    assert np.isfinite(need).all() and need.min() > 0, "some need is not finite and positive"
    return float(peak), seconds
