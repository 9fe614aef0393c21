"""A result as one NetCDF file."""

from pathlib import Path

import h5netcdf
import numpy as np
import xarray as xr

from fmie.errors import InputError
from fmie.scenario.manifest import check_format


def write_netcdf(result: xr.Dataset, path: Path) -> None:
    """Standard errors that do not exist are declared but not stored, and any reader sees them as NaN."""
    unknown = _unknown_errors(result)
    result.drop_vars(unknown).to_netcdf(path, engine="h5netcdf")
    with h5netcdf.File(path, "a") as file:
        for name in unknown:
            variable = file.create_variable(name, result[name].dims, result[name].dtype, fillvalue=np.nan)
            variable.attrs.update(result[name].attrs)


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
