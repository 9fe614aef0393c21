"""The meeting loop. Our times are of whole public calls, so they include set-up and making the result."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import peers
from measure import Row, scale_free, size_label

import fmie
from fmie import theory
from fmie.process.setup import prepare
from fmie.process.simulation import Simulation

MEETINGS_PER_USE = 1000
AGAINST_GRAPH_TOOL = {1000: 2, 100_000: 4, 1_000_000: 8}


def steady_scenario(n, meetings, per_use=MEETINGS_PER_USE, **changes):
    """Steady uses, frequent enough that the graph is never in consensus, where meetings are only counted."""
    scenario = fmie.load_scenario({"topology": {"source": scale_free(n)}, "uses": {"environment": "steady"}})
    uses = n * scenario.memory.v / scenario.memory.b
    rate = per_use * uses / (theory.pair_rates(scenario).sum() / 2)
    return scenario.changed(
        {
            "meetings.rate": rate,
            "memory.age": 100 / uses,
            "duration": meetings / per_use / uses,
            "frames": 2,
            "record": [],
        }
        | changes
    )


def ongoing_uses(settings):
    """meetings per second under steady uses"""
    for n in settings.sizes or (1000, 100_000, 1_000_000):
        scenario = steady_scenario(n, settings.scaled(3e8 if n < 10_000 else 2e8))
        yield from _beside_voters(settings, scenario, n, _meetings_a_second(settings, scenario, n))


def frequent_uses(settings):
    """meetings per second with a use every 250 meetings, and at the default rate"""
    for n in settings.sizes or (1000, 100_000, 1_000_000):
        scenario = steady_scenario(n, settings.scaled(3e8 if n < 10_000 else 2e8), per_use=250)
        yield _beside_graph_tool(settings, n, _meetings_a_second(settings, scenario, n))
        slower = {"meetings.rate": 1, "duration": scenario.duration * scenario.meetings.rate / 4}
        yield Row("  at the default rate", _meetings_a_second(settings, scenario.changed(slower), n), "/s")


def learning(settings):
    """time for a use where links learn, with next to no meetings; and meetings per second on learned links"""
    for n in settings.sizes or (1000, 100_000, 1_000_000):
        yield from _learning(settings, n)


def _learning(settings, n):
    uses = settings.scaled(2e6)
    for what, step in (("a use, learning", 1e-9), ("a use, not learning", 0)):
        setup = prepare(steady_scenario(n, uses / 100, per_use=0.01, **{"meetings.learning": step}))
        Simulation(setup, range(1), adoptions=False).advance(0)
        # Without the set-up and the result, which do grow with the graph.
        simulation = Simulation(setup, range(1), adoptions=False)
        seconds, _ = replace(settings, repeats=1).best(partial(simulation.advance, setup.duration))
        yield Row(f"{size_label(n)}: {what}", seconds / len(simulation.events), "s")
    # By the end the links have gained ten times their starting weight.
    uses = settings.scaled(2e5)
    step = 10 * scale_free(n).link_count / uses
    scenario = steady_scenario(n, 50 * uses, per_use=50, **{"meetings.learning": step})
    seconds, result = settings.best(lambda: fmie.run(scenario, jobs=1))
    yield Row("  meetings, most on learned links", int(result.meetings.sum()) / seconds, "/s")


def _meetings_a_second(settings, scenario, n):
    watched = fmie.run(scenario.changed({"frames": max(11, 5_000_000 // n)}), jobs=1)
    assert watched.agreement.max() < 1, "the graph reached consensus, so some meetings were skipped"
    seconds, result = settings.best(lambda: fmie.run(scenario, jobs=1))
    return int(result.meetings.sum()) / seconds


def _beside_graph_tool(settings, n, ours):
    updates = settings.scaled(1e8 if n < 10_000 else 1e7)
    measure = partial(peers.graph_tool_voter, settings, scale_free(n).connectivity, updates)
    target = max(ratio for size, ratio in AGAINST_GRAPH_TOOL.items() if size <= max(n, 1000))
    return settings.beside(size_label(n), ours, "/s", "graph-tool voter", measure, target)


def _beside_voters(settings, scenario, n, ours):
    graph, small = scale_free(n).connectivity, n < 10_000
    yield _beside_graph_tool(settings, n, ours)
    for peer, measure, target in (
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
    dijkstra = cache(partial(peers.dijkstra, settings, rates, 0, replicates))
    yield settings.beside(size_label(n), ours, "s", "scipy dijkstra", dijkstra, 2)
    stopping = scenario.changed({"stop_at_consensus": True})
    seconds, _ = settings.best(lambda: fmie.run(stopping, jobs=1))
    yield settings.beside(
        "  with stop_at_consensus", seconds / replicates, "s", "scipy dijkstra", dijkstra, 1.5
    )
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
