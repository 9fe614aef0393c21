"""An upper bound on a memory's need until its next use, whatever it adopts before then.

Write x = exp(−δ·a) for the level, r = E[λx] for need and L = E[λ] for desirability, all given the history.

1. r ≤ L ≤ (v + n)/b after n uses. For x ≤ 1, and given δ and the revivals λ is Gamma(v + n, b + M) with
   M ≥ 0.
2. L(t) ≤ L(s) / (1 − L(s)·(t − s)/4), if the history has no use after s and gains no revival before s.
   A known revival changes x, and not the law of λ. A silence weighs each path by exp(−∫λx), so that
   dL/dt = −Cov(λ, λx) = E[x·λ(L − λ)] ≤ L²/4, as λ(L − λ) peaks at L/2. So 1/L falls by at most 1/4 a time
   unit. An adopted last use is later than every event of the history, so s may be the time of the last one.
3. r(t) ≤ r(s) + β·(t − s)·max L, if the history gains nothing after s. For in a silence
   dr/dt = β·E[λ(1 − x)] − E[δλx] − Var(λx) ≤ β·L. This serves while no meeting can bring a revival, and then
   s may be any time, in 2 as well.

The bound is the least of those that apply, and never falls as time passes. If adoptions count as uses, only
1 applies, with all the uses of the network for n: a memory can adopt each of them at most once.
"""

import numpy as np

from fmie.process.kernel.jit import inner
from fmie.process.kernel.state import Record

MARGIN = 1.05
"""For the error of the computed values, which is 0.1% in need and 1% in desirability."""
KNOWN = [
    ("uses", "i8"),
    # The last readings of L and r, which are infinite if there is none that still holds.
    ("desirability", "f8"),
    ("desirability_at", "f8"),
    ("need", "f8"),
    ("need_at", "f8"),
]
"""The fields of a history's record from which its bound follows."""


@inner
def ceiling(v: float, b: float, uses: int) -> float:
    """Bound 1."""
    return MARGIN * (v + uses) / b


@inner
def bound(history: Record, top: float, beta: float, time: float) -> float:
    """The least of the `ceiling` and bounds 2 and 3."""
    inverse = 1 / (MARGIN * history["desirability"]) - (time - history["desirability_at"]) / 4
    highest = min(top, 1 / inverse) if inverse > 0 else top
    if history["need"] == np.inf:
        return highest
    return min(highest, MARGIN * history["need"] + beta * (time - history["need_at"]) * highest)


@inner
def forget_readings(history: Record) -> None:
    """Fall back on the ceiling."""
    history["desirability"] = history["need"] = np.inf
    history["desirability_at"] = history["need_at"] = -np.inf
