"""The end of a run that stops at consensus: the time at which its slowest replicate gets there."""

from dataclasses import replace

import numpy as np

from fmie.experiment.batches import Batches
from fmie.experiment.recording import Job
from fmie.process.simulation import Simulation
from fmie.process.wiring import Links


def until_consensus(job: Job) -> Job:
    """The job with its duration cut to the slowest consensus, if every replicate has one."""
    setup, count = job.setup, job.setup.scenario.replicates
    batches = Batches(setup, range(count), job.threads, job.progress, "Finding consensus")
    links, times = Links(setup.topology.connectivity, setup.topology.component), np.empty(count)

    def work(number: int, replicates: range) -> None:
        simulation = Simulation(setup, replicates, adoptions=False, links=links)
        simulation.on_progress = lambda replicate, time: batches.report(number, 0)
        simulation.advance_to_consensus(setup.duration)
        times[replicates] = simulation.state.cursors["consensus"]

    batches.run(work)
    return replace(job, setup=replace(setup, duration=float(times.max()))) if times.max() > 0 else job
