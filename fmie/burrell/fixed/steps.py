"""The steps of the filter on a fixed rule. A state is [block, mode, lane], on one scale for all nodes."""

import math

from fmie.burrell.fixed.revived import TERMS, Curves
from fmie.burrell.numerics.vector_math import (
    LN2,
    inline,
    load,
    log,
    rough_exp,
    rough_exp2,
    store,
    total,
    zeros,
)
from fmie.support.arrays import Floats

CELL = math.log(2) / 2  # the spacing, in log elapsed time, of the knots between which values are interpolated

type Tables = tuple[
    Floats, Floats, Floats, tuple[float, float]
]  # plain tuples, which numba takes faster than named ones


@inline
def begin(state: Floats, fresh: Floats, rule: Tables, v: float, b: float) -> float:
    """Put the prior in `state`, and return the weight of λ = 0."""
    lam, _, log_weight, (dormant, most) = rule
    constant = v * log(b)
    for block in range(len(state)):
        weight = rough_exp(load(log_weight, (block,)) + constant - b * load(lam, (block,)))
        for k in range(state.shape[1]):
            store(state, (block, k), weight * load(fresh, (block, k)))
    return dormant * rough_exp(v * log(b / most)) if dormant else 0.0


@inline
def pass_uses(state: Floats, rate: Floats, use: Floats, spans: Floats, shrink: float, later: Floats) -> float:
    """Pass several uses in a row, block by block, so that each block's matrix is fetched once."""
    alive, order = zeros(), state.shape[1]
    for block in range(len(state)):
        for i in range(len(spans)):
            factor, span = shrink if i == 0 else 1.0, spans[i]
            for k in range(order):
                store(
                    later,
                    (k,),
                    factor * load(state, (block, k)) * rough_exp2(-span * (1 / LN2) * load(rate, (block, k))),
                )
            for k in range(0, order, 2):  # two sums at once keep the multipliers busy
                other, first, second = min(k + 1, order - 1), zeros(), zeros()
                for source in range(order):
                    first += load(use, (block, k, source)) * load(later, (source,))
                    second += load(use, (block, other, source)) * load(later, (source,))
                store(state, (block, k), first)
                store(state, (block, other), second)
        for k in range(order):
            alive += load(state, (block, k))
    return total(alive)


@inline
def pass_to_revival(
    state: Floats, weight: Floats, rate: Floats, fresh: Floats, span: float, shrink: float, coupling: float
) -> float:
    """Pass a wait and a known revival. Return the state's new sum."""
    alive, stays = zeros(), (1 - coupling) * shrink
    for block in range(len(state)):
        node = zeros()
        for k in range(state.shape[1]):
            amplitude = load(state, (block, k)) * rough_exp2(-span * (1 / LN2) * load(rate, (block, k)))
            store(state, (block, k), amplitude)
            node += amplitude
        alive += node
        node *= coupling * shrink
        store(weight, (block,), node)
        for k in range(state.shape[1]):
            store(state, (block, k), node * load(fresh, (block, k)) + stays * load(state, (block, k)))
    return total(alive) * shrink


@inline
def add_modes(state: Floats, rate: Floats, gain: Floats, span: float) -> tuple[float, float]:
    """Return the mass and the gain after a silence of `span`."""
    mass, gained = zeros(), zeros()
    for block in range(len(state)):
        for k in range(state.shape[1]):
            amplitude = load(state, (block, k)) * rough_exp2(-span * (1 / LN2) * load(rate, (block, k)))
            mass += amplitude
            gained += amplitude * load(gain, (block, k))
    return total(mass), total(gained)


@inline
def knot_at(
    state: Floats, rate: Floats, gain: Floats, dormant: float, dormant_gain: float, span: float
) -> tuple[float, ...]:
    """Return the log mean gain and the log mass, each with its slope across a cell."""
    mass, gained, mass_loss, gained_loss = zeros(), zeros(), zeros(), zeros()
    for block in range(len(state)):
        for k in range(state.shape[1]):
            speed = load(rate, (block, k))
            amplitude = load(state, (block, k)) * rough_exp2(-span * (1 / LN2) * speed)
            part = amplitude * load(gain, (block, k))
            mass, mass_loss = mass + amplitude, mass_loss + amplitude * speed
            gained, gained_loss = gained + part, gained_loss + part * speed
    alive, flow = total(mass) + dormant, total(gained) + dormant * dormant_gain
    falling = -CELL * span * total(mass_loss) / alive
    return log(flow / alive), -CELL * span * total(gained_loss) / flow - falling, log(alive), falling


@inline
def piece_at(curves: Curves, span: float) -> tuple[int, float]:
    """Return the piece that holds `span`, which may be past the last, and the place in it from −1 to 1."""
    piece, place = 0, 1 + span * curves[0]
    while place >= 2 and piece < len(curves[1]):
        piece, place = piece + 1, place / 2
    return piece, 2 * place - 3


@inline
def _polynomial(table: Floats, piece: int, field: int, block: int, x: float) -> float:
    value = load(table, (piece, field, block, TERMS - 1))
    for power in range(TERMS - 2, -1, -1):
        value = value * x + load(table, (piece, field, block, power))
    return value


@inline
def revive_again(weight: Floats, table: Floats, piece: int, x: float, shrink: float) -> float:
    """Pass from one sure revival to the next. Return the new sum of the weights."""
    alive = zeros()
    for block in range(len(weight)):
        node = shrink * load(weight, (block,)) * _polynomial(table, piece, 0, block, x)
        store(weight, (block,), node)
        alive += node
    return total(alive)


@inline
def add_curves(weight: Floats, table: Floats, piece: int, x: float) -> tuple[float, float]:
    """Return the mass and the flow of uses, some time after a sure revival."""
    mass, flow = zeros(), zeros()
    for block in range(len(weight)):
        mass += load(weight, (block,)) * _polynomial(table, piece, 0, block, x)
        flow += load(weight, (block,)) * _polynomial(table, piece, 1, block, x)
    return total(mass), total(flow)


@inline
def spread_over_modes(weight: Floats, fresh: Floats, state: Floats) -> None:
    """Turn the weights at a sure revival into a state."""
    for block in range(len(state)):
        for k in range(state.shape[1]):
            store(state, (block, k), load(weight, (block,)) * load(fresh, (block, k)))
