"""Need by a method that shares nothing with the product: follow the last revival on a fine clock."""

from itertools import pairwise

import numpy as np
from scipy.stats import expon, gamma


def slow_posterior(uses, at, *, revivals=(), coupling=1.0, v=2.0, b=100.0, alpha=2.5, beta=0.04, ticks=40):
    """Return what `fmie.posterior` does, for v ≥ 1 and `at` under 10·alpha."""
    events = sorted([(t, False) for t in revivals if t <= at] + [(t, True) for t in uses if t <= at])
    shape = v + len(uses) + 1
    step = 1.1 / np.sqrt(shape + 3)
    lam = np.exp(np.arange(np.log(1e-6 ** (1 / v) / (b + at)), np.log(gamma.isf(1e-6, shape) / b), step))[
        :, None
    ]
    delta = np.exp(np.arange(np.log(1e-5 / (alpha + at)), np.log(gamma.isf(1e-6, shape) / alpha), step))
    prior = gamma.pdf(lam, v, scale=1 / b) * lam * expon.pdf(delta, scale=1 / alpha) * delta * step**2
    coarse, fine = (_filter(events, at, lam, delta, beta, coupling, ticks, split) for split in (1, 2))
    alive, flow = prior * (4 * fine - coarse) / 3  # the error of each is of second order in the tick
    total = alive.sum()
    return flow.sum() / total, np.log(total), (alive * lam).sum() / total, (alive * delta).sum() / total


def _filter(events, at, lam, delta, beta, coupling, ticks, split):
    weight, level = np.ones((1, len(lam), len(delta))), np.ones((1, 1, len(delta)))
    for (start, _), (end, is_use) in pairwise([(0, None), *events, (at, None)]):
        count = split * int(np.ceil(ticks * (end - start) / at)) if end > start else 0
        for _ in range(count):
            tick = (end - start) / count
            half = beta * tick / 2  # of the revivals in a tick fall at its start, and as many at its end
            weight[-1] += half * weight.sum(0)
            weight *= np.exp(lam * (level * np.expm1(-delta * tick) / delta) - beta * tick)
            weight = np.concatenate((weight, [weight.sum(0) * half / (1 - half)]))
            level = np.concatenate((level * np.exp(-delta * tick), np.ones_like(level[:1])))
        if is_use:
            weight *= lam * level
        elif is_use is not None:
            revived = coupling * weight.sum(0)
            weight *= 1 - coupling
            weight[-1] += revived
    return np.array([weight.sum(0), (weight * lam * level).sum(0)])
