"""Need for any one history, on a grid that follows the posterior. Time is in units of 1/β.

A grid is searched for at every query, from the history alone, so no value depends on any other query. Nodes
lie on one lattice and keep their filters, so each event is still filtered once for each node. Only at rough
precision does a grid also serve the next queries.
"""

import math
from typing import Any

import numpy as np

from fmie.burrell.adaptive.method import method_for
from fmie.burrell.adaptive.nodes import (
    KNOT,
    NODE,
    STATUS,
    Events,
    Question,
    Work,
    depth_for,
    read_node,
    slot_of,
)
from fmie.burrell.adaptive.search import (
    FIRST_ROWS,
    MOST_ROWS,
    NOTHING,
    ROW,
    SUMMARY,
    search,
    summarize,
)
from fmie.burrell.numerics.quantity import Quantity
from fmie.burrell.numerics.references import reference
from fmie.burrell.numerics.vector_math import (
    EFFORT,
    WIDTH,
    ZERO,
    aligned,
    exp,
    inline,
    inner,
    kernel,
    log,
)
from fmie.burrell.prior import Prior
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.compiling import keep_apart

POINT = np.dtype(
    [
        ("row", np.int64),
        ("column", np.int64),
        ("log_area", float),
        ("share", float),
        ("log_weight", float),
        ("gain", float),
    ]
)
"""A node of the grid, with its share of the posterior when the grid was found, and its present values."""
PROGRESS = np.dtype(
    [
        ("seen", np.int64),  # the events in the summaries
        ("uses", np.int64),
        ("age", float),  # at the last of them
        ("since", float),  # from the last use or sure revival to then
        ("points", np.int64),
        ("found", float),  # the age at which the grid was
        ("served", np.int64),  # queries since the grid was found
    ]
)
type Progress = Any  # one such record

LONGEST_REUSE = 3.0  # beyond this time, a distant peak could have taken the lead
MOST_SHIFT = 0.4  # of the posterior's shares, summed, at which a grid may serve again


