"""A few-mode filter for each desirability λ and decay δ, by collocation. Time is in units of 1/β.

The level x = exp(−δ·age) has the generator −δ·x·g′(x) + g(1) − g(x) − λ·x·g(x) while no use occurs. It is
collocated at the Gauss–Radau points of x's stationary law and diagonalized, so passing time costs one
exponential for each mode. Modes are scaled so that their amplitudes add up to the likelihood.
"""

from itertools import batched, repeat
from typing import NamedTuple

import numpy as np

from fmie.burrell.numerics.cache import Cache
from fmie.burrell.numerics.vector_math import pack
from fmie.support.arrays import Floats

_tables: Cache[tuple[int, float, float], Floats] = Cache(40e6)  # by node, for rules that overlap
_packed: Cache[tuple, "Modes"] = Cache(120e6)
NODES_AT_ONCE = 1024


class Modes(NamedTuple):
    """The filters of many nodes (λ, δ), by block of nodes first and lane last."""

    rate: Floats
    """Of each mode, ascending."""
    fresh: Floats
    """The amplitudes just after a revival."""
    use: Floats
    """[to, from]: what a use does to the amplitudes."""


def collocate(lam: Floats, delta: Floats, order: int) -> Modes:
    """Return filters of `order` modes. No parameter of the prior enters, so tables serve every later call."""
    key = order, lam.tobytes(), delta.tobytes()
    if (modes := _packed.get(key)) is None:
        modes = _gather(lam, delta, order)
        _packed.put({key: modes}, sum(table.nbytes for table in modes))
    return modes


def _gather(lam: Floats, delta: Floats, order: int) -> Modes:
    keys = list(zip(repeat(order), lam.tolist(), delta.tolist()))
    found: list = _tables.get_all(keys)
    missing = [node for node, table in enumerate(found) if table is None]
    for nodes in map(list, batched(missing, NODES_AT_ONCE)):
        made = _diagonalize(lam[nodes], delta[nodes], order)
        for node, table in zip(nodes, made, strict=True):
            found[node] = table
        _tables.put({keys[node]: found[node] for node in nodes}, made.nbytes + 300 * len(nodes))
    table = np.array(found)
    return Modes(pack(table[:, 0]), pack(table[:, 1]), pack(table[:, 2:]))


def _diagonalize(lam: Floats, delta: Floats, order: int) -> Floats:
    # In powers of y = 1 − x, scaled as below, the generator is nearly symmetric where its rates are close.
    j = np.arange(order)
    times_y = np.tile(np.eye(order, k=-1), (len(lam), 1, 1))
    times_y[:, :, -1] = -_node_polynomial(delta, order)
    lam, delta = lam[:, None, None], delta[:, None, None]
    level = np.eye(order) - times_y
    generator = delta * (np.diag(j[1:], 1) - np.diag(j)) - np.diag(j > 0) - lam * level
    scale = np.cumprod(np.sqrt(np.where(j, np.maximum(lam / delta / np.maximum(j, 1), 1), 1)), axis=2)
    generator, level = (matrix * scale / scale.mT for matrix in (generator, level))
    values, right = np.linalg.eig(generator)
    ranks = np.argsort(-values.real, axis=1)
    values, right = np.take_along_axis(values, ranks, 1), np.take_along_axis(right, ranks[:, None], 2)
    # The rates are real. Where rounding says otherwise, the filter is merely wrong, and is found to be.
    rate: Floats = -values.real
    basis: Floats = right.real + right.imag
    left = np.linalg.inv(basis)
    used = lam * (left @ level)
    # A mode's flow is its rate times its mass. Take the small factor from the flow, which keeps its digits.
    flow, mass = used[:, :, 0], left[:, :, 0].copy()
    mass[:, 1:] = flow[:, 1:] / rate[:, 1:]
    mass[np.abs(mass) < 1e-60] = 1e-60
    rate[:, 0] = np.where(rate[:, 0] < 1e-3, flow[:, 0] / mass[:, 0], rate[:, 0])
    use = used @ basis * mass[:, None, :] / mass[:, :, None]
    return np.concatenate((rate[:, None], (basis[:, 0] * mass)[:, None], use.mT), axis=1)


def _node_polynomial(delta: Floats, order: int) -> Floats:
    """Return the lower terms of the monic polynomial in y whose roots are the Gauss–Radau points."""
    j = np.arange(order - 1, 0, -1)
    ratios = -j * (j + 1) / ((order - j) * (order - 1 + j + 1 / delta[:, None]))
    return np.pad(np.cumprod(ratios, axis=1)[:, ::-1], ((0, 0), (1, 0)))
