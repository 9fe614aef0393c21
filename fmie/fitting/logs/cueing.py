"""The context factor as a predictor: the uses of the last window cue their associates in this one."""

import numpy as np
from scipy import optimize, sparse

from fmie.fitting.logs.link import linked_loss
from fmie.fitting.logs.study import Readings, Study
from fmie.prediction.windows import CHUNK_CELLS
from fmie.retrieval.context import CueStrengths
from fmie.topology import Topology


def read_context(study: Study, topology: Topology) -> Readings:
    """The log context factor of each cell. A memory is no cue to itself, since its history covers that."""
    strengths = CueStrengths(topology.connectivity)
    cues = sparse.csr_array(study.used.T)
    share = study.earlier_counts / study.earlier_counts.sum()
    window, memory = study.sample.cells.window, study.sample.cells.memory
    order = np.argsort(window, kind="stable")
    ordered = window[order]
    earlier, later = np.empty(len(window)), np.empty((study.memories, len(study.later)), np.float32)
    step = max(1, 4 * CHUNK_CELLS // study.memories)
    for part in (range(1, study.split), study.later):
        for start in part[::step]:
            stop = min(start + step, part.stop)
            logs = strengths.log_factors(cues[start - 1 : stop - 1])
            # A product over many cues drifts far from 1, so it is centred on the typical use.
            logs -= (logs @ share)[:, None]
            if part is study.later:
                later[:, start - study.split : stop - study.split] = logs.T
            else:
                cells = order[slice(*np.searchsorted(ordered, [start, stop]))]
                earlier[cells] = logs[window[cells] - start, memory[cells]]
    return Readings(earlier, later)


def with_context(study: Study, model: Readings, context: Readings) -> tuple[Readings, float]:
    """Multiply a model's hazard by the context factor, raised to a fitted power, which is also returned.

    The power is 1 in Anderson & Milson's Equation 5, which takes the cues to be independent.
    """
    # The search is over the spread of the added term, which is of one size whatever the number of cues.
    spread = np.sqrt(np.average(context.earlier**2, weights=study.sample.weight)) or 1.0
    best = optimize.minimize_scalar(
        lambda x: linked_loss(model.earlier + x**2 / spread * context.earlier, study.sample),
        bounds=(0, 2),
        options={"xatol": 0.02},
    )
    power = float(best.x**2 / spread)
    return Readings(model.earlier + power * context.earlier, model.later + power * context.later), power
