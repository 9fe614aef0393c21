"""The exact filter for one desirability λ and decay δ: the chain of pending uses. Time is in units of 1/β.

A revival is the same as drawing k ~ Poisson(μ = λ/δ) pending uses, each firing at rate δ. With q the Poisson
law and p_k = q_k·m_k the weight of state k, m_k′ = −(kδ + 1)·m_k + Σp between events, and a use sets
m_k ← λ·m_(k+1). The state is log m, since a silence can bring back a weight of e^−1000.

Where every likely k is large, p is smooth on the scale √k and only each `stride`-th k is kept. These states
move down by one at each use, so nothing is interpolated.
"""

import math

import numpy as np

from fmie.arrays import Flags, Floats, Ints
from fmie.burrell.histories import Events
from fmie.burrell.vector_math import EFFORT, exp, kernel, log
from fmie.errors import InputError

NOTHING = -1e30  # the log of an empty state
MOST_STATES = 50_000
TAIL = 8.0  # standard deviations of the Poisson law that are kept


class Chain:
    """Follows one history, up to the time `horizon`, while it has about `most` pending uses at most."""

    def __init__(self, lam: float, delta: float, horizon: float, most: float) -> None:
        self.lam, self.delta, self.horizon, self.most = lam, delta, horizon, most
        least = lam / delta * math.exp(-delta * horizon)
        least = max(0.0, least - TAIL * math.sqrt(least))
        self.stride = max(1, int(0.8 * math.sqrt(least)))
        self.lowest = float(math.floor(least))
        self.size = int((most + TAIL * math.sqrt(lam / delta) + 12 - self.lowest) / self.stride) + 2
        if self.size > MOST_STATES:
            raise InputError(
                f"A history has a burst of uses too large to compute need for: about {most:.0f} would follow "
                f"one revival, and the limit is {MOST_STATES}. Count fewer uses, such as one for each day."
            )
        self._log_m = np.zeros(self.size)
        self._place = np.zeros(3)  # events done, steps into the stride, log scale

    @property
    def seen(self) -> int:
        return int(self._place[0])

    def read(self, events: Events, seen: Ints, elapsed: Floats) -> Floats:
        """Return log-likelihood and need, `elapsed` after the first `seen` events; `seen` never goes back."""
        out, done = np.empty((2, len(seen))), 0
        node = self.lam, self.delta, self.lowest, self.stride
        while done < len(seen):
            done = _read(*node, self._log_m, self._place, *events, seen, elapsed, done, out)
        return out


@kernel
def _read(
    lam: float,
    delta: float,
    lowest: float,
    stride: int,
    log_m: Floats,
    place: Floats,
    gap: Floats,
    is_use: Flags,
    coupling: float,
    seen: Ints,
    elapsed: Floats,
    query: int,
    out: Floats,
) -> int:
    size, mu, spacing = len(log_m), lam / delta, stride * delta
    first_q, log_q, later, fall = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    work, modes, amplitude = np.empty((5, size)), np.empty((5, size)), np.empty((2, size))
    for j in range(size):
        first_q[j] = _log_poisson(lowest + j * stride, mu) + math.log(stride)
    e, phase, scale = int(place[0]), int(place[1]), place[2]
    laid, solved, expanded, effort = -1, False, False, 0.0
    # The series needs about one term for each unit of (fastest − slowest rate) × time.
    series_limit = min(12 + size / 2, 300.0) / (1 + spacing * size)
    while query < len(seen) and effort < EFFORT:
        if laid != phase:
            if laid < 0 or phase < laid:
                laid = 0
                for j in range(size):
                    log_q[j] = first_q[j]
            for step in range(laid, phase):
                for j in range(size):
                    log_q[j] += log((lowest + j * stride - step) / mu)
            for j in range(size):
                fall[j] = (lowest + j * stride - phase) * delta
            laid, solved = phase, False
        reading = seen[query] == e
        span = elapsed[query] if reading else gap[e]
        if span <= series_limit:
            shift = _series(log_m, log_q, fall, span, later, work)
            effort += size * (30 + span * size * spacing)
        else:
            effort += size * (size if not (reading and solved and expanded) else 10)
            if not solved:
                _solve_modes(log_q, fall, spacing, modes, work[0])
            if not (solved and expanded):
                _expand(log_m, log_q, spacing, modes, amplitude, work[0])
            solved = expanded = True
            if reading:
                shift, need = _sum_modes(modes, amplitude, span, work[0])
                out[0, query], out[1, query] = scale + shift, need
                query += 1
                continue
            shift = _collapse(log_q, spacing, modes, amplitude, span, later, work)
        total = _weigh(later, log_q, work[0])
        if reading:
            need = 0.0
            for j in range(size):
                need += work[0, j] * fall[j]
            out[0, query], out[1, query] = scale + shift + total, need
            query += 1
            continue
        scale += shift + total
        if is_use[e]:
            scale += math.log(lam)
            phase = (phase + 1) % stride
            moved = 1 if phase == 0 else 0
            log_m[-1] = NOTHING
            for j in range(size - moved):
                log_m[j] = later[j + moved] - total
        else:
            revived, stays = math.log(coupling), math.log1p(-coupling) if coupling < 1 else NOTHING
            for j in range(size):
                old = later[j] - total + stays
                log_m[j] = max(old, revived) + log(1 + exp(-abs(old - revived)))
        e, expanded = e + 1, False
    place[0], place[1], place[2] = e, phase, scale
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
def _weigh(log_m: Floats, log_q: Floats, share: Floats) -> float:
    """Return log Σp, and put each state's share of it in `share`."""
    peak, total = NOTHING, 0.0
    for j in range(len(share)):
        peak = max(peak, log_m[j] + log_q[j])
    for j in range(len(share)):
        share[j] = exp(log_m[j] + log_q[j] - peak)
        total += share[j]
    for j in range(len(share)):
        share[j] *= 1 / total
    return peak + math.log(total)


