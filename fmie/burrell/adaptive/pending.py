"""The exact filter for one desirability λ and decay δ: the chain of pending uses. Time is in units of 1/β.

A revival is the same as drawing k ~ Poisson(μ = λ/δ) pending uses, each firing at rate δ. With q the Poisson
law and p_k = q_k·m_k the weight of state k, m_k′ = −(kδ + 1)·m_k + Σp between events, and a use sets
m_k ← λ·m_(k+1).

Where every likely k is large, p is smooth on the scale √k and only each `stride`-th k is kept. These states
move down by one at each use, so nothing is interpolated.
"""

import math
from typing import NamedTuple

import numpy as np

from fmie.burrell.adaptive.pending_modes import collapse, expand, solve_modes, sum_modes
from fmie.burrell.histories import Events
from fmie.burrell.numerics.vector_math import (
    EFFORT,
    WIDTH,
    aligned,
    exp,
    kernel,
    larger,
    load,
    log,
    store,
    total,
    zeros,
)
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError

MOST_STATES = 30_000
LONGEST_SERIES = 200.0  # in rate × time; its terms grow to e to this power
WIDE = 400.0  # when m can exceed e to this power, each state carries a log scale of its own

# The rows of the working array. A state is M·exp(SCALE), and FALL is kδ.
M, SCALE, FIRST_LOG_Q, LOG_Q, FALL, WEIGHT, SOURCE, TERM, NEXT = range(9)
PLACE = np.dtype([("events", np.int64), ("phase", np.int64), ("scale", float)])
"""The events done, or −1 before the start; the steps into the stride; and the log scale."""


class _Node(NamedTuple):
    lam: float
    delta: float
    lowest: float
    stride: int
    tolerance: float


