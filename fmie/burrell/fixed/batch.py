"""The kernel that reads many short histories on a fixed rule, at one order of collocation.

Each node's likelihood is a sum of decaying modes, so a posterior mean is Σ gain·amplitude / Σ amplitude over
all nodes and modes. With each mode's rate as its gain, that mean is need.
"""

import math
from typing import NamedTuple

import numpy as np

from fmie.burrell.fixed import steps
from fmie.burrell.fixed.jobs import COUNT, FIRST_EVENT, FIRST_OUT, FIRST_QUERY, HISTORY, LAST_EVENT
from fmie.burrell.fixed.revived import Curves
from fmie.burrell.fixed.steps import CELL, Tables
from fmie.burrell.numerics.vector_math import EFFORT, cubic, exp, kernel, log, power_of_two
from fmie.support.arrays import Flags, Floats, Ints

FIRST_KNOT = -1.45  # the log of the elapsed time before which values are computed directly
# A state's form: amplitudes of the modes, or just after a sure revival, one weight for each node, or both.
MODES, WEIGHTS, BOTH = range(3)
RUN = 6  # uses that are passed together
PLACE = np.dtype(
    [
        ("events", np.int64),  # done so far; none is a new start
        ("form", np.int64),
        ("resume", np.int64),  # if the job was broken off, one more than the queries done
        ("scale", float),  # in logs
        ("shrink", float),  # a factor that the state still lacks
        ("dormant", float),  # the weight of λ = 0
    ]
)


class Saved(NamedTuple):
    """Filter states by slot. Slot 0 is for the jobs whose states are not kept, and the last is scratch."""

    slots: Ints
    """Of each job, or empty if none is kept."""
    states: Floats
    weights: Floats
    places: np.ndarray
    """Of type PLACE."""


class Answers(NamedTuple):
    """Where values go. One is accepted if it and its log-likelihood agree with the last order's."""

    before: Floats
    """[query, value or log-likelihood], at the last order tried."""
    out: Floats
    """NaN until a value is accepted."""
    wants_likelihood: bool
    """Otherwise `before` is left out where a single order is known to be enough."""