class Adaptive:
    """One history's filters. Later reads may add events, but may not go back."""

    def __init__(self, prior: Prior, b: float, horizon: float, rough: bool) -> None:
        self._question = Question(prior.v, b, prior.alpha, prior.coupling, 0, horizon)
        self._method = method_for(rough)
        self._status, self._progress = np.zeros(1, STATUS), np.zeros(1, PROGRESS)
        self._status["taken"] = WIDTH  # so that 0 is no place
        self._summaries = np.zeros(FIRST_ROWS, SUMMARY)
        self._nodes, self._points = np.zeros(512, NODE), np.zeros(512, POINT)
        self._slots, self._pool = np.zeros(2048, np.int64), aligned(2**14).ravel()

    def read(
        self, quantity: Quantity, time: Floats, is_use: Flags, seen: Ints, elapsed: Floats, beta: float
    ) -> Floats:
        """Return the quantity, `elapsed` after the first `seen` events. Times are scaled by `beta`."""
        gap = np.diff(time, prepend=0) * beta
        events = Events(gap, np.log(np.maximum(gap, 1e-300)) / KNOT, is_use, time[is_use] * beta)
        out, rows, done, elapsed = np.empty(len(seen)), np.zeros(MOST_ROWS, ROW), 0, elapsed * beta
        question = self._question._replace(quantity=int(quantity))
        while True:
            work = Work(self._status, self._nodes, self._slots, self._pool, events, question, self._method)
            done = _read(work, self._progress, self._summaries, rows, self._points, seen, elapsed, done, out)
            if done == len(seen):
                return out
            self._grow()

    def _grow(self) -> None:
        status = self._status[0]
        if status["wanted"] > len(self._pool):
            pool, self._pool = self._pool, aligned(2 * status["wanted"] // WIDTH).ravel()
            self._pool[: len(pool)] = pool
        if status["nodes"] == len(self._nodes):
            nodes, size = self._nodes, 2 * len(self._nodes)
            self._nodes, self._points, self._slots = (
                np.zeros(size, NODE),
                np.zeros(size, POINT),
                np.zeros(4 * size, np.int64),
            )
            self._nodes.view(np.uint8)[: nodes.nbytes] = nodes.view(np.uint8)
            self._progress["points"] = 0


@kernel
def _read(
    whole: Work,
    progresses: np.ndarray,
    summaries: np.ndarray,
    rows: np.ndarray,
    points: np.ndarray,
    seen: Ints,
    elapsed: Floats,
    query: int,
    out: Floats,
) -> int:
    """Answer the queries from `query` on. Return the first left, if the work halts."""
    work = reference(whole)
    status, progress, question = work.status[0], progresses[0], work.question
    if status.halted:  # the table may have grown
        for place in range(status.nodes):
            node = work.nodes[place]
            work.slots[slot_of(work.slots, work.nodes, node.row, node.column, node.depth)] = place + 1
    status.halted, status.effort = 0, EFFORT / 5
    summarize(work, summaries)
    while query < len(seen):
        _take_in(work, progress, summaries, seen[query])
        status.seen, status.uses = seen[query], progress.uses
        mean = likelihood = 0.0
        for end in range(2):
            status.moment, status.elapsed = status.moment + 1, elapsed[query] + end * question.horizon
            status.depth = depth_for(progress.age + status.elapsed + question.horizon)
            earlier, status.knot = likelihood, math.inf
            if work.method.tolerances.reuse and 0 < status.elapsed < 100 * question.horizon:
                status.knot = log(status.elapsed) / KNOT
                status.end_knot = log(status.elapsed + question.horizon) / KNOT
            mean, likelihood = _posterior(work, progress, summaries, rows, points)
            if status.halted:
                return query
            if question.quantity != Quantity.SILENCE:
                out[query] = likelihood if question.quantity == Quantity.LOG_LIKELIHOOD else mean
                break
            # An unlikely silence rests on another part of the posterior, so it gets a grid of its own.
            out[query] = likelihood - earlier if end else math.log1p(-mean)
            if mean < 0.95 and not end:
                break
            progress.points = 0
        query += 1
    return query


@inline
def _take_in(work: Work, progress: Progress, summaries: np.ndarray, seen: int) -> None:
    while progress.seen < seen:
        gap, is_use = work.events.gap[progress.seen], work.events.is_use[progress.seen]
        progress.seen, progress.uses = progress.seen + 1, progress.uses + is_use
        progress.age, progress.since = progress.age + gap, progress.since + gap
        if is_use or work.question.coupling == 1:
            for i in range(FIRST_ROWS):
                summary = summaries[i]
                summary.exposure += progress.since / (1 + summary.delta * progress.since)
                summary.crowded += is_use and summary.delta * progress.since < 2
            progress.since = 0.0


@inline
def _posterior(
    work: Work, progress: Progress, summaries: np.ndarray, rows: np.ndarray, points: np.ndarray
) -> tuple[float, float]:
    """Return the mean gain and the log-likelihood at the present moment."""
    status, question, tolerances = work.status[0], work.question, work.method.tolerances
    since, age = progress.since + status.elapsed, progress.age + status.elapsed
    if progress.points and progress.served < tolerances.reuse and age < progress.found + LONGEST_REUSE:
        mean, likelihood, shift = _add_up(work, points, progress.points, np.bool_(False))
        if shift < MOST_SHIFT or status.halted:
            progress.served += not status.halted
            return mean, likelihood
    usual = (question.v + status.uses) / (question.b + age)
    if question.quantity == Quantity.SILENCE:
        usual = -math.expm1(-usual * question.horizon)
    elif question.quantity == Quantity.DECAY:
        usual = 1 / question.alpha
    mean, likelihood, progress.points, progress.served, progress.found = 0.0, 0.0, 0, 0, age
    for _ in range(8):
        usual = status.usual = max(usual, 1e-200)
        count, step = search(work, rows, summaries, since, age)
        if status.halted:
            return mean, likelihood
        size = ZERO
        for i in range(count):
            row = rows[i]
            for run in range(2):
                for column in range(row.low[run], row.high[run] + 1, row.step):
                    point, size = points[size], size + 1
                    point.row, point.column, point.log_area = row.place, column, log(float(step * row.step))
        mean, likelihood, _ = _add_up(work, points, size, np.bool_(True))
        # The search must have weighed the gain about as the result does.
        if usual / 4 <= mean <= usual * 4:
            break
        usual = mean
    for i in range(size if tolerances.reuse else 0):
        if points[i].share * (1 + points[i].gain / usual) > tolerances.share / 2:
            points[progress.points] = points[i]
            progress.points += 1
    return mean, likelihood


@inner
def _add_up(work: Work, points: np.ndarray, count: int, is_new: bool) -> tuple[float, float, float]:
    """Return the mean gain, the log-likelihood, and how far the shares have moved since the grid was new."""
    keep_apart()
    highest, mass, gained, shift = NOTHING, 0.0, 0.0, 0.0
    for i in range(count):
        point = points[i]
        node = read_node(work, point.row, point.column)
        point.log_weight, point.gain = node.log_weight + point.log_area, node.gain
        highest = max(highest, point.log_weight)
    for i in range(count):
        weight = exp(points[i].log_weight - highest)
        mass, gained = mass + weight, gained + weight * points[i].gain
    for i in range(count):
        share = exp(points[i].log_weight - highest) / mass
        if is_new:
            points[i].share = share
        shift += abs(share - points[i].share)
    return gained / mass, highest + log(mass), shift
