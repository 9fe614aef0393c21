"""The nodes (λ, δ) of one history, each filtered as far as it is asked for. Time is in units of 1/β.

A node is known by whole numbers on a lattice in log λ and log δ. Its value depends on the history alone, and
not on when or how often it was asked for, since each read works on a copy of its chain.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fmie.burrell.adaptive import chain as chains
from fmie.burrell.adaptive.chain import CHAIN, ROWS, SCRATCH_ROWS, Chain
from fmie.burrell.adaptive.method import EVERY_COUNT, MOST_PENDING, PHASES, Method
from fmie.burrell.numerics.quantity import Quantity
from fmie.burrell.numerics.vector_math import WIDTH, ZERO, cubic, exp, inline, inner, log
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.compiling import keep_apart

UNIT = 0.8 / 2**16  # of the lattice
KNOT = math.log(2) / 4  # the spacing, in log time, of the table of survival after a sure revival
KNOTS = 64
OLDEST = 20.0  # the last revival is seldom older, and a chain's lowest state shows when it is

NODE = np.dtype(
    [
        ("row", np.int64),
        ("column", np.int64),
        ("depth", np.int64),  # the higher, the lower its chain's states reach
        ("is_wide", np.int64),  # at depth 0 it has so many states that a young memory should do with fewer
        ("log_prior", float),
        ("settled", CHAIN),  # just after the last event passed
        ("ahead", CHAIN),  # some steps into the silence after it, if `waited` is not 0
        ("seen", np.int64),
        ("uses", np.int64),
        ("is_fresh", np.int64),  # the last event was a sure revival
        ("margin", float),  # of states above μ
        ("crowd", np.int64),  # it suffices while no more uses than this fall within `window`
        ("window", float),
        ("checked", np.int64),  # uses for which that is known
        ("knots", np.int64),  # the table's place in the pool, or 0
        ("moment", np.int64),  # at which it was last read, to give:
        ("log_weight", float),  # the log prior and likelihood
        ("gain", float),
        ("usual", float),  # that of the status, when this was found:
        ("height", float),
    ]
)
type Node = Any  # one such record

STATUS = np.dtype(
    [
        ("nodes", np.int64),  # made so far
        ("taken", np.int64),  # of the pool
        ("wanted", np.int64),  # of the pool, if that is too small
        ("effort", float),  # left before the kernel must return to Python
        ("halted", np.int64),  # for want of room or effort; values are then void
        ("spare", CHAIN),  # for reading
        ("largest", np.int64),  # the size for which it and the scratch have room
        ("scratch", np.int64),
        ("moment", np.int64),  # numbers the moments read
        ("seen", np.int64),  # at this one
        ("uses", np.int64),
        ("elapsed", float),
        ("depth", np.int64),  # the least that its age calls for
        ("usual", float),  # the gain that counts for as much as the weight, in a node's height
        ("knot", float),  # its log over KNOT, if a silence may be read from the tables, else infinite
        ("end_knot", float),  # the same at the end of the horizon
    ]
)


class Events(NamedTuple):
    """One history."""

    gap: Floats
    """The time since the event before."""
    knot: Floats
    """The log of that, over KNOT."""
    is_use: Flags
    use_time: Floats


class Question(NamedTuple):
    """The prior, and what is to be read."""

    v: float
    b: float
    alpha: float
    coupling: float
    quantity: int
    horizon: float


class Work(NamedTuple):
    """A history, and the state of its nodes."""

    status: np.ndarray
    """One record of type STATUS."""
    nodes: np.ndarray
    slots: Ints
    """A hash table of one more than each node's place."""
    pool: Floats
    events: Events
    question: Question
    method: Method


@inline
def knees(question: Question) -> tuple[float, float]:
    """Return the log λ and log δ below which the lattice spreads out ever faster, to cross the flat tails."""
    return -math.log(question.b + 2e9), -math.log(question.alpha + 12)


@inline
def log_value(place: int, knee: float) -> tuple[float, float]:
    """Return log λ or log δ at a place on the lattice, and its slope."""
    spread = math.exp(min(knee - UNIT * place, 30.0))
    return UNIT * place - spread, 1 + spread


@inline
def depth_for(age: float) -> int:
    """Return the first depth to try for a wide node. Each step below 0 is for an age 16 times less."""
    return min(math.ceil(log(max(age, 1e-12) / OLDEST) / math.log(16)), 0)


@inline
def slot_of(slots: Ints, nodes: np.ndarray, row: int, column: int, depth: int) -> int:
    """Return where in the hash table this node is, or would go."""
    mixed = row * 0x2545F4914F6CDD1D + column * 0x1E3779B97F4A7C15 + depth * 0x3C6EF372FE94F82B
    slot = (mixed >> 36) & (len(slots) - 1)
    while slots[slot]:
        node = nodes[slots[slot] - 1]
        if node.row == row and node.column == column and node.depth == depth:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inner
