"""The field's models of lists. Each gives the log of a factor by which the cues raise each option.

All have the meetings' freedoms: the same learned links, raised to `power`; a `balance` against hubs; the same
cues on the same clock, each `fading` times as strong for every time unit of its age; and a `gain` that says
how much the network counts beside a floor of 1.
"""

import numpy as np

from fmie.fitting.lists.activation import first_meeting, walk_moves
from fmie.fitting.lists.choices import WINDOW, Choices
from fmie.fitting.lists.stage import Measure, Stage, Table, ages
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel


def added(
    measure: Measure,
    stage: Stage,
    choices: Choices,
    *,
    gain: float,
    fading: float,
    clock: float,
    **graph: float,
) -> Table:
    """Cues add up, as activation does: 1 + gain · Σ fading^(age − 1) · measure."""
    weights = gain * fading ** (ages(choices, clock) - 1)
    return np.log1p(stage.summed(choices, stage.table(measure, **graph), weights))


def multiplied(
    measure: Measure,
    stage: Stage,
    choices: Choices,
    *,
    cues: int,
    gain: float,
    fading: float,
    clock: float,
    **graph: float,
) -> Table:
    """The last few `cues` multiply, as in SAM and ACT-R: Π (1 + gain · measure)^(fading^(age − 1))."""
    weights = fading ** (ages(choices, clock) - 1) * (np.arange(WINDOW) < cues)
    return stage.summed(choices, stage.logged(measure, gain, **graph), weights)


def censored_walk(
    stage: Stage,
    choices: Choices,
    *,
    gain: float,
    fading: float,
    clock: float,
    balance: float,
    repeats: bool,
    **graph: float,
) -> Table:
    """The chance that a random walk from a cue meets the option first, of all words not yet said.

    That is the model of Abbott, Austerweil & Griffiths (2015). At each step the walk goes on with the chance
    `onward`. The floor stands for its jumps to a word by frequency.
    """
    table, weights = stage.table(first_meeting, **graph), gain * fading ** (ages(choices, clock) - 1)
    if repeats:
        sums = stage.summed(choices, table, weights)
    else:
        sums, columns = np.zeros(len(choices.word), np.float32), stage.column[choices.word]
        sources, starts = np.unique(choices.source, return_index=True)
        for source, start, stop in zip(sources, starts, [*starts[1:], len(choices.step)], strict=True):
            said, own = choices.lists[source].words, slice(start, stop)
            walk = stage.row[said], stage.column[said], choices.step[own], weights[own]
            _add_censored(table, *walk, choices.offsets[start : stop + 1], columns, sums)
    strength = np.append(walk_moves(stage.learned.links(graph["learning"], False), graph["power"])[1], 1)
    return np.log1p(sums * (strength**-balance).astype(np.float32)[stage.learned.place][choices.word])


@cached_kernel(fastmath=True)
def _add_censored(
    table: Table,
    rows: Ints,
    said: Ints,
    steps: Ints,
    weights: Floats,
    offsets: Ints,
    columns: Ints,
    sums: Table,
) -> None:
    """For one list. Gaussian elimination takes each word out of the chain as it is said."""
    first, is_said = np.zeros((steps[-1], table.shape[1]), np.float32), np.zeros(table.shape[1], np.bool_)
    since, choice = np.arange(steps[-1]), 0
    for step in range(steps[-1] + 1):
        if step == steps[choice]:
            for lag in range(min(step, weights.shape[1])):
                row = first[since[step - 1 - lag]]
                for k in range(offsets[choice], offsets[choice + 1]):
                    sums[k] += weights[choice, lag] * row[columns[k]]
            choice += 1
            if choice == len(steps):
                return
        own, new = said[step], first[step]
        if is_said[own]:
            since[step] = np.argmax(said == own)
            continue
        is_said[own], new[:] = own < len(new) - 1, table[rows[step]]
        for earlier in range(step):
            share = new[said[earlier]]
            if share:
                new[said[earlier]] = 0
                for k in range(len(new)):
                    new[k] += share * first[earlier, k]
        scale, new[own] = np.float32(1 / (1 - new[own])), 0
        for k in range(len(new)):
            new[k] *= scale
        for earlier in range(step):
            share = first[earlier, own]
            if share:
                first[earlier, own] = 0
                for k in range(len(new)):
                    first[earlier, k] += share * new[k]
