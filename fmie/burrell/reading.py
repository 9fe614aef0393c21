"""Read flat histories: short ones together on fixed rules, and the rest one by one on adaptive grids."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from fmie.arrays import Floats, Ints
from fmie.burrell import batch
from fmie.burrell.adaptive import Adaptive
from fmie.burrell.batch import (
    BAND,
    BAND_BASE,
    COUNT,
    FIRST_EVENT,
    FIRST_OUT,
    FIRST_QUERY,
    HISTORY,
    LAST_EVENT,
)
from fmie.burrell.histories import Events, Histories, Prior, runs
from fmie.burrell.rules import Band, Rule, rule_for
from fmie.burrell.vector_math import aligned

AGREEMENT = 2e-4  # between two orders of collocation, of which the higher is then used
VALUES_AT_ONCE = 2**19
SHORT = 24  # a history with no more events is filtered again sooner than its state is kept


class Quantity(Enum):
    NEED = auto()
    LOG_LIKELIHOOD = auto()
    DESIRABILITY = auto()
    DECAY = auto()
    SILENCE = auto()


def read_need(
    histories: Histories, at: Floats, prior: Prior, start: int = 0, stop: int | None = None
) -> Floats:
    """Return need for histories `start:stop` (rows) at the ascending times `at` (columns)."""
    return read(Quantity.NEED, histories, np.asarray(at)[None], prior, start, stop)


def read_silence(
    histories: Histories, at: Floats, horizon: float, prior: Prior, start: int = 0, stop: int | None = None
) -> Floats:
    """Return the log chance of no use in (t, t + horizon], given what is known at each t in `at`."""
    return read(Quantity.SILENCE, histories, np.asarray(at)[None], prior, start, stop, horizon)


def read_silence_at(
    histories: Histories,
    offsets: Ints,
    at: Floats,
    horizon: float,
    prior: Prior,
    start: int = 0,
    stop: int | None = None,
) -> Floats:
    """Return what `read_silence` does, in one row, with history h read at `at[offsets[h]:offsets[h + 1]]`."""
    rows = np.arange(*slice(start, stop).indices(len(histories.b)))
    ends, queries = np.asarray(histories.offsets), np.asarray(offsets)
    reader = Reader(Quantity.SILENCE, histories, at, prior, horizon)
    return reader.read(rows, ends[rows], ends[rows + 1], queries[rows], queries[rows + 1] - queries[rows])


def read(
    quantity: Quantity,
    histories: Histories,
    at: Floats,
    prior: Prior,
    start: int = 0,
    stop: int | None = None,
    horizon: float = 0.0,
) -> Floats:
    """Return values by history and time. `at` has one ascending row, or one for each history."""
    rows = np.arange(*slice(start, stop).indices(len(histories.b)))
    ends, width = np.asarray(histories.offsets), at.shape[1]
    reader = Reader(quantity, histories, at.ravel(), prior, horizon)
    values = reader.read(
        rows, ends[rows], ends[rows + 1], rows * width * (len(at) > 1), np.full(len(rows), width)
    )
    return values.reshape(len(rows), width)


@dataclass
class Kept:
    """Filter states that outlast a read, by history, for histories that only grow."""

    fixed: dict[int, tuple[int, dict[int, tuple[Floats, Floats]]]] = field(default_factory=dict)
    """The history's band, and its state and place at each order."""
    adaptive: dict[int, Adaptive] = field(default_factory=dict)


