"""A graph in the form that the meeting loop reads."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fmie.process.kernel.state import Wiring
from fmie.support.arrays import Floats, Ints
from fmie.topology.topology import compact


class Links:
    """The part of the wiring that depends on the links alone, which all replicates share."""

    def __init__(
        self,
        listed: sparse.csr_array,
        shaped: sparse.csr_array,
        component: Ints | None = None,
        *,
        one_way: bool = False,
    ) -> None:
        """`listed` has the weights as they were read, and `shaped` as the meetings use them.

        They are symmetric, unless `one_way` says that they may not be. Rows are then the callers.
        """
        # The kernels load numba, which drawing and summarizing a saved result do without.
        from fmie.process.kernel.alias import alias_segments

        self.listed, self.weights = listed, shaped
        connectivity = self.connectivity = compact(listed.maximum(listed.T)) if one_way else listed
        """Symmetric: which memories are linked."""
        if component is None:
            component = connected_components(connectivity, directed=False)[1]
        if one_way:  # the loop lists the callers of each callee
            pairs = connectivity.tocoo()
            by_callee = entries(shaped, pairs.col, pairs.row), connectivity.indices, connectivity.indptr
            shaped = sparse.csr_array(by_callee, shaped.shape)
        weights = shaped.data
        even = len(weights) == 0 or weights.min() == weights.max()
        self._strength = np.diff(connectivity.indptr) * weights[:1].sum() if even else shaped.sum(axis=1)
        sizes = np.bincount(component)
        alone = np.arange(len(sizes))[np.newaxis]
        self._wiring = Wiring(
            offsets=_unsigned(connectivity.indptr),
            neighbours=_unsigned(connectivity.indices),
            callee_tables=np.empty((0, 0), np.int64),
            caller_table=np.empty(0, np.int64) if even else alias_segments(weights, connectivity.indptr),
            component=_unsigned(component),
            members=_unsigned(np.argsort(component, kind="stable")),
            member_offsets=np.append(0, np.cumsum(sizes)),
            groups=alone,
            rings=alone,
            confined=np.empty(0, bool),
        )

    def wiring(self, desirability: Floats, replicates: int) -> tuple[Wiring, Floats]:
        """For each row of `desirability`, whom meetings fall on, and Σ_ij d_j · X_ij."""
        from fmie.process.kernel.alias import alias_rows

        calls = desirability * self._strength
        wiring = self._wiring._replace(callee_tables=alias_rows(calls), confined=np.zeros(replicates, bool))
        return wiring, calls.sum(axis=1)


def entries(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    """The values at some places, as a plain array even if there are none."""
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0)


def _unsigned(indices: Ints) -> Ints:
    """Unsigned indices spare the loop numba's check for negative ones."""
    return np.require(indices, np.int32, ["C", "W"]).view(np.uint32)
