"""Survival and its gain just after a sure revival, as polynomials. Time is in units of 1/β.

Most of a network's events and reads fall there. The state is then one weight for each node, and a few
multiplications replace an exponential for each mode.
"""

import math

import numpy as np

from fmie.burrell.fixed.rules import Rule
from fmie.burrell.numerics.collocation import Modes
from fmie.burrell.numerics.vector_math import WIDTH, aligned
from fmie.support.arrays import Floats

TERMS = 6
LONGEST = 0.25
NO_CURVES: "Curves" = 1.0, np.empty((0, 2, 0, TERMS, WIDTH))

type Curves = tuple[float, Floats]
"""One over the first piece's length, which then doubles; and [piece, survival or gain, block, power]."""


def tabulate(rule: Rule, modes: Modes, gain: Floats) -> Curves:
    """Cover the time in which no node's survival falls too steeply for a polynomial."""
    end = min(LONGEST, 6 / rule.lam.max())
    pieces = math.ceil(math.log2(1 + end * max(rule.delta.max(), rule.lam.max()) / 2))
    first = end / (2**pieces - 1)
    # The ends are among the points, so that a host of short waits does not add up the error at 0.
    points = np.cos(np.linspace(0, np.pi, TERMS))
    fit, rate = np.linalg.inv(np.vander(points, increasing=True)), np.maximum(modes.rate, 0)
    table = aligned(pieces, 2, len(rate), TERMS)
    for piece in range(pieces):
        spans = first * (2**piece * (3 + points) / 2 - 1)
        amplitudes = modes.fresh[:, None] * np.exp(np.maximum(-rate[:, None] * spans[:, None, None], -600))
        table[piece] = fit @ amplitudes.sum(2), fit @ (amplitudes * gain[:, None]).sum(2)
    return 1 / first, table
