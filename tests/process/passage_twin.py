"""First passage on a small graph, exactly: the master equation over the stamps that memories hold."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import expm_multiply


def adopted_law(rates, uses, end, target):
    """The chance of each set of stamps, as bits, that `target` has adopted.

    `uses` are (time, memory, stamp).
    """
    links = sparse.coo_array(rates)

    def told(state, memory, stamp):
        stamps, history = state
        if stamp <= stamps[memory]:
            return state
        return (*stamps[:memory], stamp, *stamps[memory + 1 :]), history | (memory == target) << stamp - 1

    law = {((0,) * links.shape[0], 0): 1.0}
    for (time, memory, stamp), until in zip(uses, [use[0] for use in uses[1:]] + [end], strict=True):
        before, law = law, {}
        for state, chance in before.items():
            law[told(state, memory, stamp)] = law.get(told(state, memory, stamp), 0) + chance
        states, places, moves = list(law), {state: k for k, state in enumerate(law)}, [(0, 0, 0)]
        for k, state in enumerate(states):
            for i, j, rate in zip(*links.coords, links.data, strict=True):
                if (after := told(state, int(j), state[0][i])) != state:
                    if after not in places:
                        places[after] = len(states)
                        states.append(after)
                    moves += [(rate, places[after], k), (-rate, k, k)]
        rate, rows, columns = zip(*moves, strict=True)
        generator = sparse.csr_array((rate, (rows, columns)), shape=(len(states),) * 2, dtype=float)
        start = np.array([law.get(state, 0.0) for state in states])
        law = dict(zip(states, expm_multiply(generator * (until - time), start), strict=True))
    return np.bincount([history for _, history in law], list(law.values()), 2 ** uses[-1][2])


def chain(rates, time):
    """The chance of having passed at least 1, 2, ... steps of these rates, right in relative terms."""
    fastest, state, total = max(rates), np.append(1.0, np.zeros(len(rates))), 0
    moving, weight = np.append(rates, 0) / fastest, np.exp(-fastest * time)
    for jumps in range(1, 600):
        total = total + weight * state
        state, weight = state * (1 - moving) + np.roll(state * moving, 1), weight * fastest * time / jumps
    return np.cumsum(total[::-1])[::-1][1:]


def complete(size, rate, time):
    """The chance for one pair of a complete graph, where k holders tell another at k · (size − k) · rate."""
    holders = np.arange(1, size)
    return chain(holders * (size - holders) * rate, time).mean()
