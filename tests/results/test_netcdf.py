"""The NetCDF file on a disk that fills up."""

import os
import subprocess
import sys

import pytest

# In a process of its own, since the limit cannot be lifted everywhere and HDF5's way to fail is to crash.
FILL_UP = """
import errno, resource
from pathlib import Path
import numpy as np, xarray as xr
from fmie.results.netcdf import read_netcdf, write_netcdf

large = ("time", "memory"), np.ones((200, 1000))
result = xr.Dataset({"need": large, "age": large}, {"time": range(200)}, {"format_version": 1})
path, (_, most) = Path("result.nc"), resource.getrlimit(resource.RLIMIT_FSIZE)
write_netcdf(result, path)
size = path.stat().st_size
for room in [*range(0, 20_000, 1500), *range(20_000, size, 200_000), size - 1]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
    try:
        write_netcdf(result, path)
        raise AssertionError(f"no error with room for {room}")
    except OSError as error:
        assert error.errno == errno.EFBIG, error
resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
write_netcdf(result, path)
assert read_netcdf(path).identical(result)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")
def test_a_disk_that_fills_at_any_point_gives_its_error_and_nothing_else(tmp_path):
    outcome = subprocess.run([sys.executable, "-c", FILL_UP], cwd=tmp_path, capture_output=True, text=True)
    assert (outcome.returncode, outcome.stderr) == (0, "")
