"""Where the action in a result is: the memories, moments and uses that figures and the report show."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
import pandas as pd
import xarray as xr
from scipy.sparse import csr_array

from fmie.experiment.effects import distance_from_use
from fmie.plots.drawing.quantities import QUANTITIES, Quantity, measure, time_unit
from fmie.plots.drawing.rewiring import Rewiring, rewirings
from fmie.plots.drawing.scene import Scene, build_scene
from fmie.plots.drawing.selection import round_ranked, round_uses
from fmie.plots.drawing.style import NETWORK
from fmie.prediction.intervals import half_width
from fmie.results.chart import Chart, Curve
from fmie.results.provenance import check_whole, scenario_of
from fmie.retrieval.sources import positions
from fmie.scenario import Intervention
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.support.wording import counted

DRAWN_WHOLE = 450
MOST_RANKED = 1000
_FEW_USED = 5
_USE_SLOTS = 250
_PEAK = ("time", "ratio", "ratio_sem")

type Names = str | Iterable[str] | None


class Viewpoint:
    """What the figures of one result share: which memories and frames to show, and where each is drawn."""

    def __init__(self, result: xr.Dataset, memories: Names = None, seed: int = 0) -> None:
        if not isinstance(result, xr.Dataset) or "link_source" not in result:
            raise InputError("Plots need a result: what fmie.run returns, or fmie.open_result(folder).")
        check_whole(result, some_times=True)
        self.result = result
        self.seed = seed
        self.count: int = result.sizes["memory"]
        self.replicates: int = result.sizes["replicate"]
        self.times: Floats = result["time"].values
        self.affordable_frames = int(np.clip(1e7 / self.count, 26, 1000))
        """How many frames to read where each means a pass over all memories."""
        self.charts: list[Chart] = []
        """Those of the spread, kept once the figures or the report have made them."""
        self._chosen = None if memories is None else self.positions(memories)

    def names(self, memories: Ints) -> list[str]:
        return [str(name) for name in self.result.indexes["memory"][memories]]

    def positions(self, names: str | Iterable[str]) -> Ints:
        wanted = list(dict.fromkeys([names] if isinstance(names, str) else map(str, names)))
        if not 0 < len(wanted) <= DRAWN_WHOLE:
            raise InputError(f"Name from 1 to {DRAWN_WHOLE} memories to draw, not {len(wanted):,}.")
        return positions(self.result.indexes["memory"], wanted, "The result")

    def frame_at(self, time: float) -> int:
        """The recorded frame nearest to a time."""
        first, last = self.times[[0, -1]]
        if not first <= time <= last:
            raise InputError(f"Time {time:g} is outside the run. Choose one from {first:g} to {last:g}.")
        return int(np.abs(self.times - time).argmin())

    def frames(self, most: int) -> Ints:
        """Every frame, or as many evenly spaced ones as allowed."""
        last = len(self.times) - 1
        return np.unique(np.append(np.arange(0, last, max(1, -(-last // (most - 1)))), last))

    @cached_property
    def ranked(self) -> Ints:
        """Memories in the order of the run's peaks, or else of how far they stand out in the frames.

        This only chooses what to draw. Luck has a part in it, so nothing may be claimed from it.
        """
        result, frames = self.result, self.frames(self.affordable_frames)
        if "peak_rank" in result:
            claim = -result["peak_rank"].values
        elif "need" in result:
            network, baseline = result["need"].values
            claim = reduce(np.maximum, (network[frame] / baseline[frame] for frame in frames))
        elif "age" in result:
            network, baseline = result["age"].values.mean(axis=1)
            claim = baseline - network
        else:
            claim = -result["arrival_time"].values if "arrival_time" in result else np.zeros(self.count)
        return np.argsort(-claim, kind="stable")[:MOST_RANKED]

    @cached_property
    def distance(self) -> Floats:
        """Links from the nearest used memory, infinite where there is no way.

        Where each replicate draws its own uses, any memory may be the used one, so all are at 0.
        """
        return distance_from_use(self.result) if self.uses_are_shared else np.zeros(self.count)

    @property
    def distances_differ(self) -> bool:
        return bool(self.distance.min() < self.distance.max())

    @cached_property
    def exact(self) -> xr.Dataset:
        """The exact values that hold for the result."""
        from fmie.theory import predictions

        return predictions(self.result)

    def exact_age(self, memories: Ints, frames: Ints) -> tuple[str, Floats] | None:
        """The name and values [frame, memory] of the network's exact mean age, where theory gives it."""
        if "age" in self.exact:
            return "exact mean", self.exact["age"].values[frames[:, None], memories]
        if "long_run_age" in self.exact:
            return "exact long-run mean", np.tile(self.exact["long_run_age"][memories], (len(frames), 1))
        return None

    def peak(self, memory: int, quantity: Quantity) -> Curve | None:
        """A memory's need or ratio when the ratio peaked, which may be between frames."""
        if "peak_ratio" not in self.result or quantity.key not in ("need", "ratio"):
            return None
        unit = self.result.variables["peak_baseline_need"].values[memory] if quantity.key == "need" else 1
        return self._peak("peak", memory, unit)

    def peak_at_distance(self, links: int) -> Curve | None:
        """The peak of the mean ratio of all memories that far from a use."""
        measured = 0 < links <= self.result.sizes.get("distance", 0)
        return self._peak("distance_peak", links - 1) if measured else None

    def _peak(self, name: str, place: int, unit: float = 1) -> Curve | None:
        """A peak that the run measured, if it is clear of the baseline, was seen to fall, and is in view."""
        variables = self.result.variables
        time, ratio, error = (variables[f"{name}_{part}"].values[place] for part in _PEAK)
        margin = half_width(error, self.replicates // 2 - 1)
        if (
            ratio - margin > 1
            and self.times[0] <= time <= self.times[-1]
            and time < variables["peak_horizon"]
        ):
            return Curve("peak effect", [time], [ratio * unit], "points", [margin * unit], NETWORK)
        return None

    @cached_property
    def prominent(self) -> Ints:
        """Some memories by their claim to be shown: the used if they are few, then the ranked."""
        return pd.unique(np.concatenate([self.few_used, self.ranked]))

    @cached_property
    def few_used(self) -> Ints:
        """The used memories, if they are few enough to be the centre of the action; otherwise none."""
        used = pd.unique(self.result["use_memory"].values[::-1]).astype(np.int64)
        return used if len(used) <= _FEW_USED and self.uses_are_shared else used[:0]

    @cached_property
    def upper_links(self) -> csr_array:
        """The weight of each link once, in the row of its earlier memory."""
        ends = self.result["link_source"].values, self.result["link_target"].values
        return csr_array((self.result["link_weight"].values, ends), shape=(self.count, self.count))

    def weights_among(self, memories: Ints) -> csr_array:
        upper = self.upper_links[memories][:, memories]
        return csr_array(upper + upper.T)

    @cached_property
    def scene(self) -> Scene:
        """The drawn memories, laid out."""
        memories, note = self._selection()
        return build_scene(memories, self.names(memories), self.weights_among(memories), note, self.seed)

    def _selection(self) -> tuple[Ints, str]:
        if self._chosen is not None:
            return self._chosen, f"{len(self._chosen):,} of {self.count:,} memories are drawn."
        if self.count <= DRAWN_WHOLE:
            return self.prominent, ""
        ranked = self.ranked
        if len(self.few_used):
            drawn, which = round_uses(self.upper_links, self.few_used, ranked, self.distance, self.seed)
        else:
            drawn, which = round_ranked(self.upper_links, ranked)
        return drawn, f"{len(drawn)} of {self.count:,} memories are drawn: {which}."

    @cached_property
    def interventions(self) -> list[Intervention]:
        """Those that happened, in order of time."""
        changes = scenario_of(self.result).interventions
        return sorted((c for c in changes if c.time <= self.times[-1]), key=lambda change: change.time)

    @property
    def intervention_times(self) -> list[float]:
        return [change.time for change in self.interventions]

    @cached_property
    def was_split(self) -> bool:
        """Whether interventions left joined memories apart, or may have, in a result that does not say."""
        if "end_component" not in self.result:
            return any(change.cut or change.silence for change in self.interventions)
        start, end = self.result["component"].values, self.result["end_component"].values
        return bool((end != end[np.unique(start, return_index=True)[1]][start]).any())

    @property
    def in_parts(self) -> bool:
        """Whether the network is, or comes to be, in more than one part."""
        return bool(self.result["component"].values.any()) or self.was_split

    @cached_property
    def rewirings(self) -> list[Rewiring]:
        """The drawn links at the start and after each change."""
        return rewirings(self.interventions, self.scene, self.names(self.scene.memories))

    def rewiring_at(self, frame: int) -> int:
        return sum(state.time <= float(self.times[frame]) for state in self.rewirings) - 1

    @cached_property
    def _effect(self) -> pd.Series:
        """By frame, how far the drawn memories' need is from the baseline's; empty if it never differs."""
        if "need" not in self.result:
            return pd.Series()
        frames = self.frames(500)
        ratio = measure(self.result, QUANTITIES["ratio"], self.scene.memories, frames).value[0]
        effect = pd.Series((np.log(ratio) ** 2).mean(axis=1), frames)
        return effect if effect.any() else pd.Series()

    @cached_property
    def telling_frame(self) -> int:
        """A frame to show first: where network and baseline differ most, or agreement has mostly risen."""
        if len(self._effect):
            return int(self._effect.idxmax())
        agreement = self.result["agreement"].values
        rise = agreement - agreement[0]
        return int(np.argmax(rise >= 0.7 * rise.max())) if rise.max() > 0 else len(rise) // 2

    @property
    def key_frames(self) -> Ints:
        """Up to four frames: round the peak after one use, the peaks after a few, or else evenly spaced."""
        last, peak = len(self.times) - 1, self.telling_frame
        when = self.result["use_time"].values
        starts = np.unique(np.searchsorted(self.times[:-1], when))
        if self.uses_are_shared and len(starts) == 1 and starts[0] < peak < (starts[0] + last) / 2:
            spaced = starts[0] + (peak - starts[0]) * np.array([0, 1 / 3, 1, 3])
        elif self.uses_are_shared and 1 < len(starts) <= 8 and len(self._effect):
            after = np.searchsorted(starts, self._effect.index, side="right")
            peaks = self._effect[after > 0].groupby(after[after > 0]).idxmax()
            spaced = pd.unique(np.concatenate([peaks, starts]))[:4]
        else:
            spaced = np.linspace(0, last, 4)
        return np.unique(np.minimum(spaced, last).round().astype(int))

    @property
    def uses_are_shared(self) -> bool:
        """Whether the listed uses are those of every replicate, and so explain the mean values."""
        return bool(self.result.attrs.get("shared_uses", 1)) or self.replicates == 1

    @property
    def uses_label(self) -> str:
        """What a use's mark stands for, in a legend."""
        return "use" if self.uses_are_shared else "use in the first replicate"

    def use_times(self, memories: Ints) -> list[Floats]:
        """When each memory was used during the run, leaving out uses too close for a figure to part."""
        who, when = self.result["use_memory"].values, self.result["use_time"].values
        kept = np.isin(who, memories) & (when >= self.times[0]) & (when <= self.times[-1])
        who, when = who[kept].astype(np.int64), when[kept]
        slot = np.searchsorted(np.linspace(self.times[0], self.times[-1], _USE_SLOTS), when)
        _, first = np.unique(who * _USE_SLOTS + slot, return_index=True)
        who, when = who[first], when[first]
        return [when[slice(*np.searchsorted(who, [memory, memory + 1]))] for memory in memories]

    def latest_used(self, frame: int) -> Ints:
        """The drawn memories, by their place in the scene, that had the latest use up to a frame."""
        when = self.result["use_time"].values
        stop = np.searchsorted(when, self.times[frame], side="right") if self.uses_are_shared else 0
        start = np.searchsorted(when, when[stop - 1]) if stop else 0
        return np.flatnonzero(np.isin(self.scene.memories, self.result["use_memory"].values[start:stop]))

    @property
    def sampling(self) -> str:
        """A sentence on what the values are means of, and on what the frames cannot show."""
        text = f"Means of {self.replicates:,} replicates" if self.replicates > 1 else "One replicate"
        if len(self.times) == 1:
            return f"{text}."
        step = counted(float(np.diff(self.times).max()), time_unit(self.result))
        return f"{text}, recorded every {step}; anything briefer may be missed."

    @property
    def caption(self) -> str:
        """What a drawing of the graph shows, and what its marks mean."""
        ring = "A dark ring marks the latest use." if len(self.latest_used(-1)) else ""
        cut = "A cross marks a cut link." * any(len(state.crosses) for state in self.rewirings)
        added = "Added links are green." * any(len(state.added) for state in self.rewirings)
        return " ".join(filter(None, [self.sampling, ring, cut, added, self.scene.note]))


class View:
    """A result, with the choice of memories to draw and their seeded layout.

    Every plotting function takes a view in place of a result, and then does this work only once.

    Parameters
    ----------
    result : xarray.Dataset
        From `fmie.run` or `fmie.open_result`, whole or a span of its time.
    memories : list of str, optional
        Those in drawings of the graph. By default all, or in a large graph a few dozen round the uses.
    seed : int
        Of the layout.

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> view = fmie.plots.View(result, memories=["dog", "barks", "cat"], seed=1)
    >>> fmie.plots.plot_meeting_matrix(view).axes[0].get_title("right")
    '3 of 22 memories'
    """

    def __init__(self, result: xr.Dataset, memories: Names = None, seed: int = 0) -> None:
        self.result, self._viewpoint = result, Viewpoint(result, memories, seed)


type Result = xr.Dataset | View | Viewpoint


def view_of(result: Result) -> Viewpoint:
    """The viewpoint that a view holds, or a new one on a result."""
    if isinstance(result, View):
        return result._viewpoint
    return result if isinstance(result, Viewpoint) else Viewpoint(result)
