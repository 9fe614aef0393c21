"""What can be shown of a memory over time, how it follows from a result, and how it is coloured."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import xarray as xr
from scipy.special import stdtrit

from fmie.plots.drawing.style import DIVERGING, SEQUENTIAL, literal
from fmie.results.conditions import CONDITIONS
from fmie.retrieval import latency, recall_probability
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError, suggestion


@dataclass(frozen=True)
class Quantity:
    key: str
    title: str
    unit: str
    scale: Literal["linear", "log", "ratio"]
    colours: str = SEQUENTIAL
    recorded_as: str = "need"

    def label(self, result: xr.Dataset) -> str:
        """The title with its unit, for an axis or a colour bar."""
        unit = self.unit.format(time=time_unit(result))
        return f"{self.title} ({unit})" if unit else self.title


QUANTITIES = {
    quantity.key: quantity
    for quantity in (
        Quantity("need", "Need", "uses per {time}", "log"),
        Quantity("ratio", "Need ÷ baseline", "", "ratio", DIVERGING),
        Quantity("share", "Share of total need", "%", "log"),
        Quantity("share_ratio", "Share ÷ baseline share", "", "ratio", DIVERGING),
        Quantity("age", "Time since last use", "{time}s", "linear", "viridis_r", "age"),
        Quantity("latency", "Latency", "ms", "linear", "viridis_r"),
        Quantity("recall", "Recall probability", "", "linear"),
    )
}
_FROM_NEED = {"latency": lambda need: 1000 * latency(need), "recall": recall_probability}


@dataclass(frozen=True)
class Measured:
    """Arrays [condition, frame, memory]. The 95% confidence band is None where the result gives none."""

    value: Floats
    low: Floats | None = None
    high: Floats | None = None


def time_unit(result: xr.Dataset) -> str:
    return str(result.attrs.get("time_unit") or "time unit").removesuffix("s")


def time_label(result: xr.Dataset, what: str = "Time") -> str:
    return f"{what} ({literal(time_unit(result))}s)"


def time_text(result: xr.Dataset, frame: int) -> str:
    """A frame's time, as in "time 12.5" or "day 40"."""
    time = np.format_float_positional(result["time"].values[frame], 4, fractional=False, trim="-")
    return f"{literal(time_unit(result).removesuffix(' unit'))} {time}"


def condition_index(condition: str) -> int:
    if condition not in CONDITIONS:
        raise InputError(f'The condition must be "network" or "baseline", not {condition!r}.')
    return CONDITIONS.index(condition)


def recorded_quantities(result: xr.Dataset) -> list[Quantity]:
    return [quantity for quantity in QUANTITIES.values() if quantity.recorded_as in result]


def quantity_of(result: xr.Dataset, key: str | None, default: str = "need") -> Quantity:
    """The quantity named, or else `default`, or else the time since last use if need was not recorded."""
    if key is None:
        key = "age" if "need" not in result and "age" in result else default
    if key not in QUANTITIES:
        raise InputError(
            f"Cannot show {key!r}.{suggestion(key, QUANTITIES)} Choose from {', '.join(QUANTITIES)}."
        )
    quantity = QUANTITIES[key]
    if quantity.recorded_as not in result:
        raise InputError(
            f'The run did not record {key}. Run again with "{quantity.recorded_as}" in `record`.'
        )
    return quantity


def band_width(samples: int) -> float:
    """The half width of a 95% confidence interval of a mean, in standard errors."""
    return float(stdtrit(samples - 1, 0.975))


def measure(result: xr.Dataset, quantity: Quantity, memories: Ints, frames: Ints) -> Measured:
    """A quantity for some memories and frames, without copying the rest of the result."""

    def take(name: str) -> Floats:
        return result[name].values[..., frames[:, None], memories].astype(float)

    mean = take(quantity.recorded_as)
    if quantity.key.startswith("share"):
        need = result["need"].values
        mean *= 100 / np.array([need[:, frame].sum(axis=1, dtype=float) for frame in frames]).T[..., None]
        # The error of a share depends on covariances between memories, which a result does not hold.
        return Measured(mean if quantity.key == "share" else mean / mean[1])

    width = band_width(result.sizes["replicate"])
    if quantity.key == "ratio":
        error = np.stack([take("difference_sem") / mean[1], np.zeros_like(mean[1])])
        mean = mean / mean[1]
    else:
        error = take(f"{quantity.recorded_as}_sem")
    convert = _FROM_NEED.get(quantity.key, np.asarray)
    if np.isnan(width):
        return Measured(convert(mean))
    # Neither need nor age can be negative, and a logarithmic axis needs more than 0.
    ends = convert(np.maximum(mean - width * error, mean / 100)), convert(mean + width * error)
    return Measured(convert(mean), np.minimum(*ends), np.maximum(*ends))
