"""The kernels that read many short histories on fixed rules."""

import math

import numpy as np

from fmie.arrays import Flags, Floats, Ints
from fmie.burrell.rules import AGE_UNIT, B_UNIT, MOST_USES
from fmie.burrell.vector_math import EFFORT, WIDTH, exp, kernel, load, log, rough_exp, store, total, zeros

# A job is a run of one history's queries that fall in one band. These are its columns.
HISTORY, FIRST_EVENT, LAST_EVENT, FIRST_QUERY, FIRST_OUT, COUNT, BAND = range(7)
BAND_BASE = 1024  # a band is four digits in this base, each with half of it added

CELL = (
    math.log(2) / 2
)  # the spacing, in log elapsed time, of the points between which values are interpolated
FIRST_CELL = -1.45  # log elapsed time below which values are computed directly


@kernel
def split_jobs(
    whole: Ints, is_use: Flags, known: Floats, b: Floats, at: Floats, beta: float, horizon: float, jobs: Ints
) -> int:
    """Cut jobs that hold whole histories into jobs of one band each, and return how many there are."""
    count, middle = 0, BAND_BASE // 2
    for job in whole:
        e, uses, band_uses, band = job[FIRST_EVENT], 0, 0, -1
        band_b = math.floor(math.log2(b[job[HISTORY]] * beta / B_UNIT))
        start = end = min(band_b // 2 - 1, 0)
        start_limit = end_limit = AGE_UNIT * 4.0**start / beta
        for i in range(job[COUNT]):
            t = at[job[FIRST_QUERY] + i]
            while e < job[LAST_EVENT] and known[e] <= t:
                uses, e = uses + is_use[e], e + 1
                band_uses += band_uses < len(MOST_USES) and uses > MOST_USES[band_uses]
            while t > start_limit:
                start, start_limit = start + 1, start_limit * 4
            while t + horizon > end_limit:
                end, end_limit = end + 1, end_limit * 4
            here = 0
            for digit in band_b, band_uses, start, end:
                here = here * BAND_BASE + digit + middle
            here = here if band_uses < len(MOST_USES) else 0
            if here != band:
                for column in range(BAND):
                    jobs[count, column] = job[column] + (i if column in (FIRST_QUERY, FIRST_OUT) else 0)
                jobs[count, COUNT], jobs[count, BAND] = 0, here
                band, count = here, count + 1
            jobs[count - 1, COUNT] += 1
    return count


@kernel
def read_jobs(
    jobs: Ints,
    job: int,
    time: Floats,
    is_use: Flags,
    known: Floats,
    b: Floats,
    at: Floats,
    v: float,
    beta: float,
    coupling: float,
    weights: tuple[Floats, Floats, Floats, Floats],
    modes: tuple[Floats, Floats, Floats],
    gain: Floats,
    slots: Ints,
    states: Floats,
    places: Floats,
    out: Floats,
) -> int:
    """Write the posterior mean of `gain`, and the log-likelihood. Return the first job that is left to do.

    A job is filtered in the state of its slot, from the place there: events done (−1 for a new start), log
    scale, the factor that the state is still to be multiplied by, and the weight of λ = 0.
    """
    rate, fresh, use = modes
    effort, later = 0.0, np.empty((rate.shape[1], WIDTH))
    while job < len(jobs) and effort < EFFORT:
        first, last, slot = jobs[job, FIRST_EVENT], jobs[job, LAST_EVENT], slots[job]
        state = states[slot]
        if slot == 0 or places[slot, 0] < 0:
            e, scale, shrink, dormant = (
                first,
                0.0,
                1.0,
                _start(state, fresh, weights, v, b[jobs[job, HISTORY]] * beta),
            )
        else:
            e, scale, shrink, dormant = (
                first + int(places[slot, 0]),
                places[slot, 1],
                places[slot, 2],
                places[slot, 3],
            )
        effort += (jobs[job, COUNT] - e) * 20.0 * rate.size
        now, cell, smooth = time[e - 1] if e > first else 0.0, -2, False
        left = right = (0.0, 0.0, 0.0, 0.0)
        for i in range(jobs[job, COUNT]):
            t, where = at[jobs[job, FIRST_QUERY] + i], jobs[job, FIRST_OUT] + i
            while e < last and known[e] <= t:
                span = (time[e] - now) * beta
                if is_use[e]:
                    alive, dormant = _use(state, rate, use, span, shrink, later), 0.0
                else:
                    alive = _revive(state, rate, fresh, span, shrink, coupling)
                    dormant *= shrink
                shrink = 1 / (alive + dormant)
                now, e, cell, scale = time[e], e + 1, -2, scale - log(shrink)
            span = (t - now) * beta
            position = (log(span) - FIRST_CELL) / CELL
            if position >= 0 and int(position) != cell:
                edge = FIRST_CELL + CELL * int(position)
                left = right if int(position) == cell + 1 else _knot(state, rate, gain, dormant, exp(edge))
                cell = int(position)
                right = _knot(state, rate, gain, dormant, exp(FIRST_CELL + CELL * (cell + 1)))
                bend, twist = right[1] - left[1], left[1] + right[1] - 2 * (right[0] - left[0])
                smooth = abs(bend) < 0.06 and abs(twist) < 0.004
            if position >= 0 and smooth:
                mean = exp(_cubic(position - cell, left[0], left[1], right[0], right[1]))
                likelihood = _cubic(position - cell, left[2], left[3], right[2], right[3])
            else:
                mass, gained = _sums(state, rate, gain, span)
                mean, likelihood = gained / (mass + dormant), log(mass + dormant)
            out[0, where], out[1, where] = mean, likelihood + scale + log(shrink)
        places[slot, 0], places[slot, 1], places[slot, 2], places[slot, 3] = e - first, scale, shrink, dormant
        effort += e * 20.0 * rate.size
        job += 1
    return job


@kernel
def _start(
    state: Floats, fresh: Floats, weights: tuple[Floats, Floats, Floats, Floats], v: float, b: float
) -> float:
    """Put the prior in `state`, and return the weight of λ = 0."""
    lam, log_weight, lowest, tail = weights
    constant, below = v * log(b), load(tail, (0,))
    tail_weight = rough_exp(load(tail, (1,)) + constant - b * below)
    lumped = total(tail_weight * below) / lam[0, 0]
    for block in range(len(state)):
        weight = rough_exp(load(log_weight, (block,)) + constant - b * load(lam, (block,)))
        weight += lumped * load(lowest, (block,))
        for k in range(state.shape[1]):
            store(state, (block, k), weight * load(fresh, (block, k)))
    return total(tail_weight) - lumped


@kernel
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


@kernel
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


@kernel
def _sums(state: Floats, rate: Floats, gain: Floats, span: float) -> tuple[float, float]:
    mass, gained = zeros(), zeros()
    for block in range(len(state)):
        for k in range(state.shape[1]):
            amplitude = load(state, (block, k)) * rough_exp(-span * load(rate, (block, k)))
            mass += amplitude
            gained += amplitude * load(gain, (block, k))
    return total(mass), total(gained)


@kernel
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


@kernel
def _cubic(x: float, left: float, left_slope: float, right: float, right_slope: float) -> float:
    rise = right - left
    return left + x * (rise + (1 - x) * ((1 - x) * (left_slope - rise) - x * (right_slope - rise)))
