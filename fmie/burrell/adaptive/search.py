"""Find a trapezoid rule for the posterior of (λ, δ) at one moment.

The rule has rows of one δ each, and every row has its own range and step in λ. Rows are first laid far apart
over the whole range, and are then added around each peak that could matter. A bump whose log has the second
difference c between nodes is summed to within 2·exp(−2π²/c), so steps are halved until that is small.

What is searched is the posterior times 1 + gain/usual, so that both sums of a posterior mean are served.
"""

import math
from typing import Any

import numpy as np

from fmie.burrell.adaptive.nodes import UNIT, Work, knees, log_value, read_node
from fmie.burrell.numerics.vector_math import ZERO, exp, inline, inner, log, rough_exp
from fmie.support.compiling import keep_apart

WIDEST = 2**16  # the first step in λ, in units of the lattice
FARTHEST = 2**17  # that in δ
MOST_ROWS = 512
FIRST_ROWS = 32
NOTHING = -1e300

ROW = np.dtype(
    [
        ("place", np.int64),
        ("step", np.int64),
        ("peak", float),  # the place of its highest peak in λ
        ("other", float),  # that of another, or the same
        ("peak_height", float),  # the log of the integral over each
        ("other_height", float),
        ("guided", np.int64),  # times that a neighbour has pointed it to a peak
        ("is_stale", np.int64),  # it must be swept again
        ("room", np.int64, 2),  # how far below and above it a new row is wanted, or 0
        ("floor", float),  # it has been swept out to nodes as low as this
        ("low", np.int64, 2),  # the nodes swept: one or two runs
        ("high", np.int64, 2),
        ("total", float),  # the log of its integral
        ("ripple", float),  # the relative error of that
        ("doubt", float),  # its error in nats, where the step is far too wide for the above
    ]
)
type Row = Any  # one such record

SUMMARY = np.dtype([("exposure", float), ("crowded", float), ("delta", float)])
"""For each first row: the exposure if every use revived the memory, and the uses soon after another."""


@inline
def first_row(work: Work) -> int:
    """Return the place of the lowest of the first rows."""
    return FARTHEST * (math.floor(knees(work.question)[1] / UNIT / FARTHEST + 0.5) - 1)


@inline
def summarize(work: Work, summaries: np.ndarray) -> None:
    """Set the first rows' δ."""
    for i in range(FIRST_ROWS):
        summaries[i].delta = math.exp(log_value(first_row(work) + i * FARTHEST, knees(work.question)[1])[0])


@inline
def search(work: Work, rows: np.ndarray, summaries: np.ndarray, since: float, age: float) -> tuple[int, int]:
    """Fill `rows`. Return their number and their step. It is `since` after the last use, at this `age`."""
    status, tolerances = work.status[0], work.method.tolerances
    v, b, alpha = work.question.v, work.question.b, work.question.alpha
    count, shape, step = ZERO, v + status.uses + 1, round(tolerances.row_step / UNIT)
    while count < FIRST_ROWS:
        row, summary = rows[count], summaries[count]
        # The peak in λ is sought from both sides: with revivals only where there are uses, and all along.
        least = summary.exposure + since / (1 + summary.delta * since)
        row.peak = math.log(shape / (b + least)) / UNIT
        row.other = math.log(shape / (b + max(least, age / (1 + summary.delta)))) / UNIT
        row.place, row.step, row.floor, row.guided = first_row(work) + count * FARTHEST, WIDEST, math.inf, 0
        _sweep(work, row)
        count += 1
        # A faster decay can gain only on uses that come close together, and the prior outweighs that.
        falling = count > 2 and row.total < rows[count - 2].total
        if falling and alpha * summary.delta > v + 2 + (summary.crowded if summary.delta > 5 else shape):
            break
    share = tolerances.share * min(1, (shape - 1) / 12)  # the fewer the uses, the slower the tail of low λ
    # No bump is sharper than a Gamma law of this shape, so a step that suits one needs no other check.
    finest = max(1.4 / math.sqrt(shape + 2.4) / UNIT, 1.0)
    finest_step = finest if shape > 10 else 1.0  # with fewer uses, the lattice's spreading tail may matter
    while not status.halted:
        for i in range(count):
            if rows[i].is_stale:
                _sweep(work, rows[i])
        whole, ceiling = _totals(rows, count, step)
        heavy, stale = whole + log(share / step), False
        for i in range(count):
            row = rows[i]
            if row.total + row.doubt > ceiling + log(share / step):
                error = row.ripple * exp(min(row.total + row.doubt + log(float(step)) - ceiling, 0.0))
                finer = (error > tolerances.ripple or row.doubt > 0) and row.step > finest_step
                if finer or row.floor > heavy + 1:
                    row.step, row.floor, row.is_stale, stale = row.step >> finer, heavy, 1, True
        if stale:
            continue
        before, count = count, _add_rows(rows, count, step, heavy)
        if count == before and not _guide(rows, count, step, heavy):
            is_fine = step == 1 or _is_fine(work, rows, count, step / finest, heavy)
            if is_fine or _row_ripple(rows, count, step, heavy, whole) < tolerances.ripple:
                break
            step //= 2
    return count, step


