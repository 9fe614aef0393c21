"""Tables of priming trials. Set FMIE_SPREADPY to a Python that has SpreadPy, for that peer."""

import os
import subprocess
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import NotRun, Row, scale_free
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import fmie

PEER_PRIMES = 100


def whole_experiment(settings):
    """The Semantic Priming Project with controls at two delays, in time a prime."""
    table = settings.usf.parents[1] / "human" / "spp-priming.csv"
    if not (settings.usf.is_file() and table.is_file()):
        raise NotRun(f"{settings.usf} or {table} is absent")
    graph = fmie.load_topology(settings.usf)
    work = partial(_probe, table, graph, after=[1, 2], control="unrelated_prime")
    found = work().dropna(subset="ratio")
    primes = np.array([graph.index(name) for name in sorted({*found.prime, *found.unrelated_prime})])
    what, ours = f"{len(primes):,} primes, 2 delays", settings.best(work)[0] / len(primes)
    yield settings.beside(what, ours, "s", "scipy dijkstra", partial(_dijkstra, settings, graph, primes), 3)
    for steps in (4, 10):
        peer = partial(_spreadpy, graph, primes[:: len(primes) // 10], steps)
        yield settings.beside(what, ours, "s", f"SpreadPy, {steps} steps", peer, 100)


def large_tables(settings):
    """Random pairs at one delay: many targets for each prime, and a large graph."""
    for size, primes, trials in ((5000, 1000, 10_000), (5000, 1000, 100_000), (100_000, 1000, 100_000)):
        graph, random = scale_free(size), np.random.default_rng(0)
        chosen = random.choice(size, settings.scaled(primes), replace=False)
        count = settings.scaled(trials)
        table = pd.DataFrame(
            {"prime": random.choice(chosen, count), "target": random.integers(size, size=count)}
        )
        _probe(table[:20], graph)
        tracemalloc.start()
        seconds, _ = settings.best(partial(_probe, table, graph))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        what = f"{count:,} trials on {size:,} memories"
        peer = partial(_dijkstra, settings, graph, chosen[:20], len(chosen))
        yield settings.beside(what, seconds, "s", "scipy dijkstra", peer, None)
        yield Row("  memory reserved at the peak", peak, "B")


def _probe(table, graph, **options):
    return fmie.probe(table, {"topology": {"source": graph}}, jobs=1, **options)


def _dijkstra(settings, graph, primes, times=1):
    """One search of the whole graph on exponential lengths, which would be one sample of one prime."""
    lengths, some = graph.connectivity.copy(), primes[:PEER_PRIMES]
    lengths.data = np.random.default_rng(0).exponential(1 / lengths.data)
    return settings.best(lambda: dijkstra(lengths, indices=some))[0] / len(some) * times


def _spreadpy(graph, primes, steps):
    if not (python := os.environ.get("FMIE_SPREADPY")):
        raise NotRun("set FMIE_SPREADPY")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder) / "links.npy", Path(folder) / "primes.npy"
        np.save(files[0], np.column_stack(sparse.triu(graph.connectivity).nonzero()))
        np.save(files[1], primes)
        command = [python, "-I", Path(__file__).with_name("spreadpy_peer.py"), *files, str(steps)]
        try:
            return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        except (OSError, subprocess.CalledProcessError) as error:
            raise NotRun(f"{python} could not run it") from error
