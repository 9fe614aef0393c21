"""The engine against its plain twin: exactly on the same meetings, and in distribution on the twin's own."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from process import twin
from scipy import stats

import fmie

USES = [(-30, "e"), (0, "a"), (4, "f"), (4, "h"), (7.5, "d"), (8, "a")]


def compare(graph, uses, scenario):
    result = fmie.run(scenario, jobs=1)
    meetings = twin.meetings_of(scenario)
    plain = twin.Twin(graph, meetings, uses, scenario.meetings.rule)
    alone = twin.Twin(graph, [], uses)
    times = result.time.values
    assert result.meetings.item() == len(meetings)
    np.testing.assert_array_equal(result.age.sel(condition="network"), [plain.ages(at) for at in times])
    np.testing.assert_array_equal(result.age.sel(condition="baseline"), [alone.ages(at) for at in times])
    np.testing.assert_allclose(result.agreement, [plain.agreement(at) for at in times])
    np.testing.assert_equal(result.consensus_time.item(), plain.consensus_time())
    return result, plain, alone


@pytest.mark.parametrize(
    ("rule", "adoption", "coupling"),
    [*((rule, "revival", 1) for rule in twin.RULES), ("min", "use", 1), ("min", "revival", 0.3)],
)
def test_everything_recorded_matches_the_twin(rule, adoption, coupling):
    graph = twin.uneven_graph()
    options = {"meetings__rule": rule, "meetings__adoption": adoption, "meetings__coupling": coupling}
    scenario = twin.scenario(USES, duration=20, frames=6, meetings__rate=20, **options)
    result, plain, alone = compare(graph, USES, scenario)
    for name, b in twin.prior_rates(graph).items():
        for condition, world in (("network", plain), ("baseline", alone)):
            expected = [world.need(name, at, b, adoption, coupling) for at in result.time.values]
            np.testing.assert_allclose(result.need.sel(condition=condition, memory=name), expected, rtol=1e-6)


@given(
    size=st.integers(1, 7),
    density=st.floats(0, 1),
    seed=st.integers(0, 1000),
    rule=st.sampled_from(list(twin.RULES)),
    rate=st.sampled_from([0, 3, 30, 300]),
    uses=st.lists(st.tuples(st.sampled_from([-50, -1, 0, 0.5, 2, 6, 10]), st.integers(0, 6)), max_size=5),
)
def test_states_match_the_twin_on_any_graph(size, density, seed, rule, rate, uses):
    graph = nx.relabel_nodes(nx.gnp_random_graph(size, density, seed), str)
    uses = [(time, str(memory % size)) for time, memory in uses]
    options = {"duration": 10, "frames": 6, "record": ["age"], "meetings__rule": rule, "meetings__rate": rate}
    compare(graph, uses, twin.scenario(uses, graph, seed=seed, **options))


def test_events_say_who_passed_what_to_whom():
    scenario = twin.scenario(USES, duration=20, meetings__rate=20, record=["events"])
    result, meetings = fmie.run(scenario), twin.meetings_of(scenario)
    plain, names = twin.Twin(twin.uneven_graph(), meetings, USES), result.memory.values
    pairs = {time: {caller, callee} for time, caller, callee in meetings}
    table = result[["event_time", "event_stamp", "event_memory", "event_source"]].to_dataframe()
    for memory, name in enumerate(names):
        own = list(table[table.event_memory == memory].itertuples(index=False))
        assert [(t, s, "use" if source < 0 else "adoption") for t, s, _, source in own] == plain.histories[
            name
        ]
        assert all(pairs[time] == {name, names[source]} for time, _, _, source in own if source >= 0)


@pytest.mark.parametrize("rule", ["min", "pull", "voter"])
def test_means_match_the_twin_on_its_own_meetings(rule):
    graph, rng = twin.uneven_graph(), np.random.default_rng(1)
    rates = twin.call_rates(graph, {name: 2 / b for name, b in twin.prior_rates(graph).items()}, rate=10)
    plain = [twin.Twin(graph, twin.draw_meetings(rates, 10, rng), USES, rule).ages(10) for _ in range(1000)]
    options = {"duration": 10, "frames": 2, "replicates": 20_000, "record": ["age"]}
    result = fmie.run(twin.scenario(USES, meetings__rate=10, meetings__rule=rule, **options))
    final = result.sel(condition="network", time=10)
    error = np.hypot(final.age_sem, stats.sem(plain))
    assert np.all(np.abs(final.age - np.mean(plain, axis=0)) <= 4 * error)


@pytest.mark.parametrize("nudge", [-np.inf, 0, np.inf])
def test_a_use_within_rounding_of_a_meeting_falls_on_the_right_side_of_it(nudge):
    options = {
        "duration": 20,
        "frames": 6,
        "record": ["age"],
        "meetings__rate": 1000,
        "meetings__rule": "token",
    }
    meetings = twin.meetings_of(twin.scenario(**options))[::37]
    uses = [(np.nextafter(time, time + nudge).item(), caller) for time, caller, _ in meetings]
    compare(twin.uneven_graph(), uses, twin.scenario(uses, **options))