@kernel
def read_jobs(
    jobs: Ints,
    job: int,
    columns: tuple[Floats, Flags, Floats, Floats, Floats],
    prior: tuple[float, float, float, float],
    tables: tuple[Tables, tuple[Floats, Floats, Floats], Curves, tuple[Floats, float, Floats]],
    saved: Saved,
    answers: Answers,
    agreement: float,
    again: Flags,
) -> int:
    """Find the posterior mean of a gain for each query, from `job` on. Return the first job left unfinished.

    The gains are that of each mode, that of λ = 0, and an empty array. For a silence the gain is the chance
    of a use, the last array is the chance of none, and the result is the log of that. A job with a value
    that is not accepted is marked in `again`.
    """
    (time, is_use, known, b, at), (v, _, beta, coupling) = columns, prior
    rule, (rate, fresh, use), curves, (gain, dormant_gain, silent) = tables
    (slots, states, weights, places), (before, out, wants_likelihood), table = saved, answers, curves[1]
    compared = wants_likelihood or agreement < math.inf
    steps_left = int(EFFORT / (20 * rate.size)) + 1
    later, spans = states[-1, 0], weights[-1, 0, :RUN]
    while job < len(jobs):
        first, last, slot = jobs[job, FIRST_EVENT], jobs[job, LAST_EVENT], slots[job] if len(slots) else 0
        state, weight, place = states[slot], weights[slot], places[slot]
        if place.resume == 0 and (slot == 0 or place.events == 0):
            place.events, place.scale, place.shrink, place.form = 0, 0, 1, MODES
            place.dormant = steps.begin(state, fresh, rule, v, b[jobs[job, HISTORY]] * beta)
        e, form = first + place.events, place.form
        scale, shrink, dormant = place.scale, place.shrink, place.dormant
        now, cell, smooth, broken_off = time[e - 1] if e > first else 0.0, -2, False, 0
        left = right = (0.0, 0.0, 0.0, 0.0)
        for i in range(max(0, place.resume - 1), jobs[job, COUNT]):
            t, where = at[jobs[job, FIRST_QUERY] + i], jobs[job, FIRST_OUT] + i
            if not math.isnan(out[where]):
                continue
            while e < last and known[e] <= t and steps_left:
                steps_left -= 1
                span = (time[e] - now) * beta
                piece, x = steps.piece_at(curves, span)
                if form != MODES and piece < len(table) and not is_use[e]:
                    alive, form = steps.revive_again(weight, table, piece, x, shrink), WEIGHTS
                else:
                    if form == WEIGHTS:
                        steps.spread_over_modes(weight, fresh, state)
                    if is_use[e]:
                        spans[0], run = span, 1
                        while run < len(spans) and e + 1 < last and is_use[e + 1] and known[e + 1] <= t:
                            spans[run], run, e = (time[e + 1] - time[e]) * beta, run + 1, e + 1
                        alive, form = steps.pass_uses(state, rate, use, spans[:run], shrink, later), MODES
                    else:
                        alive = steps.pass_to_revival(state, weight, rate, fresh, span, shrink, coupling)
                        form = BOTH if len(table) else MODES
                dormant = 0.0 if is_use[e] else dormant * shrink
                # A power of two rounds nothing, so it does not matter where a run of uses was cut.
                now, e, cell, shrink = time[e], e + 1, -2, 1.0
                if not 1e-20 < abs(alive + dormant) < 1e20:
                    shrink = 1 / power_of_two(alive + dormant)
                    scale -= log(shrink)
            if not steps_left:
                broken_off = i + 1
                break
            span, steps_left = (t - now) * beta, steps_left - 1
            piece, x = steps.piece_at(curves, span)
            tabulated = form != MODES and piece < len(table)
            if form == WEIGHTS and not tabulated:
                steps.spread_over_modes(weight, fresh, state)
                form = BOTH
            position = -1.0 if tabulated else (log(span) - FIRST_KNOT) * (1 / CELL)
            if position >= 0 and int(position) != cell:
                for knot in range(int(position) + (int(position) == cell + 1), int(position) + 2):
                    left, right = (
                        right,
                        steps.knot_at(
                            state, rate, gain, dormant, dormant_gain, exp(FIRST_KNOT + CELL * knot)
                        ),
                    )
                bend, twist = right[1] - left[1], left[1] + right[1] - 2 * (right[0] - left[0])
                cell, smooth = int(position), abs(bend) < 0.06 and abs(twist) < 0.004
            if position >= 0 and smooth:
                value = exp(cubic(position - cell, left[0], left[1], right[0], right[1]))
                likelihood = cubic(position - cell, left[2], left[3], right[2], right[3])
            else:
                if tabulated:
                    mass, gained = steps.add_curves(weight, table, piece, x)
                else:
                    mass, gained = steps.add_modes(state, rate, gain, span)
                value = (gained + dormant * dormant_gain) / (mass + dormant)
                likelihood = log(mass + dormant) if compared else 0.0
            if not len(silent):
                value *= beta
            elif value < 0.5:
                value = math.log1p(-value)
            else:
                if form == WEIGHTS:
                    steps.spread_over_modes(weight, fresh, state)
                    form = BOTH
                mass, gained = steps.add_modes(state, rate, silent, span)
                chance = (gained + dormant) / (mass + dormant)
                value = log(chance) if chance > 1e-100 else math.nan
            if not compared:
                out[where] = value
                continue
            likelihood += scale if shrink == 1 else scale + log(shrink)
            close = abs(before[where, 0] - value) < agreement * abs(value)
            close &= abs(before[where, 1] - likelihood) < 2 * agreement
            before[where, 0], before[where, 1] = value, likelihood
            if close or agreement == math.inf:
                out[where] = value
            else:
                again[job] = True
        place.events, place.form, place.resume = e - first, form, broken_off
        place.scale, place.shrink, place.dormant = scale, shrink, dormant
        if broken_off:
            break
        job += 1
    return job