def read_node(work: Work, row: int, column: int) -> Node:
    """Return the node with its values at the present moment, or always the same one after a halt."""
    keep_apart()
    status, depth, is_young = work.status[0], ZERO, work.status[0].depth < 0
    while not status.halted:
        slot = slot_of(work.slots, work.nodes, row, column, depth)
        if not work.slots[slot]:
            if status.nodes == len(work.nodes):
                status.halted = 1
                break
            _make(work.nodes[status.nodes], row, column, depth, work.question)
            status.nodes += 1
            work.slots[slot] = status.nodes
        node = work.nodes[work.slots[slot] - 1]
        if is_young and node.is_wide:
            depth, is_young = status.depth, False
            continue
        if node.moment != status.moment:
            _update(work, node)
        if node.gain >= 0 and not status.halted:
            if node.usual != status.usual:
                node.usual, node.height = status.usual, node.log_weight + log(1 + node.gain / status.usual)
            return node
        depth += 1
    return work.nodes[0]


@inline
def _make(node: Node, row: int, column: int, depth: int, question: Question) -> None:
    v, (low_lam, low_delta) = question.v, knees(question)
    (log_lam, stretch), (log_delta, height) = log_value(column, low_lam), log_value(row, low_delta)
    lam, delta = math.exp(log_lam), math.exp(log_delta)
    node.row, node.column, node.depth = row, column, depth
    node.log_prior = v * (log_lam + math.log(question.b)) - question.b * lam - math.lgamma(v)
    node.log_prior += (
        log_delta - question.alpha * delta + math.log(question.alpha * stretch * height * UNIT**2)
    )
    # Below these floors, neither parameter makes a difference.
    delta = max(delta, lam / MOST_PENDING, 1e-30)
    node.settled.lam, node.settled.delta = max(lam, 1e-28 * delta), delta
    node.is_wide = -math.sqrt(lam / delta) * math.expm1(-delta * OLDEST / 2) > 150


@inline
def _take(work: Work, size: int) -> int:
    """Return a place in the pool, or halt."""
    status = work.status[0]
    if status.taken + size > len(work.pool):
        status.halted, status.wanted = 1, status.taken + size
        return 0
    status.taken += size
    return status.taken - size


@inline
def _make_room(work: Work, node: Node) -> None:
    """Start the node's chain, or start it again with higher states if the uses so far call for them.

    If many more uses than expected came after the first y/δ of a stretch, a second revival there would
    explain them e^nats times better. So k is at most the uses within such a time, plus
    (nats + μ(1 − e^−y))/y.
    """
    status, chain, time, pending = work.status[0], node.settled, work.events.use_time, work.method.pending
    mu, margin, checked = chain.lam / chain.delta, node.margin, node.checked
    crowd, window = node.crowd, node.window
    while checked < status.uses or margin == 0:
        if margin == 0 or (checked >= crowd and time[checked] - time[checked - crowd] < window):
            nats = work.method.tolerances.nats + math.log1p(chain.delta) / 2
            margin, checked = 3 * margin if margin else 2.4 * math.sqrt(nats * mu) + nats, 0
            y = 3 * nats / margin
            crowd, window = int(mu + margin - (nats - mu * math.expm1(-y)) / y), y / chain.delta
        else:
            checked += 1
    if margin != node.margin:
        root, tail = math.sqrt(mu), math.sqrt(work.method.tolerances.nats) + 0.2
        fallen = -root * math.expm1(-chain.delta * OLDEST * 16.0 ** min(node.depth, 0) / 2)
        least = max(root - (tail + fallen) * 3.0 ** max(node.depth, 0), 0.0) ** 2
        first = _state_at(pending, least) - 1
        first = first if first >= EVERY_COUNT + PHASES else 0
        size = (_state_at(pending, mu + margin + PHASES) - first) // WIDTH * WIDTH + WIDTH
        if size > status.largest:
            start = _take(work, 2 * size * (ROWS + SCRATCH_ROWS))
            if status.halted:
                return
            status.spare.start, status.scratch, status.largest = start, start + 2 * size * ROWS, 2 * size
        start = _take(work, 2 * size * ROWS)
        if status.halted:
            return
        chain.first, chain.size, chain.start = first, size, start
        node.seen, node.is_fresh, node.ahead.start, node.ahead.waited = 0, 1, start + size * ROWS, 0.0
        node.knots = 0
        chains.begin(chain, work.pool, work.method)
    node.margin, node.checked, node.crowd, node.window = margin, checked, crowd, window


@inline
def _state_at(pending: Floats, k: float) -> int:
    low, high = 0, len(pending) - 4 * WIDTH
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if pending[middle] < k else (low, middle)
    return high