class Reader:
    """One quantity, to be read from these histories at these times."""

    def __init__(
        self,
        quantity: Quantity,
        histories: Histories,
        at: Floats,
        prior: Prior,
        horizon: float = 0.0,
        kept: Kept | None = None,
    ) -> None:
        self._quantity, self._horizon, self._kept = quantity, float(horizon), kept
        self._prior = Prior(*map(float, prior))
        # One layout and type each, so that the kernels compile once.
        self._time, self._known, self._b, self._at = (
            np.require(column, float, "CW") for column in (histories.time, histories.known, histories.b, at)
        )
        self._is_use = np.require(histories.is_use, bool, "CW")

    def read(self, rows: Ints, first_event: Ints, last_event: Ints, first_query: Ints, count: Ints) -> Floats:
        """Return the values at each history's `count` times, end to end."""
        ends = np.cumsum(count, dtype=np.int64)
        out = np.empty(count.sum())
        for part in _parts(count):
            columns = rows, first_event, last_event, first_query, ends - count, count
            whole = np.stack([column[part] for column in columns], axis=1, dtype=np.int64)
            done = whole[0, FIRST_OUT]
            whole[:, FIRST_OUT] -= done
            self._read_part(whole, out[done : ends[part][-1]])
        return out

    def _read_part(self, whole: Ints, out: Floats) -> None:
        v, alpha, beta, _ = self._prior
        jobs = np.empty((len(out), BAND + 1), np.int64)
        jobs = jobs[
            : batch.split_jobs(whole, self._is_use, self._known, self._b, self._at, beta, self._horizon, jobs)
        ]
        out[:] = np.nan
        by_band = jobs[np.argsort(jobs[:, BAND], kind="stable")]
        scratch = np.empty((2, len(out)))
        for group in np.split(by_band, np.flatnonzero(np.diff(by_band[:, BAND])) + 1):
            if len(group) and (code := int(group[0, BAND])):
                band = Band(
                    *(code // BAND_BASE**power % BAND_BASE - BAND_BASE // 2 for power in (3, 2, 1, 0))
                )
                self._read_fixed(group, rule_for(v, alpha * beta, band), scratch, out)
        unread = np.flatnonzero(np.isnan(out))
        owner = np.searchsorted(whole[:, FIRST_OUT], unread, "right") - 1
        for row, first, count in zip(*np.unique(owner, return_index=True, return_counts=True), strict=True):
            out[unread[first : first + count]] = self._read_adaptive(
                whole[row], unread[first : first + count]
            )

    def _read_fixed(self, jobs: Ints, rule: Rule, scratch: Floats, out: Floats) -> None:
        before = None
        for order in rule.orders:
            counts = jobs[:, COUNT]
            firsts = np.cumsum(counts) - counts
            places = runs(jobs[:, FIRST_OUT], counts)
            now = self._filter(jobs, rule, order, scratch, places)
            if len(rule.orders) == 1:
                out[places] = self._result(now)
            elif before is not None:
                gap = np.abs(now - before)
                waiting = np.isnan(out[places])
                agree = waiting & (gap[0] < AGREEMENT * np.abs(now[0])) & (gap[1] < 2 * AGREEMENT)
                out[places[agree]] = self._result(now[:, agree])
                again = np.logical_or.reduceat(waiting & ~agree, firsts)
                jobs, now = jobs[again], now[:, again.repeat(counts)]
                if not len(jobs):
                    return
            before = now

    def _result(self, values: Floats) -> Floats:
        return values[1 if self._quantity is Quantity.LOG_LIKELIHOOD else 0]

    def _filter(self, jobs: Ints, rule: Rule, order: int, scratch: Floats, places: Ints) -> Floats:
        """Return the quantity and the log-likelihood at one order."""
        rate, beta = rule.filters(order).rate, self._prior.beta
        if self._quantity is not Quantity.SILENCE:
            per_node = {Quantity.DESIRABILITY: rule.lam, Quantity.DECAY: rule.delta}.get(self._quantity)
            self._run(
                jobs, rule, order, rate if per_node is None else per_node[:, None].repeat(order, 1), scratch
            )
            values = scratch.take(places, axis=1)
            values[0] *= beta
            return values
        with np.errstate(all="ignore"):  # a wrong filter gives NaN, and a better one is tried
            self._run(jobs, rule, order, -np.expm1(-self._horizon * beta * rate), scratch)
            values = scratch.take(places, axis=1)
            likely = values[0] > 0.5  # a use; the chance of none then needs digits of its own
            values[0] = np.log1p(-values[0])
            if likely.any():
                again = np.logical_or.reduceat(likely, np.cumsum(jobs[:, COUNT]) - jobs[:, COUNT])
                self._run(jobs[again], rule, order, np.exp(-self._horizon * beta * rate), scratch)
                values[0, likely] = np.log(scratch[0, places[likely]])
        return values

    def _run(self, jobs: Ints, rule: Rule, order: int, gain: Floats, out: Floats) -> None:
        modes, (v, _, beta, coupling) = rule.filters(order), self._prior
        lasting = np.flatnonzero(
            (jobs[:, LAST_EVENT] - jobs[:, FIRST_EVENT] > SHORT) & (self._kept is not None)
        )
        slots = np.zeros(len(jobs), np.int64)
        slots[lasting] = 1 + np.arange(len(lasting))
        states, places = aligned(1 + len(lasting), *gain.shape[:2]), np.full((1 + len(lasting), 4), -1.0)
        homes = [self._home(int(job[HISTORY]), int(job[BAND])) for job in jobs[lasting]]
        for slot, home in enumerate(homes, 1):
            if order in home:
                states[slot], places[slot] = home[order]
        history = self._time, self._is_use, self._known, self._b, self._at
        tables = (rule.lam, rule.log_weight, rule.lowest, rule.tail), tuple(modes), gain
        done = 0
        while done < len(jobs):
            done = batch.read_jobs(
                jobs, done, *history, v, beta, coupling, *tables, slots, states, places, out
            )
        for slot, home in enumerate(homes, 1):
            home[order] = states[slot].copy(), places[slot].copy()

    def _home(self, history: int, band: int) -> dict[int, tuple[Floats, Floats]]:
        assert self._kept is not None
        if self._kept.fixed.get(history, (None,))[0] != band:
            self._kept.fixed[history] = band, {}
        return self._kept.fixed[history][1]

    def _read_adaptive(self, job: Ints, places: Ints) -> Floats:
        v, alpha, beta, coupling = self._prior
        own = slice(job[FIRST_EVENT], job[LAST_EVENT])
        counted = self._is_use[own] | (coupling > 0)
        time, at = (
            np.append(0, self._time[own][counted]),
            self._at[places - job[FIRST_OUT] + job[FIRST_QUERY]],
        )
        seen = np.searchsorted(self._known[own][counted], at, "right")
        adaptive = Adaptive(v, self._b[job[HISTORY]] * beta, alpha * beta, self._horizon * beta)
        if self._kept is not None:
            adaptive = self._kept.adaptive.setdefault(int(job[HISTORY]), adaptive)
        events = Events.of(time[1:], self._is_use[own][counted], beta, coupling)
        need, likelihood, lam, delta = adaptive.read(events, seen, (at - time[seen]) * beta)
        if self._quantity is Quantity.SILENCE:
            return likelihood[:, -1] - likelihood[:, 0]
        if self._quantity is Quantity.LOG_LIKELIHOOD:
            return likelihood[:, 0]
        return beta * {Quantity.DESIRABILITY: lam, Quantity.DECAY: delta}.get(self._quantity, need)[:, 0]


def _parts(count: Ints) -> Iterator[slice]:
    """Cut the histories into runs with few enough values that scratch space stays small."""
    ends, first = np.cumsum(count + 1), 0
    while first < len(count):
        last = int(np.searchsorted(ends, ends[first] + VALUES_AT_ONCE, "right"))
        yield slice(first, last)
        first = last
