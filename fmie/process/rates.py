"""The meeting rates N = rate · d ⊗ X ⊗ (1 − I): memory i calls on memory j at rate · d_j · X_ij."""

from scipy import sparse

from fmie.support.arrays import Floats

MOST_MEETINGS = 1e15
"""Beyond this, double precision no longer tells the times of meetings apart."""


def weight_unit(connectivity: sparse.csr_array, normalize: bool) -> float:
    """The link weight that counts as 1."""
    return float(connectivity.data.mean()) if normalize and connectivity.nnz else 1.0


def meeting_rates(
    connectivity: sparse.csr_array, desirability: Floats, rate: float = 1.0, normalize: bool = True
) -> sparse.csr_array:
    """N, with callers as rows and callees as columns. A pair meets at N + Nᵀ."""
    rates = sparse.csr_array(connectivity, dtype=float, copy=True)
    rates.data *= desirability[rates.indices] * (rate / weight_unit(connectivity, normalize))
    return rates
