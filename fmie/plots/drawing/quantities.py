"""What can be shown of a memory over time, how it follows from a result, and how it is coloured."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import xarray as xr

from fmie.plots.drawing.style import DIVERGING, SEQUENTIAL, literal
from fmie.prediction.intervals import half_width
from fmie.results.conditions import CONDITIONS
from fmie.retrieval import latency, need_scale, recall_probability
from fmie.support.arrays import Floats, Ints
from fmie.support.checks import as_choice
from fmie.support.errors import InputError
from fmie.support.wording import counted

ARRIVAL = ("arrival_time", "arrival_sem", "reached")
WIDE_RANGE = 40
"""A curve that grows by more than this factor gets a logarithmic axis."""


@dataclass(frozen=True)
class Quantity:
    """Something to show of a memory, with its unit and its kind of scale."""

    key: str
    title: str
    unit: str
    scale: Literal["linear", "log", "ratio"]
    colours: str = SEQUENTIAL
    recorded_as: str = "need"

    @property
    def of_total(self) -> bool:
        """Whether it is a share of all memories' need."""
        return self.key.startswith("share")

    def panel_title(self, side: int) -> str:
        """The title over its values in the network (0) or the baseline (1)."""
        return "Network ÷ baseline" if self.scale == "ratio" and not side else CONDITIONS[side].title()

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


class Measured(NamedTuple):
    """Arrays [condition, frame, memory]: a mean and its 95% confidence band (NaN for one replicate)."""

    value: Floats
    low: Floats
    high: Floats


def time_unit(result: xr.Dataset) -> str:
    """The run's unit of time, in the singular."""
    return str(result.attrs.get("time_unit") or "time unit").removesuffix("s")


def time_label(result: xr.Dataset, what: str = "Time") -> str:
    """The heading of something measured in time."""
    return f"{what} ({time_unit(result)}s)"


def time_text(result: xr.Dataset, frame: int) -> str:
    """A frame's time, as in "time 12.5" or "day 40"."""
    time = np.format_float_positional(result["time"].values[frame], 4, fractional=False, trim="-")
    return f"{literal(time_unit(result).removesuffix(' unit'))} {time}"


def distance_text(distance: float) -> str:
    """How far a memory is from a use, as in "2 links away"."""
    if not np.isfinite(distance):
        return "unconnected"
    return f"{counted(distance, 'link')} away" if distance else "used"


def condition_index(condition: str) -> int:
    """A condition's place in a result."""
    return CONDITIONS.index(as_choice("condition", condition, CONDITIONS))


def recorded_quantities(result: xr.Dataset) -> list[Quantity]:
    """The quantities that a result can show."""
    return [quantity for quantity in QUANTITIES.values() if quantity.recorded_as in result]


def quantity_of(result: xr.Dataset, key: str | None, default: str = "need") -> Quantity:
    """The quantity named, or else `default`, or else the time since last use if need was not recorded."""
    if key is None:
        key = "age" if "need" not in result and "age" in result else default
    quantity = QUANTITIES[as_choice("The quantity", key, QUANTITIES)]
    if quantity.recorded_as not in result:
        raise InputError(
            f'The run did not record {key}. Run again with "{quantity.recorded_as}" in `record`.'
        )
    return quantity


def measure(
    result: xr.Dataset,
    quantity: Quantity,
    memories: Ints,
    frames: Ints,
    totals: dict[str, Floats] | None = None,
) -> Measured:
    """A quantity for some memories and frames, without copying the rest of the result.

    `totals` keeps the sums over all memories from one call to the next on the same frames.
    """
    totals = {} if totals is None else totals

    def take(name: str) -> Floats:
        return result[name].values[..., frames[:, None], memories].astype(float)

    def total(name: str) -> Floats:
        if name not in totals:
            values = result[name].values
            totals[name] = np.array(
                [np.einsum("...m->...", values[..., frame, :], dtype=float) for frame in frames]
            ).T
        return totals[name][..., None]

    errors = "difference_sem" if quantity.scale == "ratio" else f"{quantity.recorded_as}_sem"
    mean, error = take(quantity.recorded_as), take(errors)
    if quantity.of_total:
        # A result holds no covariances between memories, so the relative errors add up, as at their worst.
        whole = total("need")
        mean, error = 100 * mean / whole, 100 * (error + mean * total(errors) / whole) / whole
    if quantity.scale == "ratio":
        mean, error = mean / mean[1], error / mean[1] * np.array([1, 0])[:, None, None]
    margin = half_width(error, result.sizes["replicate"] - 1)
    # Neither need nor age can be negative, and a logarithmic axis needs more than 0.
    least = 0 if quantity.key == "age" else mean / 100
    values = np.array([mean, np.maximum(mean - margin, least), mean + margin])
    if convert := _FROM_NEED.get(quantity.key):
        known = ~np.isnan(values)
        values[known] = convert(values[known] * need_scale(result))
    return Measured(values[0], values[1:].min(axis=0), values[1:].max(axis=0))
