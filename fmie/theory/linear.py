"""Rules whose mean is linear: memory i's mean moves towards memory j's at rate C[i, j].

With L = diag(C·1) − C, values follow x′ = −L·x.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse import linalg as sparse_linalg

from fmie.support.arrays import Floats, Ints
from fmie.theory.growth import leads_to
from fmie.theory.limits import TooLargeError

_MOST_DENSE = 600


def laplacian(copying: sparse.csr_array) -> sparse.csr_array:
    """L = diag(C·1) − C."""
    return (sparse.diags_array(copying.sum(axis=1)) - copying).tocsr()


class Flow:
    """Carries x along x′ = A·x over the given steps, by whichever matrix exponential costs less."""

    def __init__(self, generator: sparse.csr_array, steps: Floats, work: float) -> None:
        n = generator.shape[0]
        turns = abs(generator).sum(axis=0).max() * steps.sum()
        by_products = len(steps) * (2e4 + generator.nnz) + turns * (generator.nnz / 30 + 500)
        by_powers = len(np.unique(_rounded(steps))) * (1e3 + n**3 / 40) + len(steps) * (200 + n**2 / 100)
        if min(by_products, by_powers) > work:
            raise TooLargeError(
                "The exact mean path takes too long with this many memories, meetings and sample times. "
                "Use fewer times, a shorter span or a lower rate, or simulate it with fmie.run."
            )
        self._generator = generator
        self._powers: dict[float, Floats] | None = {} if by_powers < by_products else None

    def advance(self, x: Floats, step: float) -> Floats:
        """x after one step."""
        if step == 0:
            return x
        if self._powers is None:
            return sparse_linalg.expm_multiply(self._generator * step, x)
        key = float(_rounded(step))
        if key not in self._powers:
            self._powers[key] = linalg.expm(self._generator.toarray() * step)
        return self._powers[key] @ x


def _rounded(steps: Floats | float) -> Floats:
    """Evenly spaced times give steps that differ in their last bits."""
    fraction, exponent = np.frexp(steps)
    return np.ldexp(np.round(fraction, 11), exponent)


def resting_ages(copying: sparse.csr_array, use_rates: Floats, most: int) -> Floats:
    """The long-run mean last-use states; infinite where a value can come from memories never used."""
    finite = ~leads_to(copying, ~leads_to(copying, use_rates > 0))
    system = (laplacian(copying) + sparse.diags_array(use_rates))[finite][:, finite]
    ages = np.full(len(use_rates), np.inf)
    ages[finite] = _factor(system, most).solve(np.ones(finite.sum()))
    return ages


def winning_odds(copying: sparse.csr_array, component: Ints, most: int) -> Floats:
    """The stationary law, in each component, of the walk that traces a value back to its first holder."""
    count, circle = csgraph.connected_components(copying, connection="strong")
    links = copying.tocoo()
    closed = np.setdiff1d(np.arange(count), circle[links.row[circle[links.row] != circle[links.col]]])
    anchors = np.unique(circle, return_index=True)[1][closed]
    rest = np.setdiff1d(np.arange(len(component)), anchors)
    odds = np.ones(len(component))
    odds[rest] = _factor(laplacian(copying)[rest][:, rest].T, most).solve(copying[anchors].sum(axis=0)[rest])
    # Two circles that never copy from outside keep their own values, so none wins that component.
    decided = np.bincount(component[anchors]) == 1
    return odds / np.bincount(component, odds)[component] * decided[component]


def gap(pair_rates: sparse.csr_array, most: int) -> float:
    """The second smallest eigenvalue of the Laplacian."""
    n = pair_rates.shape[0]
    if n < 2 or csgraph.connected_components(pair_rates, return_labels=False) > 1:
        return 0.0
    matrix = laplacian(pair_rates)
    if n <= _MOST_DENSE:
        return float(linalg.eigvalsh(matrix.toarray(), subset_by_index=(1, 1))[0])
    # The gap is one over the largest eigenvalue of the pseudo-inverse, applied by grounding one memory.
    grounded = _factor(matrix[1:, 1:], most)

    def solve(x: Floats) -> Floats:
        y = np.r_[0, grounded.solve((x - x.mean())[1:])]
        return y - y.mean()

    inverse = sparse_linalg.LinearOperator((n, n), solve, dtype=np.float64)
    start = np.random.default_rng(0).standard_normal(n)
    return float(1 / sparse_linalg.eigsh(inverse, 1, v0=start, tol=1e-10, return_eigenvectors=False)[0])


def _factor(matrix: sparse.sparray, most: int) -> sparse_linalg.SuperLU:
    if matrix.shape[0] > most:
        raise TooLargeError(
            f"This exact result is limited to {most:,} memories. "
            "Use a smaller graph, or simulate it with fmie.run."
        )
    # These matrices are diagonally dominant with a symmetric pattern, so they need no pivoting.
    return sparse_linalg.splu(
        matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
