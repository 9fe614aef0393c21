"""A run that stops at consensus: its frames span the time that the slowest replicate takes.

That time is known only when all have finished, so no frame can be sampled before. Each batch therefore keeps
a journal of the few meetings that changed anything, and the recorders are fed from that. A journal that fills
up ends there, and the rest of its meetings are drawn again from the seed, so memory stays bounded.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fmie.experiment.batches import Batches
from fmie.experiment.recording import Job
from fmie.process.kernel.journal import Journal
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation

JOURNAL_BYTES = 2**28
"""For all replicates together."""


def until_consensus(job: Job) -> Job:
    """Run every replicate to consensus, and return the job of recording that, up to the slowest."""
    setup, count = job.setup, job.setup.scenario.replicates
    batches = Batches(job, range(count), "Finding consensus")
    links, times = setup.links(), np.empty(count)
    journals: dict[range, Journal] = {}

    def work(number: int, replicates: range) -> None:
        room = JOURNAL_BYTES // count * len(replicates)
        simulation = Simulation(setup, replicates, adoptions=False, links=links, journal_bytes=room)
        simulation.on_progress = lambda replicate, time: batches.report(number, 0)
        simulation.advance_to_consensus(setup.duration)
        times[replicates], journals[replicates] = simulation.state.cursors["consensus"], simulation.journal()

    def replayed(setup: Setup, replicates: range, **options: Any) -> Simulation:
        return Simulation(setup, replicates, replay=journals.pop(replicates), **options)

    batches.run(work)
    if times.max() > 0:  # and not NaN
        setup = replace(setup, duration=float(times.max()))
    return replace(job, setup=setup, start=replayed, batch_size=batches.size)