class Chain:
    """Follows one history up to the time `horizon`, for revivals with up to about `most` pending uses."""

    def __init__(self, lam: float, delta: float, horizon: float, most: float, nats: float) -> None:
        self._nats, tail = nats, math.sqrt(2 * nats)
        self._lam, self._delta, self.horizon, self.most = lam, delta, horizon, most
        least = lam / delta * math.exp(-delta * horizon)
        least = max(0.0, least - tail * math.sqrt(least))
        self._stride = max(1, int(0.8 * math.sqrt(least)))
        self.lowest = float(math.floor(least))
        size = int((most + tail * math.sqrt(lam / delta) + nats / 3 - self.lowest) / self._stride) + 2
        if size > MOST_STATES:
            raise InputError(
                f"A history has too many uses close together: about {most:.0f} would follow one revival, and "
                f"the limit is {MOST_STATES}. Count fewer uses, such as one for each day."
            )
        self._state = aligned(NEXT + 1, -(-size // WIDTH))
        self._place = np.array([(-1, 0, 0)], PLACE)

    @property
    def seen(self) -> int:
        return int(self._place["events"][0])

    def read(self, events: Events, seen: Ints, elapsed: Floats) -> Floats:
        """Return log-likelihood and need, `elapsed` after the first `seen` events; `seen` never goes back."""
        out, done = np.empty((2, len(seen))), 0
        node = _Node(self._lam, self._delta, self.lowest, self._stride, math.exp(-self._nats - 5))
        while done < len(seen):
            done = _read(node, self._state, self._place, events[:3], seen, elapsed, done, out)
        return out


@kernel
def most_pending(time: Floats, mu: float, delta: float, nats: float) -> float:
    """Bound the mean number of pending uses at a revival, given the times of the uses.

    If many more uses than expected came after the first y/δ of a stretch, a second revival there would
    explain them e^nats times better. So the bound is the most uses in such a time, plus a margin.
    """
    most = mu + len(time)
    for halving in range(5):
        y, first, crowd = 2 * math.sqrt(2 * nats / (mu + 5)) / 2**halving, 0, 0
        for last in range(len(time)):
            while (time[last] - time[first]) * delta > y:
                first += 1
            crowd = max(crowd, last - first + 1)
        most = min(most, crowd + (nats - mu * math.expm1(-y)) / y)
    return max(most, mu)


@kernel
def _read(
    node: _Node,
    state: Floats,
    places: np.ndarray,
    events: tuple[Floats, Flags, float],
    seen: Ints,
    elapsed: Floats,
    query: int,
    out: Floats,
) -> int:
    (lam, delta, lowest, stride, tolerance), (gap, is_use, coupling) = node, events
    flat, place = state.reshape(len(state), -1), places[0]
    size, mu, spacing = flat.shape[1], lam / delta, stride * delta
    e, phase, scale = place.events, place.phase, place.scale
    if e < 0:
        for j in range(size):
            flat[FIRST_LOG_Q, j] = _log_poisson(lowest + j * stride, mu) + math.log(stride)
            flat[M, j], flat[SCALE, j] = 1.0, 0.0
        e = 0
        _lay(flat, lowest, stride, 0, mu, delta)
    wide, spread = flat[FIRST_LOG_Q, 0] < -WIDE, 1 + spacing * size
    series = np.empty((2, int(2 * LONGEST_SERIES)))
    modes, amplitude = np.empty((5, size)), np.empty((2, size))
    solved, effort = False, 0.0
    while query < len(seen) and effort < EFFORT:
        # One series, or one expansion in modes, serves every read up to the next event, and that event.
        last, longest, far = query, 0.0, False
        while last < len(seen) and seen[last] == e:
            far |= elapsed[last] * spread > LONGEST_SERIES
            longest = longest if elapsed[last] * spread > LONGEST_SERIES else max(longest, elapsed[last])
            last += 1
        step = gap[e] if last < len(seen) else 0.0
        leap = step * spread > max(3 * size, LONGEST_SERIES)
        pieces = 0 if leap else int(step * spread / LONGEST_SERIES) + 1
        step = step if leap else step / pieces
        if far or leap:
            if not solved:
                solve_modes(flat[LOG_Q], flat[FALL], spacing, modes, flat[TERM])
            for j in range(size):
                flat[NEXT, j] = flat[SCALE, j] + log(flat[M, j])
            expand(flat[NEXT], flat[LOG_Q], spacing, modes, amplitude, flat[TERM])
            solved, effort = True, effort + 4.0 * size * size
        longest, top = longest if leap else max(longest, step), flat[FALL, -1] + 1
        terms = _series(state, longest, 0.0 if leap else step, tolerance, series)
        effort += size * (terms + 10.0) * max(pieces, 1)
        for i in range(query, last):
            if elapsed[i] * spread > LONGEST_SERIES:
                likelihood, need = sum_modes(modes, amplitude, elapsed[i], flat[TERM])
            else:
                part, mass, flow = elapsed[i] / longest if longest else 0.0, 0.0, 0.0
                for term in range(terms - 1, -1, -1):
                    mass, flow = mass * part + series[0, term], flow * part + series[1, term]
                likelihood, need = log(mass) - top * elapsed[i], flow / mass
            out[0, i], out[1, i] = scale + likelihood, need
        query = last
        if query == len(seen):
            break

        if leap:
            scale += collapse(
                flat[LOG_Q], spacing, modes, amplitude, step, flat[NEXT], flat[WEIGHT : SOURCE + 1]
            )
            for j in range(size):
                flat[SCALE, j] = max(flat[NEXT, j], 0.0) if wide else 0.0
                flat[M, j] = exp(flat[NEXT, j] - flat[SCALE, j])
            _weigh(state)
        for piece in range(pieces):
            if piece:
                _series(state, step, step, tolerance, series)
            scale += _normalize(state, wide) - top * step
        if is_use[e]:
            scale, phase = scale + math.log(lam), (phase + 1) % stride
            if phase == 0:
                for j in range(size - 1):
                    flat[M, j], flat[SCALE, j] = flat[M, j + 1], flat[SCALE, j + 1]
                flat[M, -1] = flat[SCALE, -1] = 0.0
            if stride > 1:
                _lay(flat, lowest, stride, phase, mu, delta)
                solved = False
            elif wide:
                _weigh(state)
        else:
            for j in range(size):
                flat[M, j] = (1 - coupling) * flat[M, j] + coupling * flat[SOURCE, j]
                if coupling == 1:
                    flat[M, j], flat[SCALE, j] = 1.0, 0.0
            if wide:
                _weigh(state)
        e += 1
    place.events, place.phase, place.scale = e, phase, scale
    return query


@kernel
def _log_poisson(k: float, mu: float) -> float:
    if k < 100:
        return k * math.log(mu) - mu - math.lgamma(k + 1)
    stirling = (1 / 12 - (1 / 360 - 1 / (1260 * k * k)) / (k * k)) / k + 0.5 * math.log(2 * math.pi * k)
    excess = (k - mu) / (k + mu)
    if abs(excess) > 0.1:
        return k - mu - k * math.log(k / mu) - stirling
    odd = 0.0  # k·log(k/μ) + μ − k as a series, free of cancellation however large μ is
    for power in range(17, 1, -2):
        odd = (odd + 1 / power) * excess * excess
    return -excess * (k - mu + 2 * k * odd) - stirling


@kernel
def _lay(flat: Floats, lowest: float, stride: int, phase: int, mu: float, delta: float) -> None:
    """Put the states `phase` below their first places. Unless that is 0, they were one higher before."""
    for j in range(flat.shape[1]):
        k = lowest + j * stride - phase
        flat[LOG_Q, j] = flat[LOG_Q, j] + log((k + 1) / mu) if phase else flat[FIRST_LOG_Q, j]
        flat[FALL, j] = k * delta
    _weigh(flat.reshape(len(flat), -1, WIDTH))


@kernel
def _weigh(state: Floats) -> None:
    """Set what a unit of each scaled state adds to Σp, and what it gets from a unit of Σp."""
    for j in range(state.shape[1]):
        store(state, (WEIGHT, j), exp(load(state, (SCALE, j)) + load(state, (LOG_Q, j))))
        store(state, (SOURCE, j), exp(0.0 - load(state, (SCALE, j))))


@kernel
def _normalize(state: Floats, wide: bool) -> float:
    """Make NEXT the state, with Σp = 1, and return the log of the factor taken out."""
    lanes = zeros()
    for j in range(state.shape[1]):
        lanes += load(state, (NEXT, j)) * load(state, (WEIGHT, j))
    mass = total(lanes)
    for j in range(state.shape[1]):
        m = load(state, (NEXT, j)) * (1 / mass)
        if wide:
            log_m = load(state, (SCALE, j)) + log(m)
            store(state, (SCALE, j), larger(log_m, 0.0))
            m = exp(log_m - larger(log_m, 0.0))
        store(state, (M, j), m)
    if wide:
        _weigh(state)
    return log(mass)


@kernel
def _series(state: Floats, span: float, step: float, tolerance: float, series: Floats) -> int:
    """Expand Σp and the flow of uses over `span` by uniformization, whose terms are all positive.

    The state after `step` goes in NEXT. All lack the factor exp(−fastest rate × time). Return the terms used.
    """
    fastest, mass, flow = state[FALL, -1, -1], zeros(), zeros()
    for j in range(state.shape[1]):
        term = load(state, (M, j))
        store(state, (TERM, j), term)
        store(state, (NEXT, j), term)
        term *= load(state, (WEIGHT, j))
        mass, flow = mass + term, flow + term * load(state, (FALL, j))
    reach = (fastest - state[FALL, 0, 0] + 1) * span
    order, left, part = 0, exp(-reach), 1.0
    while True:
        inflow = series[0, order] = total(mass)
        series[1, order] = total(flow)
        order += 1
        if span == 0 or (order > reach and left < tolerance):
            return order
        left, part, mass, flow = left * reach / order, part * step / span, zeros(), zeros()
        for j in range(state.shape[1]):
            fall = load(state, (FALL, j))
            term = (fastest - fall) * load(state, (TERM, j)) + inflow * load(state, (SOURCE, j))
            term *= span / order
            store(state, (TERM, j), term)
            store(state, (NEXT, j), load(state, (NEXT, j)) + part * term)
            term *= load(state, (WEIGHT, j))
            mass, flow = mass + term, flow + term * fall
