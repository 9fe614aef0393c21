"""What a second core gives, and what a sweep adds to its runs."""

import tempfile
import time

from measure import Row, scale_free, size_label

import fmie


def two_cores(settings):
    """wall time on two cores, beside one"""
    priming = fmie.load_scenario("priming")
    fmie.run(priming, jobs=1)
    many = priming.changed({"replicates": settings.scaled(10_000)})
    yield _gain(settings, f"priming, {many.replicates:,} replicates", many)

    busy = {"topology": {"source": scale_free(1000)}, "uses": {"environment": "burrell"}}
    many = fmie.load_scenario(busy, {"replicates": 2 * settings.scaled(30)})
    yield _gain(settings, f"{size_label(1000)}, {many.replicates} replicates", many)

    for n in settings.sizes or (100_000,):
        large = fmie.load_scenario(busy, {"topology.source": scale_free(n), "record": ["need"]})
        yield _gain(settings, f"need of one run, {size_label(n)}", large)


def _gain(settings, what, scenario):
    one, two = (
        settings.best(lambda jobs=jobs: fmie.run(scenario, jobs=jobs), time.perf_counter)[0]
        for jobs in (1, 2)
    )
    return Row(what, two, "s", "one core", one, 1.7)


def sweep_overhead(settings):
    """time per point of a saved sweep over seeds, beside the same runs in a plain loop"""
    for replicates, points in ((1, 300), (200, 30)):
        # With the graph loaded, so that the loop is not charged for reading it each time.
        changes = {"replicates": replicates, "topology.source": fmie.load_topology("cat-dog")}
        yield _overhead(settings, fmie.load_scenario("priming", changes), points)


def _overhead(settings, scenario, points):
    seeds = range(settings.scaled(points))
    fmie.sweep(scenario, {"seed": [0]}, jobs=1)

    def sweep():
        with tempfile.TemporaryDirectory() as folder:
            fmie.sweep(scenario, {"seed": seeds}, out=folder, jobs=1)

    def loop():
        for seed in seeds:
            fmie.run(scenario.changed({"seed": seed}), jobs=1)

    ours, theirs = (settings.best(work)[0] / len(seeds) for work in (sweep, loop))
    return Row(f"priming, replicates = {scenario.replicates}", ours, "s", "fmie.run in a loop", theirs)
