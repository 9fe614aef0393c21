"""Uses that follow need."""

import time

import numpy as np
from measure import Row, scale_free, size_label
from need_speed import usf_scenario

import fmie

WARM = 5
"""Time units before the clock starts, by which the activity is under way."""


def _closed(scenario):
    return scenario.changed({"uses.environment": "need", "record": ["need"]})


def _own_uses(model):
    events = model._live.simulation.events
    return np.count_nonzero(events["source"] == -1)


def _uses_a_second(scenario, count):
    """Those of a model under way, with its meetings. A first run of the course fills the caches."""
    for _ in range(2):
        model = fmie.MemoryNetwork(scenario)
        model.run_until(WARM)
        span, before = count / model.need.sum(), _own_uses(model)
        start = time.process_time()
        model.run_for(span)
        seconds = time.process_time() - start
    return (_own_uses(model) - before) / seconds


def _mesa_loop(scenario, count):
    """Gillespie's loop on `model.need`, from the same state. It ignores how need moves between uses."""
    model = fmie.MemoryNetwork(scenario.changed({"uses.until": WARM}))
    model.run_until(WARM)
    need, start = model.need, time.process_time()
    for _ in range(count):
        model.run_for(model.rng.exponential(1 / need.sum()))
        model.memories[model.rng.choice(len(need), p=need / need.sum())].use()
        need = model.need
    return count / (time.process_time() - start)


def closed_loop(settings):
    """uses per second where need causes them, beside a Mesa loop that reads model.need after each"""
    for size in settings.sizes or (1_000, 10_000, 100_000):
        table = {"topology": {"source": scale_free(size)}, "memory": {"prior": "uniform", "start": {"0": 0}}}
        scenario = _closed(fmie.load_scenario(table, {"meetings.per_memory": 2}))
        yield Row(size_label(size), _uses_a_second(scenario, settings.scaled(1000)), "/s")
    scenario = _closed(usf_scenario(settings))
    yield settings.beside(
        "the USF norms",
        _uses_a_second(scenario, settings.scaled(1000)),
        "/s",
        "Mesa loop",
        lambda: _mesa_loop(scenario, settings.scaled(50)),
        20,
    )
