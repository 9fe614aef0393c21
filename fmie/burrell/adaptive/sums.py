"""The posterior sums over an adaptive grid, and the checks on them."""

import math
from typing import NamedTuple

import numpy as np

from fmie.burrell.adaptive.pending_modes import NOTHING
from fmie.burrell.numerics.vector_math import exp, kernel
from fmie.support.arrays import Floats, Ints

UNKNOWN = 0.2  # nats of doubt beyond which an estimate counts for nothing
ABSENT, BELOW = -1, -2  # a neighbour that is not in the grid, and one below where any grid ends
PROBE = 0.9 * math.pi  # radians for each row: near the fastest ripple that rows can show, in any phase
EDGE, RIPPLE = 4, 5  # where `add_up` puts its checks


class Layout(NamedTuple):
    """The nodes of a trapezoid rule."""

    lam: Floats
    delta: Floats
    log_weight: Floats
    around: Ints
    """Each node's neighbours: their positions, or else ABSENT or BELOW."""
    row: Ints
    """Numbers the values of δ, so that neighbours differ by 1."""
    sharpness: Floats
    """The most curvature, from row to row, of any of the bumps that the posterior is a mixture of."""
    peaks: Ints
    """Nodes that are never left unknown, since no known node may lead to them."""


def add_up(values: Floats, layout: Layout) -> Floats:
    """Return for each query: need, log-likelihood, mean λ and δ, the share on the edge, and the ripple.

    The trapezoid rule errs by the posterior's Fourier transform at 2π a row. The ripple bounds that by the
    transform at PROBE, times the least by which the sharpest possible bump's transform falls in between.
    """
    edge, angle = (layout.around == ABSENT).any(1).astype(float), PROBE * layout.row
    return _add_up(values, *layout[:3], edge, np.cos(angle), np.sin(angle), layout.sharpness)


@kernel
def _add_up(
    values: Floats,
    lam: Floats,
    delta: Floats,
    log_weight: Floats,
    edge: Floats,
    cosine: Floats,
    sine: Floats,
    sharpness: Floats,
) -> Floats:
    out, weight = np.empty((6, values.shape[1])), np.empty(len(lam))
    for query in range(values.shape[1]):
        need = values[1, query]
        peak, mass, flow = weigh(values, query, log_weight, weight)
        mean_lam = mean_delta = outer = sharp = real = imaginary = flow_real = flow_imaginary = 0.0
        for node in range(len(lam)):
            share, flow_share = weight[node] * (1 / mass), weight[node] * need[node] * (1 / flow)
            mean_lam, mean_delta = mean_lam + share * lam[node], mean_delta + share * delta[node]
            outer += (share + flow_share) / 2 * edge[node]
            sharp += (share + flow_share) / 2 * sharpness[node]
            real, imaginary = real + share * cosine[node], imaginary + share * sine[node]
            flow_real += flow_share * cosine[node]
            flow_imaginary += flow_share * sine[node]
        ripple = 2 * math.sqrt(max(real**2 + imaginary**2, flow_real**2 + flow_imaginary**2))
        out[0, query], out[1, query] = flow / mass, peak + math.log(mass)
        out[2, query], out[3, query] = mean_lam, mean_delta
        out[EDGE, query] = outer if peak > NOTHING / 2 else 1.0
        out[RIPPLE, query] = ripple * exp((PROBE**2 - 4 * math.pi**2) / (2 * sharp))
    return out


@kernel
def weigh(values: Floats, query: int, log_weight: Floats, weight: Floats) -> tuple[float, float, float]:
    """Put each node's posterior weight in `weight`. Return the log of their unit, their sum, and the flow."""
    peak, mass, flow = NOTHING, 0.0, 0.0
    for node in range(len(weight)):
        weight[node] = (
            values[0, query, node] + log_weight[node] if values[2, query, node] <= UNKNOWN else NOTHING
        )
    for node in range(len(weight)):
        peak = weight[node] if weight[node] > peak else peak
    for node in range(len(weight)):
        weight[node] = exp(weight[node] - peak)
        mass, flow = mass + weight[node], flow + weight[node] * values[1, query, node]
    return peak, mass, flow
