"""The kernel that reads many short histories on a fixed rule, at one order of collocation."""

import math

import numpy as np

from fmie.arrays import Flags, Floats, Ints
from fmie.burrell.jobs import COUNT, FIRST_EVENT, FIRST_OUT, FIRST_QUERY, HISTORY, LAST_EVENT
from fmie.burrell.vector_math import (
    EFFORT,
    WIDTH,
    exp,
    inline,
    kernel,
    load,
    log,
    rough_exp,
    store,
    total,
    zeros,
)

CELL = math.log(2) / 2  # the spacing, in log elapsed time, of the knots between which values are interpolated
FIRST_KNOT = -1.45  # earlier values are computed directly

type Tables = tuple[Floats, ...]  # plain tuples, which numba takes faster than named ones


@kernel
def read_jobs(
    jobs: Ints,
    job: int,
    columns: tuple[Floats, Flags, Floats, Floats, Floats],
    prior: tuple[float, float, float, float],
    rule: Tables,
    modes: tuple[Floats, Floats, Floats],
    gain: Floats,
    silent: Floats,
    saved: tuple[Ints, Floats, Floats],
    agreement: float,
    before: Floats,
    out: Floats,
    again: Flags,
) -> int:
    """Find the posterior mean of `gain` for each query, from `job` on. Return the first job that is left to do.

    If `silent` is not empty, `gain` is the chance of a use, `silent` is that of none, and the log of the latter is
    found. A value goes in `out` if it and the log-likelihood agree with those in `before`. If not, they take
    their place, and the job is marked in `again`.

    A job is filtered in the `saved` state of its slot, from the place there: events done, log scale, a factor that
    the state is still to be multiplied by, and the weight of λ = 0. Slot 0, or no events done, is a new start.
    """
    time, is_use, known, b, at = columns
    v, _, beta, coupling = prior
    (rate, fresh, use), (slots, states, places) = modes, saved
    effort, later = 0.0, np.empty((rate.shape[1], WIDTH))
    while job < len(jobs) and effort < EFFORT:
        first, last, slot = jobs[job, FIRST_EVENT], jobs[job, LAST_EVENT], slots[job] if len(slots) else 0
        state, place = states[slot], places[slot]
        if slot == 0 or place[0] == 0:
            place[0], place[1], place[2] = 0, 0, 1
            place[3] = _start(state, fresh, rule, v, b[jobs[job, HISTORY]] * beta)
        e, scale, shrink, dormant = first + int(place[0]), place[1], place[2], place[3]
        now, cell, smooth, again[job] = time[e - 1] if e > first else 0.0, -2, False, False
        left = right = (0.0, 0.0, 0.0, 0.0)
        for i in range(jobs[job, COUNT]):
            t, where = at[jobs[job, FIRST_QUERY] + i], jobs[job, FIRST_OUT] + i
            if not math.isnan(out[where]):
                continue
            while e < last and known[e] <= t:
                span = (time[e] - now) * beta
                if is_use[e]:
                    alive, dormant = _use(state, rate, use, span, shrink, later), 0.0
                else:
                    alive, dormant = _revive(state, rate, fresh, span, shrink, coupling), dormant * shrink
                shrink = 1 / (alive + dormant)
                now, e, cell, scale = time[e], e + 1, -2, scale - log(shrink)
            span = (t - now) * beta
            position = (log(span) - FIRST_KNOT) * (1 / CELL)
            if position >= 0 and int(position) != cell:
                for knot in range(int(position) + (int(position) == cell + 1), int(position) + 2):
                    left, right = right, _knot(state, rate, gain, dormant, exp(FIRST_KNOT + CELL * knot))
                bend, twist = right[1] - left[1], left[1] + right[1] - 2 * (right[0] - left[0])
                cell, smooth = int(position), abs(bend) < 0.06 and abs(twist) < 0.004
            if position >= 0 and smooth:
                value = exp(_cubic(position - cell, left[0], left[1], right[0], right[1]))
                likelihood = _cubic(position - cell, left[2], left[3], right[2], right[3])
            else:
                mass, gained = _sums(state, rate, gain, span)
                value, likelihood = gained / (mass + dormant), log(mass + dormant)
            if not len(silent):
                value *= beta
            elif value < 0.5:
                value = math.log1p(-value)
            else:
                mass, gained = _sums(state, rate, silent, span)
                chance = (gained + dormant) / (mass + dormant)
                value = log(chance) if chance > 1e-100 else math.nan
            likelihood += scale + log(shrink)
            close = abs(before[where, 0] - value) < agreement * abs(value)
            close &= abs(before[where, 1] - likelihood) < 2 * agreement
            before[where, 0], before[where, 1] = value, likelihood
            if close or agreement == math.inf:
                out[where] = value
            else:
                again[job] = True
        effort += (jobs[job, COUNT] + e - first - place[0]) * 20.0 * rate.size
        place[0], place[1], place[2], place[3] = e - first, scale, shrink, dormant
        job += 1
    return job


