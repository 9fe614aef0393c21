"""The eigenmodes of the chain of pending uses, which pass a long silence in one step.

The generator is diagonal plus rank one, so each rate is the root of a scalar equation, and each eigenvector
is known in closed form. `modes` holds by row: the nearest pole, the offset below it, the log of that offset's
size, a normalizer, and the rate.
"""

import math

from fmie.burrell.numerics.vector_math import exp, kernel, log
from fmie.support.arrays import Floats

NOTHING = -1e30  # the log of an empty state


@kernel
def _drawn(log_q: Floats) -> int:
    """Count the states that a revival can lead to. The rest wait for a burst, and add nothing to sums."""
    count = len(log_q)
    while log_q[count - 1] < -90:
        count -= 1
    return count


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
def solve_modes(log_q: Floats, fall: Floats, spacing: float, modes: Floats, q: Floats) -> None:
    """Find the generator's rates r, which solve Σ q_k/(kδ + 1 − r) = 1 and lie one below each pole kδ + 1.

    Each is held as an offset below its nearest pole, and in logs too, since the offset may underflow.
    """
    for j in range(len(q)):
        q[j] = exp(log_q[j])
    drawn = q[: _drawn(log_q)]
    for j in range(len(q)):
        pole, sign, near, far = j, 1.0, 0.0, spacing / 2 if j else 1.0 + 1e-9
        if j and _others(drawn, j, spacing, far)[0] + q[j] / far > 1:
            pole, sign = j - 1, -1.0
        size, log_size, slope = 0.0 if j else 1.0, 0.0, 1.0
        for _ in range(200):  # keep the nearest pole exact and the rest linear, inside a bracket
            rest, steep = _others(drawn, pole, spacing, sign * size)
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
        slope = (
            q[pole] / size + size * _others(drawn, pole, spacing, sign * size)[1] if size > 1e-100 else slope
        )
        modes[0, j], modes[1, j], modes[2, j] = pole, sign * size, log_size
        modes[3, j], modes[4, j] = sign * slope, fall[pole] + 1 - sign * size
    slowest = 0.0  # a sum of positive terms, where the difference above would lose a tiny rate
    for j in range(1, len(q)):
        slowest += q[j] * j * spacing / (j * spacing + modes[1, 0])
    modes[4, 0] = fall[0] + slowest


@kernel
def expand(log_m: Floats, log_q: Floats, spacing: float, modes: Floats, amplitude: Floats, p: Floats) -> None:
    """Write Σp(t) as Σ amplitude[0]·exp(amplitude[1] − r·t)."""
    for j in range(len(p)):
        p[j] = exp(log_m[j] + log_q[j])
    drawn = p[: _drawn(log_q)]
    for j in range(len(p)):
        pole, offset, log_size = int(modes[0, j]), modes[1, j], modes[2, j]
        own = log_m[pole] + log_q[pole]
        scale = max(own, log_size)
        rest = math.copysign(exp(log_size - scale), offset) * _others(drawn, pole, spacing, offset)[0]
        amplitude[0, j], amplitude[1, j] = (exp(own - scale) + rest) / modes[3, j], scale


@kernel
def sum_modes(modes: Floats, amplitude: Floats, span: float, share: Floats) -> tuple[float, float]:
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
def collapse(
    log_q: Floats, spacing: float, modes: Floats, amplitude: Floats, span: float, later: Floats, work: Floats
) -> float:
    """Pass a long time by the modes. Return a log factor left out of `later`."""
    share, m, poles, offsets = work[0], work[1], modes[0], modes[1]
    shift, drawn = sum_modes(modes, amplitude, span, share)[0], min(_drawn(log_q) + 1, len(m))
    for k in range(len(m)):
        total = 0.0
        for j in range(drawn):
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
