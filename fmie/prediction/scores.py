"""Log loss, hit rate and calibration of predictions that a memory will be used in a window.

A prediction is held as a log hazard η: the chance of use is 1 − exp(−exp(η)).
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import xarray as xr

from fmie.prediction.intervals import ENDS, Interval, ratio_interval, share_interval
from fmie.support.arrays import Flags, Floats

LOWEST, HIGHEST = -40.0, 4.0
"""Log hazards are clipped to these, so that one confident miss cannot make a score infinite."""

_BINS, _FIRST_BIN, _BIN_WIDTH = 24, -15.75, 0.75


def from_silence(log_silence: Floats) -> Floats:
    """The log hazard that gives this log chance of no use."""
    return np.log(np.maximum(-log_silence, np.exp(LOWEST)))


def chance(log_hazard: Floats) -> Floats:
    """The probability of at least one use."""
    return -np.expm1(-np.exp(np.clip(log_hazard, LOWEST, HIGHEST)))


def surprise(log_hazard: Floats, used: Flags) -> Floats:
    """Minus the natural log of the probability given to what happened."""
    loss = np.exp(np.clip(log_hazard, LOWEST, HIGHEST))
    loss[used] = -np.log(-np.expm1(-loss[used]))
    return loss


@dataclass(frozen=True)
class Tally:
    """What some memories add to the scores of each window."""

    bits: Floats
    uses: Floats
    leaders: Floats
    """The highest predictions in each window (column)."""
    leaders_used: Flags
    calibration: Floats
    """For each bin (column): the number of predictions, their sum, and the number that came true."""

    @classmethod
    def of(cls, log_hazard: Floats, used: Flags, memories: range, top: int) -> "Tally":
        """Score predictions shaped (memory, window)."""
        bins = np.clip((log_hazard.ravel() - _FIRST_BIN) / _BIN_WIDTH, 0, _BINS - 1).astype(np.intp)
        sums = [np.bincount(bins, x, _BINS) for x in (None, chance(log_hazard).ravel(), used.ravel())]
        return cls(
            surprise(log_hazard, used).sum(axis=0) / np.log(2),
            used.sum(axis=0, dtype=float),
            *_highest(log_hazard + 1e-9 * _tie_breaks(memories)[:, None], used, top),
            np.array(sums, float),
        )

    def joined(self, other: "Tally", top: int) -> "Tally":
        """The tally of these memories and some others."""
        leaders = np.vstack([self.leaders, other.leaders])
        return Tally(
            self.bits + other.bits,
            self.uses + other.uses,
            *_highest(leaders, np.vstack([self.leaders_used, other.leaders_used]), top),
            self.calibration + other.calibration,
        )


def _highest(values: Floats, used: Flags, top: int) -> tuple[Floats, Flags]:
    rows = np.argpartition(values, -min(top, len(values)), axis=0)[-top:]
    return np.take_along_axis(values, rows, axis=0), np.take_along_axis(used, rows, axis=0)


def _tie_breaks(memories: range) -> Floats:
    """Scatter the memories by the golden ratio, so that a file sorted by frequency gives no free ranking."""
    return np.array(memories) * 0.6180339887498949 % 1


@dataclass(frozen=True)
class Scores:
    """One model's totals, by [window] or by [replicate, window]. A column may also stand for many windows."""

    bits: Floats
    uses: Floats
    hits: Floats
    picks: Floats
    calibration: Floats

    @classmethod
    def of(cls, tallies: Iterable[Tally], top: int) -> "Scores":
        """Combine the tallies of all memories."""
        whole = reduce(lambda a, b: a.joined(b, top), tallies)
        hits = whole.leaders_used.sum(axis=0, dtype=float)
        return cls(whole.bits, whole.uses, hits, np.full_like(hits, len(whole.leaders)), whole.calibration)

    def log_loss(self) -> Interval:
        """The bits lost per use."""
        value, low, high = ratio_interval(self.bits, self.uses)
        return Interval(value, float(np.maximum(low, 0)), high)

    def log_loss_gain(self, reference: "Scores") -> Interval:
        """The bits per use saved, compared with another model of the same uses."""
        return ratio_interval(reference.bits - self.bits, self.uses)


def score_dataset(
    scores: Mapping[str, Scores], dim: str, reference: str, width: float, windows: int, top: int
) -> xr.Dataset:
    """The result variables for several models of the same uses. Gains are over the model `reference`."""
    base, models = scores[reference], scores.values()
    result = xr.Dataset(coords={dim: list(scores)})
    for name, meaning, intervals in (
        ("log_loss", "log loss, bits per use", [s.log_loss() for s in models]),
        ("log_loss_gain", f"bits per use saved over: {reference}", [s.log_loss_gain(base) for s in models]),
        (
            "hit_rate",
            "share of the top picks that were used",
            [share_interval(s.hits, s.picks) for s in models],
        ),
        (
            "hit_rate_gain",
            f"rise in hit rate over: {reference}",
            [ratio_interval(s.hits - base.hits, s.picks) for s in models],
        ),
    ):
        result.update(interval_variables(name, meaning, dim, intervals))
    count, predicted, observed = np.stack([s.calibration for s in models], axis=1)
    filled = np.where(count > 0, count, np.nan)
    return result.assign(
        calibration_count=(
            (dim, "bin"),
            np.ceil(count.round(6)).astype(np.int64),
            {"long_name": "predictions in the bin"},
        ),
        calibration_predicted=(
            (dim, "bin"),
            predicted / filled,
            {"long_name": "mean predicted chance of use"},
        ),
        calibration_observed=((dim, "bin"), observed / filled, {"long_name": "share that were used"}),
        score_window=((), width, {"long_name": "length of a scored window"}),
        score_windows=((), windows, {"long_name": "windows scored"}),
        score_top=((), top, {"long_name": "memories picked in each window for the hit rate"}),
        score_uses=(
            (),
            round(base.uses.sum()),
            {"long_name": "uses scored, at most one per memory and window"},
        ),
    )


def interval_variables(name: str, meaning: str, dim: str, intervals: list[Interval]) -> xr.Dataset:
    """The variables NAME, NAME_low and NAME_high."""
    meanings = meaning, f"{meaning}; lower 95% limit", f"{meaning}; upper 95% limit"
    columns = zip(ENDS, np.transpose(intervals), meanings, strict=True)
    return xr.Dataset({name + end: (dim, values, {"long_name": text}) for end, values, text in columns})
