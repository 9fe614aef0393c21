"""Mean last-use states through a scenario's uses, under a rule whose mean is linear.

States grow with time and fall to 0 at a use, so under steady uses at rates u the mean follows
x′ = 1 − (L + diag(u))·x. A last, constant coordinate makes that a plain matrix exponential. It is n,
with a column of 1/n, since the cost of the exponential grows with the largest column sum.
"""

import numpy as np
from scipy import sparse, special

from fmie.support.arrays import Floats
from fmie.theory.linear import Flow, laplacian
from fmie.theory.system import Schedule


def mean_ages(copying: sparse.csr_array, schedule: Schedule, times: Floats, work: float) -> Floats:
    """The mean state [time, memory], where memory i takes memory j's value at rate copying[i, j]."""
    rates, (memory, time) = schedule.use_rates(), schedule.given
    until = schedule.scenario.uses.until
    until = np.inf if until is None else until
    stops = np.unique(np.r_[times, time, until])
    stops = stops[(stops >= 0) & (stops <= times[-1])]
    steps, steady = np.diff(stops, prepend=0), stops <= until
    flows = {
        with_uses: Flow(_generator(copying, rates * with_uses), steps[steady == with_uses], work)
        for with_uses in set(steady.tolist())
    }
    state = np.append(_at_the_start(schedule, rates, until), len(rates))
    path = np.empty((len(times), len(rates)))
    for stop, step, with_uses in zip(stops, steps, steady.tolist(), strict=True):
        state = flows[with_uses].advance(state, step)
        state[memory[_equal_to(time, stop)]] = 0
        path[_equal_to(times, stop)] = state[:-1]
    return path


def _at_the_start(schedule: Schedule, rates: Floats, until: float) -> Floats:
    """With no meetings yet, a state is the time back to a given use, a drawn one or creation."""
    memory, time = schedule.given
    oldest = np.full(len(rates), schedule.scenario.memory.age)
    np.minimum.at(oldest, memory[time < 0], -time[time < 0])
    exposed = np.maximum(oldest + min(until, 0), 0) * (schedule.scenario.memory.start is None)
    return oldest - exposed + exposed * special.exprel(-rates * exposed)


def _generator(copying: sparse.csr_array, rates: Floats) -> sparse.csr_array:
    loss = laplacian(copying) + sparse.diags_array(rates)
    return sparse.block_array(
        [[-loss, np.full((len(rates), 1), 1 / len(rates))], [None, np.zeros((1, 1))]], format="csr"
    )


def _equal_to(ascending: Floats, value: float) -> slice:
    return slice(ascending.searchsorted(value), ascending.searchsorted(value, "right"))