@inner
def _update(work: Work, node: Node) -> None:
    """Bring a node to the present moment. A negative gain says that its chain lacks low states."""
    status, chain, events, pool, method = work.status[0], node.settled, work.events, work.pool, work.method
    coupling, most_edge = work.question.coupling, math.exp(-method.tolerances.nats - 1)
    if chain.edge <= most_edge:
        _make_room(work, node)
    while node.seen < status.seen and chain.edge <= most_edge and not status.halted:
        e = node.seen
        gap, sure = events.gap[e], coupling == 1 and not events.is_use[e]
        if sure and node.is_fresh and _is_smooth(chain, gap):
            if gap > 0:
                chain.scale += gap * _mean_fall(work, node, events.knot[e])
            if status.halted:
                break
        else:
            status.effort -= chain.size * (1 + chains.wait(chain, gap, chain, pool, status.scratch, method))
            if events.is_use[e]:
                chains.use(chain, pool, status.scratch, method)
            elif sure:
                chains.renew(chain, pool, method)
            else:
                chains.revive(chain, pool, coupling)
            status.halted |= status.effort < 0
        node.seen, node.is_fresh, node.ahead.waited = e + 1, sure, 0.0
    if status.halted:
        return
    node.gain, node.usual, spare, quantity = -1.0, 0.0, status.spare, work.question.quantity
    if node.is_fresh and status.knot < math.inf and _is_smooth(chain, status.elapsed + work.question.horizon):
        before = status.elapsed * _mean_fall(work, node, status.knot)
        after = (status.elapsed + work.question.horizon) * _mean_fall(work, node, status.end_knot)
        node.log_weight = (
            node.log_prior + chain.scale + log(chain.mass) + before + status.uses * log(chain.lam)
        )
        node.gain = max(1 - exp(after - before), 0.0)
    elif chain.edge <= most_edge:
        chains.copy(node.ahead if 0 < node.ahead.waited < status.elapsed else chain, spare, pool)
        status.effort -= chain.size * chains.wait(
            spare, status.elapsed, node.ahead, pool, status.scratch, method
        )
        likelihood, gain = spare.scale + log(spare.mass), spare.need
        if quantity == Quantity.SILENCE:
            gain = _chance_of_use(work, spare, likelihood)
        elif quantity == Quantity.DESIRABILITY:
            gain = chain.lam
        elif quantity == Quantity.DECAY:
            gain = chain.delta
        node.log_weight = node.log_prior + likelihood + status.uses * log(chain.lam)
        node.gain = gain if spare.edge <= most_edge else -1.0
    node.moment = -1 if status.halted else status.moment


@inline
def _chance_of_use(work: Work, chain: Chain, likelihood: float) -> float:
    horizon, rate = work.question.horizon, 1 + chain.delta
    settled = chain.lam / rate
    expected = settled * horizon - (chain.need - settled) * math.expm1(-rate * horizon) / rate
    if expected < 1e-4:  # where the difference of two likelihoods would have no digits left
        return max(expected, 0.0)
    chain.waited = 0.0
    chains.wait(chain, horizon, chain, work.pool, work.status[0].scratch, work.method)
    return max(-math.expm1(chain.scale + log(chain.mass) - likelihood), 0.0)


@inline
def _is_smooth(chain: Chain, span: float) -> bool:
    """Whether so few uses are expected after a revival that its survival has no sharp bend."""
    return chain.lam * span < 4 + 4 * chain.delta * span


@inline
def _mean_fall(work: Work, node: Node, position: float) -> float:
    """Return the log survival per unit time after a sure revival, from a table that is filled as needed."""
    pool, cell, spare = work.pool, math.floor(position), work.status[0].spare
    if not node.knots:
        node.knots = _take(work, 3 * KNOTS)
        if not node.knots:
            return 0.0
        for slot in range(KNOTS):
            pool[node.knots + 3 * slot] = math.inf
    for knot in range(cell, cell + 2):
        place = node.knots + 3 * (knot & (KNOTS - 1))
        if pool[place] != knot:
            span = math.exp(KNOT * knot)
            chains.copy(node.settled, spare, pool)
            spare.scale = -log(spare.mass)
            chains.wait(spare, span, spare, pool, work.status[0].scratch, work.method)
            fall = (spare.scale + log(spare.mass)) / span
            pool[place], pool[place + 1], pool[place + 2] = knot, fall, -KNOT * (spare.need + fall)
    left, right = node.knots + 3 * (cell & (KNOTS - 1)), node.knots + 3 * ((cell + 1) & (KNOTS - 1))
    return cubic(position - cell, pool[left + 1], pool[left + 2], pool[right + 1], pool[right + 2])
