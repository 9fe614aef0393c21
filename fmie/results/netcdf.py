"""A result or a sweep as one NetCDF file.

An array that is one NaN repeated, as the standard errors of a lone replicate are, takes no room in memory.
It is declared in the file but not stored, and any reader sees it as NaN.
"""

import io
from pathlib import Path

import h5netcdf
import h5py
import numpy as np
import xarray as xr

from fmie.scenario.manifest import check_format
from fmie.support.errors import InputError

_LARGE = 2**20


def write_netcdf(result: xr.Dataset, path: Path) -> None:
    """Write a Dataset without copying its large arrays. A full disk raises OSError.

    HDF5 can crash if the disk fills while it lays a file out, so that is done in memory.
    """
    blank = [name for name, values in result.data_vars.variables.items() if _is_blank(values.values)]
    large = [
        name
        for name, values in result.data_vars.variables.items()
        if values.nbytes > _LARGE and values.dtype.kind in "fi" and name not in blank
    ]
    layout = io.BytesIO()
    result.drop_vars([*large, *blank]).to_netcdf(layout, engine="h5netcdf")
    with h5netcdf.File(layout, "r+") as netcdf:
        for name in (*large, *blank):
            values = result[name]
            for dimension in set(values.dims) - set(netcdf.dimensions):
                netcdf.dimensions[dimension] = values.sizes[dimension]
            fill = np.nan if name in blank else None
            netcdf.create_variable(name, values.dims, values.dtype, fillvalue=fill).attrs.update(values.attrs)
    path.write_bytes(layout.getvalue())
    # Through Python's own file, a failure to write arrives as the OSError that it is.
    with path.open("r+b") as file, h5py.File(file, "r+") as stored:
        for name in large:
            stored[name][...] = result[name].values


def read_netcdf(path: Path) -> xr.Dataset:
    """Read it all and close the file, so that the folder is free to be moved or replaced."""
    try:
        with h5py.File(path) as stored:
            unstored = {name for name, array in stored.items() if _is_unstored(array)}
        with xr.open_dataset(path, engine="h5netcdf", decode_times=False, decode_timedelta=False) as result:
            check_format(int(result.attrs["format_version"]), path)
            for name in unstored.intersection(result.data_vars):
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


def _is_blank(values: np.ndarray) -> bool:
    repeats_one = values.size > 1 and not any(values.squeeze().strides)
    return repeats_one and values.dtype.kind == "f" and bool(np.isnan(values.flat[0]))


def _is_unstored(array: object) -> bool:
    return isinstance(array, h5py.Dataset) and array.dtype.kind == "f" and not array.id.get_storage_size()
