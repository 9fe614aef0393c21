"""The meeting loop. Our times are of whole public calls, so they include set-up and making the result."""

import numpy as np
import peers
from measure import Row, scale_free, size_label

import fmie
from fmie import theory

MEETINGS_PER_USE = 1000


def steady_scenario(n, meetings, **changes):
    """Steady uses, frequent enough that the graph is never in consensus, where meetings are only counted."""
    scenario = fmie.load_scenario({"topology": {"source": scale_free(n)}, "uses": {"environment": "steady"}})
    uses = n * scenario.memory.v / scenario.memory.b
    rate = MEETINGS_PER_USE * uses / (theory.pair_rates(scenario).sum() / 2)
    return scenario.changed(
        {
            "meetings.rate": rate,
            "memory.age": 100 / uses,
            "duration": meetings / MEETINGS_PER_USE / uses,
            "frames": 2,
            "record": [],
        }
        | changes
    )


def ongoing_uses(settings):
    """meetings per second under steady uses"""
    for n in settings.sizes or (1000, 100_000, 1_000_000):
        scenario = steady_scenario(n, settings.scaled(3e8 if n < 10_000 else 2e8))
        watched = fmie.run(scenario.changed({"frames": max(11, 5_000_000 // n)}), jobs=1)
        assert watched.agreement.max() < 1, "the graph reached consensus, so some meetings were skipped"
        seconds, result = settings.best(lambda scenario=scenario: fmie.run(scenario, jobs=1))
        yield from _beside_voters(settings, scenario, n, int(result.meetings.sum()) / seconds)


def _beside_voters(settings, scenario, n, ours):
    graph, small = scale_free(n).connectivity, n < 10_000
    for peer, measure, target in (
        (
            "graph-tool voter",
            lambda: peers.graph_tool_voter(settings, graph, settings.scaled(1e8 if small else 1e7)),
            1 if small else 4,
        ),
        (
            "SPoNet CNVM",
            lambda: peers.sponet_voter(settings, graph, settings.scaled(2e7 if small else 5e6)),
            6,
        ),
        ("Mesa Gillespie loop", lambda: _mesa_loop(settings, scenario), 150),
    ):
        yield settings.beside(size_label(n), ours, "/s", peer, measure, target)


def _mesa_loop(settings, scenario):
    return peers.mesa_gillespie(
        settings, theory.pair_rates(scenario), 1 / MEETINGS_PER_USE, settings.scaled(3e5)
    )


def one_use(settings):
    """time for one use to reach every memory, per replicate"""
    for n in settings.sizes or (1000, 100_000, 1_000_000):
        yield from _spread(settings, n)


def _spread(settings, n):
    replicates = settings.scaled(max(5, 3e6 / n))
    scenario = fmie.load_scenario(
        {
            "topology": {"source": scale_free(n)},
            "uses": {"script": [{"memory": scale_free(n).names[0], "time": 0}]},
            "duration": 1000,
            "frames": 2,
            "record": [],
            "replicates": replicates,
        }
    )
    fmie.run(scenario.changed({"topology.source": "ring:5"}), jobs=1)
    seconds, result = settings.best(lambda: fmie.run(scenario, jobs=1))
    assert np.isfinite(result.consensus_time).all(), "some replicate ended before the use reached everyone"
    rates, ours = theory.pair_rates(scenario), seconds / replicates
    yield settings.beside(
        size_label(n), ours, "s", "scipy dijkstra", lambda: peers.dijkstra(settings, rates, 0, replicates), 1
    )
    stopping = scenario.changed({"stop_at_consensus": True})
    seconds, _ = settings.best(lambda: fmie.run(stopping, jobs=1))
    yield Row("  with stop_at_consensus (two passes)", seconds / replicates, "s")
    if n <= 100_000:
        runs = settings.scaled(1e5 / n)
        yield settings.beside(
            size_label(n), ours, "s", "EoN fast_SIR", lambda: peers.eon_fast_sir(settings, rates, 0, runs), 30
        )


def python_rule(settings):
    """meetings per second with min written as `meet` on Mesa agents"""
    for n in settings.sizes or (1000, 100_000):
        yield _python_rule(settings, n)


def _python_rule(settings, n):
    class Fresher(fmie.Memory):
        def meet(self, other):
            self.age = other.age = min(self.age, other.age)

    scenario = steady_scenario(n, settings.scaled(1e6))
    # As for the peer, the model is built and warmed first. A Python rule sees every meeting.
    meetings = int(fmie.run(scenario, jobs=1).meetings.sum())
    longer = scenario.changed({"duration": scenario.duration * (settings.repeats + 1)})
    model = fmie.MemoryNetwork(longer, memory_class=Fresher)
    model.run_for(scenario.duration / 100)

    def advance():
        model.run_for(scenario.duration)
        # Meetings may wait until some state is read.
        return model[scale_free(n).names[0]].age

    ours = meetings / settings.best(advance)[0]
    return settings.beside(
        size_label(n), ours, "/s", "Mesa Gillespie loop", lambda: _mesa_loop(settings, scenario), 2
    )
