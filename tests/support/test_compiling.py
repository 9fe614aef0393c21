"""Kernels are cached where that is possible, and work where it is not."""

import os
import subprocess
import sys
from pathlib import Path

import fmie

SOURCE = Path(fmie.__file__).parent
KERNEL = """
from fmie.support.compiling import cached_kernel

double = cached_kernel()(lambda x: 2 * x)
print(double(21), sum(double.stats.cache_hits.values()))
"""


def result_and_cache_hits(folder):
    script = folder / "kernel.py"
    if not script.exists():
        script.write_text(KERNEL)
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(folder / "home"))
    environment = os.environ | home | {"PYTHONPATH": str(SOURCE.parent)}
    return subprocess.check_output([sys.executable, script], env=environment, text=True).split()


def test_a_kernel_runs_with_no_writable_folder_and_is_cached_once_there_is_one(tmp_path):
    # Root ignores permissions, so files take the place of the folders.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert result_and_cache_hits(tmp_path) == ["42", "0"]
    (tmp_path / "home").unlink()
    assert [result_and_cache_hits(tmp_path) for _ in range(2)] == [["42", "0"], ["42", "1"]]


def test_no_kernel_asks_numba_for_a_cache_itself():
    assert [path for path in SOURCE.rglob("*.py") if "cache=True" in path.read_text(encoding="utf-8")] == []
