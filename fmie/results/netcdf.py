"""A result as one NetCDF file."""

import io
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np
import xarray as xr

from fmie.scenario.manifest import check_format
from fmie.support.errors import InputError

_LARGE = 2**20
_BYTES_AT_ONCE = 2**26
"""Ctrl-C is noticed between writes."""


class _PatientFile(io.FileIO):
    """Holds back a failure to write until the file is closed, so that HDF5 never meets it."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest[:_BYTES_AT_ONCE]) :]
        except OSError as error:
            self.failure = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = error
            return 0

    def __exit__(self, *raised: Any) -> None:
        self.close()
        if self.failure:
            raise self.failure from None


def write_netcdf(result: xr.Dataset, path: Path) -> None:
    """HDF5 does not survive a full disk, so the file is laid out in memory and only large arrays go direct.

    Standard errors that do not exist are declared but not stored, and any reader sees them as NaN.
    """
    unknown = _unknown_errors(result)
    large = [name for name, values in result.items() if values.nbytes > _LARGE and values.dtype.kind in "fi"]
    declared = list(dict.fromkeys([*large, *unknown]))
    layout = io.BytesIO()
    result.drop_vars(declared).to_netcdf(layout, engine="h5netcdf")
    with h5netcdf.File(layout, "r+") as netcdf:
        for name in declared:
            values = result[name]
            for dimension in set(values.dims) - set(netcdf.dimensions):
                netcdf.dimensions[dimension] = values.sizes[dimension]
            fill = np.nan if name in unknown else None
            netcdf.create_variable(name, values.dims, values.dtype, fillvalue=fill).attrs.update(values.attrs)
    path.write_bytes(layout.getvalue())
    with _PatientFile(path, "r+") as file, h5py.File(file, "r+") as stored:
        for name in large:
            if name not in unknown:
                stored[name][...] = result[name].values


def read_netcdf(path: Path) -> xr.Dataset:
    """Read it all and close the file, so that the folder is free to be moved or replaced."""
    try:
        with xr.open_dataset(path, engine="h5netcdf", decode_times=False, decode_timedelta=False) as result:
            check_format(int(result.attrs["format_version"]), path)
            for name in _unknown_errors(result):
                variable = result[name].variable
                nothing = np.broadcast_to(np.array(np.nan, variable.dtype), variable.shape)
                result[name] = (variable.dims, nothing, variable.attrs)
            return result.load()
    except InputError:
        raise
    except (OSError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged or is not a result ({error}). `fmie run FOLDER` makes a result again."
        ) from None


def _unknown_errors(result: xr.Dataset) -> list[str]:
    """One replicate gives no standard error."""
    if result.sizes.get("replicate") != 1:
        return []
    return [name for name in ("need_sem", "age_sem", "difference_sem") if name in result]
