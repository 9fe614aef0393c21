"""fmie on lists: how much the last few uses have raised the need of each option.

News of a use made t ago has reached a word with the first-passage chance P(t) of the min rule, and multiplies
its need by the gain g(t) of a revival t ago, from the need core. With the cues k in order of age,

    ratio = 1 + Σ_k (g_k − 1) · P_k · Π_(j<k) (1 − P_j)

Three short cuts make whole lists affordable: only the freshest news of the last WINDOW uses counts, their
arrivals are taken as independent, and P is the first-passage kernel's deterministic guide. Between whole time
units P is interpolated, and past WINDOW it stays as it is.
"""

from functools import lru_cache

import numpy as np
from scipy import sparse

from fmie.burrell import Prior, need
from fmie.fitting.lists.choices import WINDOW, Choices
from fmie.fitting.lists.stage import Stage, Table, ages
from fmie.process.passage import Network, rough_chances
from fmie.process.weights import at_pace, shaped_weights
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel

_AGES = np.union1d(np.geomspace(0.04, 100, 24), np.arange(1, WINDOW + 1))


def need_ratios(
    stage: Stage,
    choices: Choices,
    *,
    v: float,
    b: float,
    age: float,
    alpha: float,
    beta: float,
    clock: float,
    **graph: float,
) -> Table:
    """For each option, the log of need over baseline need."""
    tables, times = stage.table(reached, **graph), ages(choices, clock)
    gains = np.exp(np.interp(np.log(times), np.log(_AGES), _log_gains(Prior(v, alpha, beta), b, age)))
    return np.log(
        revived(tables, stage.row[choices.cues], times, gains, choices.offsets, stage.column[choices.word])
    )


def reached(
    links: sparse.csr_array, cues: Ints, cued: Ints, per_memory: float, power: float, balance: float
) -> Table:
    """P on [time, cue, cued], for the whole times from 1 to WINDOW."""
    network, primes = (
        Network(at_pace(shaped_weights(links, power, balance), per_memory)),
        cues[:, np.newaxis].tolist(),
    )
    return np.array([rough_chances(network, primes, cued, time + 1) for time in range(WINDOW)], np.float32)


def revival_gains(prior: Prior, b: float, age: float, after: Floats) -> Floats:
    """g at each time `after` a revival, for a memory that has lain unused for `age`."""
    keys = prior._asdict() | {"b": b}
    return need([], age + after, revivals=[age], **keys) / need([], age + after, **keys)


def use_gains(prior: Prior, b: float, age: float, after: Floats) -> Floats:
    """The same for a use of the memory itself."""
    keys = prior._asdict() | {"b": b}
    return need([age], age + after, **keys) / need([], age + after, **keys)


@lru_cache(256)
def _log_gains(prior: Prior, b: float, age: float) -> Floats:
    return np.log(revival_gains(prior, b, age, _AGES))


@cached_kernel()
def revived(tables: Table, rows: Ints, times: Floats, gains: Floats, offsets: Ints, column: Ints) -> Table:
    """Each option's ratio. `tables` has P at whole times. The next three are on [choice, lag]."""
    ratios = np.ones(len(column), np.float32)
    for choice in range(len(rows)):
        for lag in range(rows.shape[1] - 1, -1, -1):
            time, gain = min(times[choice, lag], len(tables)), np.float32(gains[choice, lag])
            whole = int(np.ceil(time)) - 1
            before, after = tables[max(whole - 1, 0), rows[choice, lag]], tables[whole, rows[choice, lag]]
            late, early = np.float32(time - whole), np.float32(whole + 1 - time if whole else 0)
            for k in range(np.uint64(offsets[choice]), np.uint64(offsets[choice + 1])):
                own = np.uint64(column[k])
                ratios[k] += (early * before[own] + late * after[own]) * (gain - ratios[k])
    return ratios
