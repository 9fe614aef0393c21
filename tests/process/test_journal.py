"""A replay of a journal, against a simulation from the seed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from process import twin

from fmie.process.setup import prepare
from fmie.process.simulation import Simulation
from fmie.scenario.rules import RULES

CHANGES = [{"time": 2, "link": [["e", "f"]]}, {"time": 3, "rate": 0}, {"time": 4, "rate": 300}]


def halfway(caller, callee):
    return (caller + callee) / 2, callee


def course(setup, **options):
    batch = Simulation(setup, range(2, 5), adoptions=True, **options)
    seen = []
    for times in np.array_split(setup.times, 3):
        seen += [*batch.sample(times, 2), *batch.state.cursors[["meetings", "consensus"]].tolist()]
    return [*seen, np.sort(batch.events).tolist()]


@given(
    rule=st.sampled_from([*RULES, halfway]),
    environment=st.sampled_from(["none", "walk"]),
    changes=st.sampled_from([[], CHANGES]),
    most=st.sampled_from([0, 48, 500, 10**7]),
    noted_until=st.sampled_from([-1, 2, 5.5, 30]),
    seed=st.integers(0, 99),
)
def test_a_replay_has_the_same_course(rule, environment, changes, most, noted_until, seed):
    options = {"meetings__rule": rule, "uses__environment": environment, "interventions": changes}
    setup = prepare(
        twin.scenario([(0, "a"), (5, "g")], duration=20, meetings__rate=500, seed=seed, **options)
    )
    first = Simulation(setup, range(2, 5), adoptions=False, journal_bytes=most)
    first.advance(noted_until)
    journal = first.journal()
    assert journal.nbytes <= most
    np.testing.assert_equal(course(setup, replay=journal), course(setup))


@pytest.mark.parametrize("rule", ["min", "pull"])
def test_a_replay_takes_its_meetings_from_the_journal_alone(rule):
    scenario = twin.scenario([(0, "5")], "scale-free:3000", duration=1e4, meetings__rule=rule)
    first = Simulation(prepare(scenario), range(2), adoptions=False, journal_bytes=10**6)
    first.advance_to_consensus(1e4)
    journal = first.journal()
    assert journal.nbytes == 2 * 2999 * 16
    other_seed = prepare(scenario.changed({"seed": 1}))
    second = Simulation(other_seed, range(2), adoptions=True, replay=journal)
    second.advance(first.time)
    np.testing.assert_array_equal(second.state.cursors["consensus"], first.state.cursors["consensus"])
