"""Link weights as meetings use them: X_ij^power / (s_i · s_j)^balance, where s_i = Σ_j X_ij^power."""

import numpy as np
from scipy import sparse

from fmie.support.errors import InputError


def shaped_weights(
    connectivity: sparse.csr_array,
    power: float = 1,
    balance: float = 0,
    start: sparse.csr_array | None = None,
) -> sparse.csr_array:
    """The same links, reweighted. At a balance of 0.5 a hub meets hardly more often than any other memory.

    s is taken on `start`, if given, so that cutting one link leaves the rates of the others as they were.
    A memory that has no links there counts as having one of the mean weight.
    """
    if power == 1 and balance == 0:
        return connectivity
    with np.errstate(all="ignore"):
        weights = _raised(connectivity, power)
        first = weights if start is None or start is connectivity else _raised(start, power)
        strength = first.sum(axis=1)
        share = np.where(strength > 0, strength, first.data.mean() if first.nnz else 1) ** -balance
        weights.data *= np.repeat(share, np.diff(weights.indptr)) * share[weights.indices]
    if not ((weights.data > 0).all() and np.isfinite(weights.data.sum())):
        raise InputError(f"meetings.power: at {power:g} the weights no longer fit in a number. Lower it.")
    return weights


def at_pace(rates: sparse.csr_array, per_memory: float) -> sparse.csr_array:
    """Pair rates, scaled so that the mean memory takes part in `per_memory` meetings a time unit."""
    return rates * (per_memory * rates.shape[0] / rates.sum()) if rates.nnz else rates


def _raised(connectivity: sparse.csr_array, power: float) -> sparse.csr_array:
    return sparse.csr_array(
        (connectivity.data**power, connectivity.indices, connectivity.indptr), connectivity.shape, float
    )