@inline
def _start(state: Floats, fresh: Floats, rule: Tables, v: float, b: float) -> float:
    """Put the prior in `state`, and return the weight of λ = 0."""
    lam, _, log_weight, lowest, tail = rule
    constant, below = v * log(b), load(tail, (0,))
    tail_weight = rough_exp(load(tail, (1,)) + constant - b * below)
    lumped = total(tail_weight * below) / lam[0, 0]
    for block in range(len(state)):
        weight = rough_exp(load(log_weight, (block,)) + constant - b * load(lam, (block,)))
        weight += lumped * load(lowest, (block,))
        for k in range(state.shape[1]):
            store(state, (block, k), weight * load(fresh, (block, k)))
    return total(tail_weight) - lumped


@inline
def _use(state: Floats, rate: Floats, use: Floats, span: float, shrink: float, later: Floats) -> float:
    alive, order = zeros(), state.shape[1]
    for block in range(len(state)):
        for k in range(order):
            store(later, (k,), shrink * load(state, (block, k)) * rough_exp(-span * load(rate, (block, k))))
        for k in range(order):
            amplitude = zeros()
            for source in range(order):
                amplitude += load(use, (block, k, source)) * load(later, (source,))
            store(state, (block, k), amplitude)
            alive += amplitude
    return total(alive)


@inline
def _revive(state: Floats, rate: Floats, fresh: Floats, span: float, shrink: float, coupling: float) -> float:
    alive, stays = zeros(), (1 - coupling) * shrink
    for block in range(len(state)):
        node = zeros()
        for k in range(state.shape[1]):
            amplitude = load(state, (block, k)) * rough_exp(-span * load(rate, (block, k)))
            store(state, (block, k), amplitude)
            node += amplitude
        alive += node
        node *= coupling * shrink
        for k in range(state.shape[1]):
            store(state, (block, k), node * load(fresh, (block, k)) + stays * load(state, (block, k)))
    return total(alive) * shrink


@inline
def _sums(state: Floats, rate: Floats, gain: Floats, span: float) -> tuple[float, float]:
    mass, gained = zeros(), zeros()
    for block in range(len(state)):
        for k in range(state.shape[1]):
            amplitude = load(state, (block, k)) * rough_exp(-span * load(rate, (block, k)))
            mass += amplitude
            gained += amplitude * load(gain, (block, k))
    return total(mass), total(gained)


@inline
def _knot(state: Floats, rate: Floats, gain: Floats, dormant: float, span: float) -> tuple[float, ...]:
    """Return the log mean gain and the log mass, each with its slope across a cell."""
    mass, gained, mass_loss, gained_loss = zeros(), zeros(), zeros(), zeros()
    for block in range(len(state)):
        for k in range(state.shape[1]):
            speed = load(rate, (block, k))
            amplitude = load(state, (block, k)) * rough_exp(-span * speed)
            part = amplitude * load(gain, (block, k))
            mass, mass_loss = mass + amplitude, mass_loss + amplitude * speed
            gained, gained_loss = gained + part, gained_loss + part * speed
    alive, flow = total(mass) + dormant, total(gained)
    falling = -CELL * span * total(mass_loss) / alive
    return log(flow / alive), -CELL * span * total(gained_loss) / flow - falling, log(alive), falling


@inline
def _cubic(x: float, left: float, left_slope: float, right: float, right_slope: float) -> float:
    rise = right - left
    return left + x * (rise + (1 - x) * ((1 - x) * (left_slope - rise) - x * (right_slope - rise)))
