"""A slow, plain version of the model, which shares no code with the engine but `fmie.need`."""

import math
from itertools import pairwise

import networkx as nx
import numpy as np

import fmie

RULES = {
    "min": lambda caller, callee: (max(caller, callee), max(caller, callee)),
    "pull": lambda caller, callee: (max(caller, callee), callee),
    "voter": lambda caller, callee: (callee, callee),
    "token": lambda caller, callee: (callee, caller),
    "average": lambda caller, callee: ((caller + callee) / 2, (caller + callee) / 2),
}


def uneven_graph():
    """Weighted, with two components and a memory without links."""
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        [("a", "b", 1), ("a", "c", 4), ("b", "c", 2), ("c", "d", 0.5), ("d", "e", 3), ("f", "g", 1)]
    )
    graph.add_node("h")
    return graph


def prior_rates(graph, b=100):
    rank = nx.pagerank(graph, weight=None, tol=1e-14, max_iter=1000)
    return {name: b / (len(graph) * rank[name]) for name in graph}


def call_rates(graph, desirability, rate=1, normalize=True):
    weights = nx.get_edge_attributes(graph, "weight", default=1)
    unit = np.mean(list(weights.values())) if normalize else 1
    pairs = [(i, j, weight) for (a, b), weight in weights.items() for i, j in ((a, b), (b, a))]
    return {(i, j): rate * desirability[j] * weight / unit for i, j, weight in pairs}


def draw_meetings(rates, duration, rng):
    """One Poisson process for each ordered pair."""
    return sorted(
        (time, *pair)
        for pair, rate in rates.items()
        for time in rng.uniform(0, duration, rng.poisson(rate * duration))
    )


def learned_graphs(graph, uses, learning, changes=()):
    """The graph at first and after each use or intervention, as (time, graph)."""
    step = learning * (graph.size("weight") / graph.size() if graph.size() else 1)
    graphs, previous = [(-math.inf, graph)], None
    for time, event in sorted([*uses, *((each["time"], each) for each in changes)], key=lambda each: each[0]):
        graph = graph.copy()
        if isinstance(event, dict):
            graph.remove_edges_from([*event.get("cut", ()), *graph.edges(event.get("silence", []))])
            graph.add_weighted_edges_from(event.get("link", ()))
        else:
            if previous not in (None, event):
                before = (
                    graph.edges[previous, event].get("weight", 1) if graph.has_edge(previous, event) else 0
                )
                graph.add_edge(previous, event, weight=before + step)
            previous = event
        graphs.append((time, graph))
    return graphs


def learned_rates(graph, uses, learning, desirability, rate, duration):
    """The rates of each span between uses, worked out afresh, as (start, end, rates)."""
    unit = graph.size("weight") / graph.size() if graph.size() else 1
    graphs = [*learned_graphs(graph, uses, learning), (duration, None)]
    return [
        (max(start, 0), end, call_rates(now, desirability, rate / unit, normalize=False))
        for (start, now), (end, _) in pairwise(graphs)
        if end > max(start, 0)
    ]


class Twin:
    """Plays meetings (time, caller, callee) and uses (time, memory), and keeps every state."""

    def __init__(self, graph, meetings, uses, rule="min", age=100, graphs=None):
        self.age, self.graphs = age, graphs or [(-math.inf, graph)]
        self.tolerance = 1e-6 if rule == "average" else 0
        self.histories = {name: [] for name in graph}
        stamps = dict.fromkeys(graph, -age)
        self.states = [(-math.inf, dict(stamps))]
        for time, *names in sorted([*meetings, *uses], key=lambda event: event[0]):
            if len(names) == 1:
                stamps[names[0]] = time
                self.histories[names[0]].append((time, time, "use"))
            else:
                stamps.update(zip(names, RULES[rule](*(stamps[name] for name in names)), strict=True))
                for name in names:
                    if all(stamps[name] > event[1] for event in [(0, -age), *self.histories[name]]):
                        self.histories[name].append((time, stamps[name], "adoption"))
            self.states.append((time, dict(stamps)))
        self.start = max([0, *(time for time, _ in uses)])

    def stamps(self, at):
        return [stamps for time, stamps in self.states if time <= at][-1]

    def graph_at(self, at):
        return [graph for time, graph in self.graphs if time <= at][-1]

    def ages(self, at):
        return [at - stamp for stamp in self.stamps(at).values()]

    def agreement(self, at):
        stamps, parts = self.stamps(at), nx.connected_components(self.graph_at(at))
        lags = [max(stamps[other] for other in part) - stamps[name] for part in parts for name in part]
        return np.mean(np.array(lags) <= self.tolerance)

    def consensus_time(self):
        moments = [self.start, *(time for time, _ in self.states + self.graphs if time > self.start)]
        return next((time for time in sorted(moments) if self.agreement(time) == 1), math.nan)

    def need(self, name, at, b, adoption="revival", coupling=1):
        known = [(stamp + self.age, kind) for time, stamp, kind in self.histories[name] if time <= at]
        uses = [time for time, kind in known if kind == "use" or adoption == "use"]
        revivals = [time for time, kind in known if kind != "use" and adoption == "revival"]
        return float(fmie.need(uses, at + self.age, revivals=revivals, coupling=coupling, b=b))


def meetings_of(scenario, replicate=0):
    """The engine's meetings, as a subclass of Memory sees them."""
    seen = []

    class Witness(fmie.Memory):
        def meet(self, other):
            seen.append((self.model.time, self.name, other.name))

    model = fmie.MemoryNetwork(scenario, memory_class=Witness, replicate=replicate)
    model.run_until(model.settings.duration)
    return seen


def scenario(uses=(), graph=None, **overrides):
    """Keywords are keys, with __ for the dot."""
    table = {
        "topology": {"source": uneven_graph() if graph is None else graph},
        "uses": {"script": [{"memory": name, "time": time} for time, name in uses]},
    }
    return fmie.load_scenario(table, {key.replace("__", "."): value for key, value in overrides.items()})


def assert_same_numbers(first, second):
    assert set(first.data_vars) == set(second.data_vars)
    for name in first.data_vars:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)
