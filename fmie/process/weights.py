"""Link weights as meetings use them: X_ij^power / (s_i · s_j)^balance, where s_i = Σ_j X_ij^power."""

import numpy as np
from scipy import sparse


def shaped_weights(connectivity: sparse.csr_array, power: float = 1, balance: float = 0) -> sparse.csr_array:
    """The same links, reweighted. At a balance of 0.5 a hub meets hardly more often than any other memory."""
    if power == 1 and balance == 0:
        return connectivity
    weights = sparse.csr_array(connectivity, dtype=float, copy=True)
    weights.data **= power
    strength = weights.sum(axis=1)
    share = np.where(strength > 0, strength, 1) ** -balance
    weights.data *= np.repeat(share, np.diff(weights.indptr)) * share[weights.indices]
    return weights


def at_pace(rates: sparse.csr_array, per_memory: float) -> sparse.csr_array:
    """Pair rates, scaled so that the mean memory takes part in `per_memory` meetings a time unit."""
    return rates * (per_memory * rates.shape[0] / rates.sum()) if rates.nnz else rates