@kernel
def _series(log_m: Floats, log_q: Floats, fall: Floats, span: float, later: Floats, work: Floats) -> float:
    """Pass a short time by uniformization, whose terms are all positive. Return a log factor left out."""
    term, total, source, weight, slack = work[0], work[1], work[2], work[3], work[4]
    alive, fastest = 0.0, fall[-1]
    for j in range(len(later)):  # each state has a scale of its own, kept in `later`
        small = exp(-abs(log_m[j]))
        later[j] = max(log_m[j], 0.0)
        total[j] = term[j] = 1.0 if log_m[j] > 0 else small
        source[j] = small if log_m[j] > 0 else 1.0
        weight[j], slack[j] = exp(later[j] + log_q[j]), fastest - fall[j]
        alive += weight[j] * term[j]
    reach = (slack[0] + 1) * span
    order, left = 0, math.exp(-reach) * reach
    while span > 0 and (order < reach or left > 1e-14):
        order += 1
        step, inflow, alive = span / order, alive, 0.0
        for j in range(len(later)):
            term[j] = step * (slack[j] * term[j] + source[j] * inflow)
            total[j] += term[j]
            alive += weight[j] * term[j]
        left *= reach / order
    for j in range(len(later)):
        later[j] += log(total[j])
    return -(fastest + 1) * span


@kernel
def _others(values: Floats, pole: int, spacing: float, offset: float) -> tuple[float, float]:
    """Return Σ values/distance and Σ values/distance² over all states but `pole`."""
    first = second = 0.0
    for j in range(len(values)):
        inverse = 0.0 if j == pole else 1 / ((j - pole) * spacing + offset)
        first += values[j] * inverse
        second += values[j] * inverse * inverse
    return first, second


@kernel
def _solve_modes(log_q: Floats, fall: Floats, spacing: float, modes: Floats, q: Floats) -> None:
    """Find the generator's rates r, which solve Σ q_k/(kδ + 1 − r) = 1 and lie one below each pole kδ + 1.

    Each is held as an offset below its nearest pole, and in logs too, since the offset may underflow.
    """
    for j in range(len(q)):
        q[j] = exp(log_q[j])
    for j in range(len(q)):
        pole, sign, near, far = j, 1.0, 0.0, spacing / 2 if j else 1.0 + 1e-9
        if j and _others(q, j, spacing, far)[0] + q[j] / far > 1:
            pole, sign = j - 1, -1.0
        size, log_size, slope = 0.0 if j else 1.0, 0.0, 1.0
        for _ in range(200):  # keep the nearest pole exact and the rest linear, inside a bracket
            rest, steep = _others(q, pole, spacing, sign * size)
            if size * sign * (1 - rest) > q[pole]:
                far = size
            else:
                near = size
            linear = sign * (1 - rest) - steep * size
            slope = math.sqrt(linear * linear + 4 * steep * q[pole])
            if linear > 0:
                log_size = log_q[pole] - math.log((linear + slope) / 2)
            else:
                log_size = math.log((slope - linear) / (2 * steep))
            last, size = size, math.exp(log_size)
            if abs(size - last) <= 1e-8 * min(size, spacing) + 1e-15 * size + 1e-200:
                break
            if not near <= size <= far:
                size = (near + far) / 2
        slope = q[pole] / size + size * _others(q, pole, spacing, sign * size)[1] if size > 1e-100 else slope
        modes[0, j], modes[1, j], modes[2, j] = pole, sign * size, log_size
        modes[3, j], modes[4, j] = sign * slope, fall[pole] + 1 - sign * size
    slowest = 0.0  # a sum of positive terms, where the difference above would lose a tiny rate
    for j in range(1, len(q)):
        slowest += q[j] * j * spacing / (j * spacing + modes[1, 0])
    modes[4, 0] = fall[0] + slowest