@inline
def _add_rows(rows: np.ndarray, count: int, step: int, heavy: float) -> int:
    """Put a row in each gap beside a heavy row, or toward which the posterior rises. Return the count."""
    for i in range(count):
        row = rows[i]
        for above in range(2):
            gap, behind = _distance(rows, count, i, 2 * above - 1), i + 1 - 2 * above
            rise = max(row.total - rows[behind].total, 0.0) if 0 <= behind < count else 0.0
            hidden = rise * gap / _distance(rows, count, i, behind - i) / 3 + log(gap / step / 2)
            wanted = gap > step and row.total + row.doubt + hidden > heavy
            row.room[above] = min(gap // step // 2 * step, FARTHEST) if wanted else 0
    for gap in range(count, -1, -1):
        up, down = rows[gap - 1].room[1] if gap else 0, rows[gap].room[0] if gap < count else 0
        if (up or down) and count < MOST_ROWS:
            from_below = down == 0 or (up > 0 and rows[gap - 1].total > rows[gap].total)
            _insert(rows, count, gap, gap - from_below, up if from_below else -down)
            count += 1
    return count


@inline
def _is_fine(work: Work, rows: np.ndarray, count: int, ratio: float, heavy: float) -> bool:
    """Whether a step of `ratio` times the finest stays within that, where heavy rows are most spread out."""
    lowest = 0
    while lowest < count - 1 and rows[lowest].total < heavy:
        lowest += 1
    return ratio * log_value(rows[lowest].place, knees(work.question)[1])[1] <= 1


@inline
def _row_ripple(rows: np.ndarray, count: int, step: int, heavy: float, whole: float) -> float:
    """Estimate the relative error of the step in δ."""
    ripple = last_share = last_curvature = 0.0
    for i in range(1, count - 1):
        rise, fall = rows[i].total - rows[i - 1].total, rows[i].total - rows[i + 1].total
        height, share = rows[i].total + (max(rise, fall) / 4 if min(rise, fall) >= 0 else 0.0), 0.0
        if height > heavy and rows[i + 1].place - rows[i - 1].place == 2 * step:
            share = exp(min(height + log(float(step)) - whole, 0.0))
            ripple += share * _ripple(rise + fall, last_curvature if last_share else rise + fall)
            ripple += last_share * _ripple(last_curvature, rise + fall)
        last_share, last_curvature = share, rise + fall
    return ripple


@inline
def _guide(rows: np.ndarray, count: int, step: int, heavy: float) -> bool:
    """Point rows to where a heavy neighbour's peaks lead, if that is new. Return whether any was."""
    stale = False
    for i in range(1, count - 1):
        own = rows[i]
        for side in range(-1, 2, 2):
            row, behind = rows[i + side], rows[i - side]
            if own.total < heavy or own.is_stale or row.guided > 3:
                continue
            shift, other_shift = own.peak - behind.peak, own.peak - behind.other
            shift = min(
                max(shift if abs(shift) <= abs(other_shift) else other_shift, -2.0 * step), 2.0 * step
            )
            for which in range(2 if own.other_height > heavy else 1):
                guess, unseen = (own.other if which else own.peak) + shift, True
                for run in range(2 if row.low[1] < row.high[1] else 1):
                    unseen &= not row.low[run] - row.step <= guess <= row.high[run] + row.step
                if unseen:
                    row.other, row.guided, row.is_stale, stale = guess, row.guided + 1, 1, True
    return stale


@inline
def _ripple(curvature: float, beside: float) -> float:
    """Estimate the rule's relative error at a node. An uneven curvature may hide a sharper one."""
    sharpest = 1.2 * abs(curvature) + 1.5 * abs(curvature - beside)
    return 2 * rough_exp(-2 * math.pi**2 / sharpest) if sharpest > 1 else 0.0


@inline
def _distance(rows: np.ndarray, count: int, i: int, side: int) -> int:
    return abs(rows[i + side].place - rows[i].place) if 0 <= i + side < count else 2 * FARTHEST


@inline
def _totals(rows: np.ndarray, count: int, step: int) -> tuple[float, float]:
    """Return the log of the rule's sum, and what that is likely to be once its peaks are resolved."""
    whole = ceiling = NOTHING
    for i in range(count):
        whole = _add(whole, rows[i].total)
        if 0 < i < count - 1 and rows[i + 1].place + rows[i - 1].place == 2 * rows[i].place:
            rise, fall = rows[i].total - rows[i - 1].total, rows[i].total - rows[i + 1].total
            if min(rise, fall) > 0:
                ceiling = max(ceiling, rows[i].total + (rise - fall) ** 2 / (8 * (rise + fall)) - 3)
    return whole + log(float(step)), max(whole, ceiling) + log(float(step))


@inline
def _insert(rows: np.ndarray, count: int, at: int, parent: int, offset: int) -> None:
    """Put in a row, with its peaks guessed from those beside it."""
    own, far = rows[parent], parent + (1 if offset > 0 else -1)
    place, step, peak, other = own.place + offset, own.step, own.peak, own.other
    while 16 * step <= abs(offset):  # the farther the row, the worse the guess
        step *= 2
    if 0 <= far < count:
        apart, distance = rows[far].peak - peak, abs(rows[far].place - own.place)
        if abs(apart) > 1.3 * distance + WIDEST:
            other = rows[far].peak
        else:
            peak, other = peak + apart * abs(offset) / distance, other + apart * abs(offset) / distance
    for i in range(count, at, -1):
        rows[i] = rows[i - 1]
    row = rows[at]
    row.place, row.step, row.peak, row.other, row.floor, row.guided = place, step, peak, other, math.inf, 0
    row.is_stale = 1


@inline
def _climb(work: Work, row: Row, start: float) -> tuple[int, float, float, float]:
    """Return the nearest node that tops its neighbours, with the three heights."""
    step = row.step
    column = step * math.floor(start / step + 0.5)
    left, here = read_node(work, row.place, column - step).height, read_node(work, row.place, column).height
    right = math.inf if left > here else read_node(work, row.place, column + step).height
    while left > here:
        column, here, right = column - step, left, here
        left = read_node(work, row.place, column - step).height
    while right > here:
        column, left, here = column + step, here, right
        right = read_node(work, row.place, column + step).height
    return column, left, here, right


@inner
def _sweep(work: Work, row: Row) -> None:
    """Climb to the row's peaks, and go down both sides of each to its floor."""
    keep_apart()
    step, first, second, status = row.step, row.peak, row.other, work.status[0]
    # No bump in λ is sharper than a Gamma law of shape v + n, which bounds what can hide between nodes.
    floor = row.floor - log(float(step)) - (work.question.v + status.uses) * (UNIT * step) ** 2 / 8
    row.total, row.ripple, row.doubt, row.low[1], row.high[1] = NOTHING, NOTHING, 0.0, 1, 0
    row.peak_height, row.other_height, row.is_stale = NOTHING, NOTHING, 0
    for run in range(1 if abs(first - second) < step else 2):
        column, left, top, right = _climb(work, row, second if run else first)
        if run and row.low[0] <= column <= row.high[0]:
            break
        mass, error, unit = 0.0, 0.0, top
        for end in range(2):
            stride, place = step if end else -step, column
            inward, here, outward = (left, top, right) if end else (right, top, left)
            last_weight, last_curvature = 0.0, 2 * top - left - right
            while True:
                if here > unit:
                    shrink, unit = exp(unit - here), here
                    mass, error, last_weight = mass * shrink, error * shrink, last_weight * shrink
                weight, curvature = rough_exp(here - unit), 2 * here - inward - outward
                error += (
                    weight * _ripple(curvature, last_curvature)
                    + last_weight * _ripple(last_curvature, curvature)
                ) / 2
                last_weight, last_curvature = weight, curvature
                if end or place != column:
                    mass += weight
                    if inward <= here >= outward:
                        _note_peak(row, place, stride, inward, here, outward)
                if run and row.low[0] <= place + stride <= row.high[0]:
                    break
                place, inward, here = place + stride, here, outward
                if (
                    (here < floor and here < inward - 1)
                    or (here < floor - 4 and here <= inward)
                    or status.halted
                ):
                    mass += exp(here - unit)
                    break
                outward = read_node(work, row.place, place + stride).height
            (row.high if end else row.low)[run] = place
        row.total, row.ripple = _add(row.total, unit + log(mass)), _add(row.ripple, unit + log(error))
    row.total, row.ripple = row.total + log(float(step)), exp(row.ripple - row.total)
    if row.doubt or row.floor == math.inf:
        row.total = _add(row.peak_height, row.other_height)
    if row.other_height == NOTHING or (
        row.other_height + row.doubt + 12 < min(row.floor, row.total) and row.floor < math.inf
    ):
        row.other = row.peak


@inline
def _note_peak(row: Row, place: int, stride: int, before: float, top: float, after: float) -> None:
    """Keep the two heaviest peaks, each judged by the parabola through three nodes."""
    curvature = max(2 * top - before - after, 1e-2)
    vertex = place + stride * (after - before) / (2 * curvature)
    height = (
        top + (after - before) ** 2 / (8 * curvature) + log(2 * math.pi * stride * stride / curvature) / 2
    )
    doubt = curvature * UNIT * abs(stride) / 8 if curvature > 8 else 0.0
    # The doubt is how much heavier than its heaviest peak the row could be.
    most = max(row.peak_height + row.doubt, height + doubt)
    if height > row.peak_height:
        row.other, row.other_height, row.peak, row.peak_height = row.peak, row.peak_height, vertex, height
    elif height > row.other_height:
        row.other, row.other_height = vertex, height
    row.doubt = most - row.peak_height


@inline
def _add(x: float, y: float) -> float:
    """Add two numbers that are given by their logs."""
    return max(x, y) + log(1 + exp(-abs(x - y)))
