"""The tables and tolerances of the adaptive method, which depend on no history and no prior.

The lattice. The weights of k pending uses are a mixture of Poisson laws, so they are smooth on the scale √k.
Every small k is a state; above those, states lie about `spacing`·√k apart, and a sum over k is the trapezoid
rule in the states' numbers.

The poles. exp(−x) ≈ Re Σ residue / (pole + x), by Padé's approximants for small x, and by a nearly best
rational function (from the Carathéodory–Fejér method) for any x ≥ 0.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from fmie.support.arrays import Floats

PHASES = 8  # uses after which the states, which move down by one at each, are put back on the lattice
EVERY_COUNT = 16  # states at the start of the lattice that are exactly the whole numbers
STENCIL = 6  # states between which a value is interpolated
MOST_PENDING = 1e9
MOST_POLES = 5

STATE = np.dtype([("log_weight", float), ("first", np.int64), ("stencil", float, STENCIL)])
"""A state's trapezoid weight over k!, and how to interpolate at k + PHASES from the states at `first` on."""
POLE = np.dtype([("reach", float), ("pole", complex), ("residue", complex)])
"""Poles with the same `reach` form one approximant, which serves for x up to that."""

_WITHIN_2E_6 = (
    (2.4006029389319967 + 1.1931293084021029j, 1.1580601102518986 + 8.573822438095617j),
    (1.1585525717180862 + 3.6147726008197267j, -1.3259564627672018 - 2.9029113072674404j),
    (-1.7819882759221513 + 6.196512467347284j, 0.1671147310841621 + 0.21283816529425603j),
)
_WITHIN_3E_10 = (
    (4.027732483731141 + 1.193856067333943j, 9.636764258286183 + 42.10919602456941j),
    (3.283752900100038 + 3.594386774813735j, -14.234329493619091 - 17.639067725450534j),
    (1.7154060337885453 + 6.038934929045367j, 5.131168890461257 + 2.432771073684714j),
    (-0.8944046821709826 + 8.582756902508674j, -0.5451740095960734 - 0.028422936474347793j),
    (-5.161191251646408 + 11.375156254840705j, 0.01156991123500345 - 0.0013717089303746377j),
)


class Tolerances(NamedTuple):
    """How closely the adaptive method works."""

    spacing: float
    """Of the lattice's states, over √k."""
    bend: float
    """The number of the state around which the lattice starts to widen."""
    nats: float
    """A chain leaves out the states that are this far below its total."""
    loss: float
    """The most nats that one step through a silence may lose."""
    share: float
    """A grid goes on until its nodes have less than this share of the posterior."""
    ripple: float
    """The estimated error that is allowed for a row's step, and for that between rows."""
    row_step: float
    """The widest step in log δ."""
    reuse: int
    """For how many later queries a grid may serve, while the posterior stays put."""


class Method(NamedTuple):
    """All that the kernels need besides the history."""

    tolerances: Tolerances
    pending: Floats
    """The k of each state."""
    states: np.ndarray
    poles: np.ndarray


@cache
def method_for(rough: bool) -> Method:
    """Return the method for full or for rough precision."""
    if rough:
        tolerances = Tolerances(
            spacing=1.1, bend=22, nats=7, loss=5, share=1e-2, ripple=0.05, row_step=0.8, reuse=128
        )
        approximants = {1.2: _pade(2), 8.0: _pade(4), math.inf: _WITHIN_2E_6}
    else:
        tolerances = Tolerances(
            spacing=0.5, bend=40, nats=15, loss=6, share=4e-5, ripple=1e-4, row_step=0.4, reuse=0
        )
        approximants = {0.08: _pade(2), 2.5: _pade(4), 8.0: _pade(6), math.inf: _WITHIN_3E_10}
    poles = np.array([(reach, *term) for reach, terms in approximants.items() for term in terms], POLE)
    return Method(tolerances, *_lattice(tolerances.spacing, tolerances.bend), poles)


def _pade(degree: int) -> tuple[tuple[complex, complex], ...]:
    """Return one of each conjugate pair of poles, for a numerator that is one degree lower."""
    above, below = (
        np.polynomial.Polynomial(
            [sign**j * math.comb(n, j) / math.perm(2 * degree - 1, j) for j in range(n + 1)]
        )
        for sign, n in ((-1, degree - 1), (1, degree))
    )
    roots = [root for root in below.roots().astype(complex).tolist() if root.imag < 0]
    return tuple((-root, complex(2 * above(root) / below.deriv()(root))) for root in roots)


def _lattice(spacing: float, bend: float) -> tuple[Floats, np.ndarray]:
    number = np.arange(2.1 * math.sqrt(MOST_PENDING) / spacing)
    beyond = np.where(number < EVERY_COUNT, 0, 2 * np.logaddexp(0, (number - bend) / 2))
    pending = number + (spacing * beyond / 2) ** 2
    states = np.zeros(len(number), STATE)
    width = 1 + spacing**2 / 2 * beyond / (1 + np.exp((bend - number) / 2))
    states["log_weight"] = np.log(width) - np.vectorize(math.lgamma)(pending + 1)
    states["first"] = pending.searchsorted(pending + PHASES, "right") - STENCIL // 2
    offsets = [pending.take(states["first"] + i, mode="wrap") - pending - PHASES for i in range(STENCIL)]
    for i, own in enumerate(offsets):
        states["stencil"][:, i] = math.prod(other / (other - own) for other in offsets if other is not own)
    return pending, states