@kernel
def _expand(
    log_m: Floats, log_q: Floats, spacing: float, modes: Floats, amplitude: Floats, p: Floats
) -> None:
    """Write Σp(t) as Σ amplitude[0]·exp(amplitude[1] − r·t)."""
    for j in range(len(p)):
        p[j] = exp(log_m[j] + log_q[j])
    for j in range(len(p)):
        pole, offset, log_size = int(modes[0, j]), modes[1, j], modes[2, j]
        own = log_m[pole] + log_q[pole]
        scale = max(own, log_size)
        rest = math.copysign(exp(log_size - scale), offset) * _others(p, pole, spacing, offset)[0]
        amplitude[0, j], amplitude[1, j] = (exp(own - scale) + rest) / modes[3, j], scale


@kernel
def _sum_modes(modes: Floats, amplitude: Floats, span: float, share: Floats) -> tuple[float, float]:
    """Return log Σp and need after `span`, and put each mode's signed share in `share`."""
    peak, total, flow = NOTHING, 0.0, 0.0
    for j in range(len(share)):
        peak = max(peak, amplitude[1, j] - modes[4, j] * span)
    for j in range(len(share)):
        share[j] = amplitude[0, j] * exp(amplitude[1, j] - modes[4, j] * span - peak)
        total += share[j]
        flow += share[j] * modes[4, j]
    for j in range(len(share)):
        share[j] *= 1 / total
    return peak + math.log(total), flow / total


@kernel
def _collapse(
    log_q: Floats, spacing: float, modes: Floats, amplitude: Floats, span: float, later: Floats, work: Floats
) -> float:
    """Pass a long time by the modes. Return a log factor left out of `later`."""
    share, m, poles, offsets = work[0], work[1], modes[0], modes[1]
    shift = _sum_modes(modes, amplitude, span, share)[0]
    for k in range(len(m)):
        total = 0.0
        for j in range(len(m)):
            total += 0.0 if poles[j] == k else share[j] / ((k - poles[j]) * spacing + offsets[j])
        m[k], later[k] = total, 0.0
    for j in range(len(m)):  # a mode's part in its nearest state may be too large for a float
        k, own = int(poles[j]), amplitude[1, j] - modes[4, j] * span - shift - modes[2, j]
        scale = max(own, later[k])
        m[k] = m[k] * exp(later[k] - scale) + amplitude[0, j] * math.copysign(exp(own - scale), offsets[j])
        later[k] = scale
    for k in range(len(m)):
        later[k] += log(abs(m[k]))
    return shift


@kernel
def most_pending(time: Floats, mu: float, delta: float) -> float:
    """Bound the mean number of pending uses at a revival, given the times of the uses that follow it.

    A stretch of length L holds its own uses and μ·exp(−δL) more. Past L = 3/δ a further revival explains any
    large number of uses far better, so longer stretches need only a margin.
    """
    most = mu
    if len(time):
        reach = min(3 / delta, time[-1] - time[0])
        for halving in range(8):
            length, first, crowd = reach / 2**halving, 0, 0
            for last in range(len(time)):
                while time[last] - time[first] > length:
                    first += 1
                crowd = max(crowd, last - first + 1)
            most = max(most, crowd + mu * math.exp(-delta * length / 2 * (halving < 7)))
            if halving == 0 and crowd < len(time):
                most = max(most, min(len(time), crowd + mu / 3 + 10))
    return most
