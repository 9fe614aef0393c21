"""Score a run: how well each condition's need, as it stands, predicts the next window's uses."""

from functools import partial

import xarray as xr
from scipy import sparse

from fmie.burrell import Histories
from fmie.prediction.predictor import Cells, need_predictor
from fmie.prediction.scores import Scores, Tally, score_dataset
from fmie.prediction.watching import part_of, watched
from fmie.prediction.windows import Windows, check_cells, chunks
from fmie.process.histories import adoptions_matter, histories_of
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.results.conditions import CONDITIONS
from fmie.support.progress import Progress, no_progress
from fmie.support.threads import ordered_map

MOST_CELLS = 10**10
_BATCH_SIZE = 2_000_000
"""The cells, and the most adoptions, in a batch of replicates."""


def score_run(setup: Setup, threads: int = 1, progress: Progress = no_progress) -> xr.Dataset:
    """The score variables of a result, pooled over replicates. With no use to predict, there are none."""
    windows, scenario = Windows.of(setup), setup.scenario
    if windows.count < 2:
        return xr.Dataset()
    check_cells(len(setup.b) * scenario.replicates, windows, MOST_CELLS)
    pooled: dict[str, Scores] = {}
    for batch in _batches(setup, windows):
        conditions = _simulate(setup, batch)
        used = windows.used(conditions["baseline"])
        if setup.shares_uses and not used[:, 1:].nnz:
            return xr.Dataset()
        if setup.shares_uses and pooled:
            del conditions["baseline"]
        parts = chunks(len(setup.b), windows.count * len(batch))
        for step, (name, histories) in enumerate(conditions.items()):
            tallies = ordered_map(partial(_tally, setup, windows, histories, used), parts, threads)
            share = len(batch) / scenario.replicates / len(conditions)
            done = part_of(
                partial(progress, "Scoring"), batch.start / scenario.replicates + step * share, share
            )
            scores = Scores.of(watched(tallies, len(parts), done), scenario.scoring.top).pooled(len(batch))
            pooled[name] = pooled[name] + scores if name in pooled else scores
    if not pooled["baseline"].uses.any():
        return xr.Dataset()
    if setup.shares_uses:  # Replicates repeat the same outcomes, and must not pass for more evidence.
        pooled["network"] /= scenario.replicates
    return score_dataset(pooled, "condition", "baseline", windows.width, scenario.scoring.top)


def _batches(setup: Setup, windows: Windows) -> list[range]:
    """Small replicates run together. The first runs alone, since its baseline may serve for all."""
    memories, total = len(setup.b), setup.scenario.replicates
    uses = len(setup.given.time) + setup.use_rate * (setup.age + setup.duration)
    size = max(1, int(_BATCH_SIZE / (memories * max(windows.count, uses))))
    return [range(1), *(range(start, min(start + size, total)) for start in range(1, total, size))]


def _simulate(setup: Setup, batch: range) -> dict[str, Histories]:
    simulation = Simulation(setup, batch, adoptions=adoptions_matter(setup))
    simulation.advance(setup.duration)
    return {name: histories_of(simulation, name == "network") for name in CONDITIONS}


def _tally(
    setup: Setup, windows: Windows, histories: Histories, used: sparse.csr_array, memories: range
) -> Tally:
    """Score some memories. The replicates of a batch lie side by side, as if they were further windows."""
    replicates = len(histories.b) // len(setup.b)
    rows = range(memories.start * replicates, memories.stop * replicates)
    log_hazard = need_predictor(histories, setup.prior, windows)(Cells.grid(rows, range(1, windows.count)))
    outcome, shape = used[rows.start : rows.stop, 1:].toarray(), (len(memories), -1)
    return Tally.of(log_hazard.reshape(shape), outcome.reshape(shape), memories, setup.scenario.scoring.top)
