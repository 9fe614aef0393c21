"""The prior of the augmented Burrell model, and its default parameters (Anderson & Milson, 1989).

Desirability is λ ~ Gamma(shape v, rate b), decay is δ ~ Exponential(rate α), and unseen revivals come at
rate β. This module imports nothing heavy, so that a scenario can be checked without numba.
"""

from typing import NamedTuple

DEFAULT_V = 2.0
DEFAULT_B = 100.0
DEFAULT_ALPHA = 2.5
DEFAULT_BETA = 0.04


class Prior(NamedTuple):
    """The parameters that all memories share. Each memory's own `b` goes with its history.

    Attributes
    ----------
    v : float
        The shape of desirability's Gamma law.
    alpha : float
        The rate of decay's exponential law, so that mean decay is 1/alpha.
    beta : float
        The rate of unseen revivals.
    coupling : float
        The prior chance that a known revival is real.

    Examples
    --------
    >>> from fmie.burrell import Prior
    >>> Prior(beta=0.1)
    Prior(v=2.0, alpha=2.5, beta=0.1, coupling=1.0)
    """

    v: float = DEFAULT_V
    alpha: float = DEFAULT_ALPHA
    beta: float = DEFAULT_BETA
    coupling: float = 1.0
