from collections import Counter

import numpy as np
from process import twin

import fmie

GRAPH = twin.uneven_graph()
PRIOR = {name: 2 / b for name, b in twin.prior_rates(GRAPH).items()}


def test_meetings_follow_the_new_links_and_rate():
    change = {
        "time": 50,
        "cut": [["b", "a"]],
        "silence": ["d"],
        "link": [["h", "a"], ["f", "g", 6]],
        "rate": 3000,
    }
    meetings = twin.meetings_of(twin.scenario(meetings__rate=1000, interventions=[change]))
    before = twin.meetings_of(twin.scenario(meetings__rate=1000, duration=50))
    assert meetings[: len(before)] == before

    unit = GRAPH.size("weight") / GRAPH.size()
    graph = GRAPH.copy()
    graph.remove_edges_from(["ab", "cd", "de"])
    graph.add_weighted_edges_from([("h", "a", unit), ("f", "g", 6)])
    rates = twin.call_rates(graph, PRIOR, 3000 / unit, normalize=False)
    seen = Counter(tuple(pair) for _, *pair in meetings[len(before) :])
    assert set(seen) == set(rates)
    assert all(abs(seen[pair] - 50 * rate) < 4 * (50 * rate) ** 0.5 for pair, rate in rates.items())


def test_a_pause_only_delays_the_meetings():
    plain = twin.meetings_of(twin.scenario(meetings__rate=50, duration=90))
    pause = [{"time": 30, "rate": 50}, {"time": 20, "rate": 0}]
    paused = twin.meetings_of(twin.scenario(meetings__rate=50, interventions=pause))
    assert [pair for _, *pair in paused] == [pair for _, *pair in plain]
    np.testing.assert_allclose([time for time, *_ in paused], [time + 10 * (time > 20) for time, *_ in plain])


def test_a_new_link_undoes_consensus_from_its_own_frame_on():
    options = {"meetings__rate": 100, "interventions": [{"time": 50, "link": [["e", "f"]]}], "replicates": 5}
    result = fmie.run(twin.scenario([(0, "a")], **options))
    assert result.agreement.sel(time=[49, 50, 100]).values.tolist() == [1, 6 / 8, 1]
    assert (result.consensus_time > 50).all()


def test_silencing_the_only_dissenter_is_consensus_and_keeps_its_uses():
    options = {
        "meetings__rate": 0,
        "interventions": [{"time": 5, "silence": ["a"]}, {"time": 6, "rate": 100}],
    }
    assert fmie.run(twin.scenario([(0, "a")], **options)).consensus_time.item() == 5
    result = fmie.run(twin.scenario([(0, "a"), (10, "a")], **options))
    np.testing.assert_array_equal(result.need[0], result.need[1])
    assert result.age.sel(memory="a", time=10).values.tolist() == [0, 0]
