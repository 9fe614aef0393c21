"""The seam for sources of uses."""

from dataclasses import replace

import numpy as np
from process import twin

import fmie
from fmie.process.setup import Uses, prepare
from fmie.process.simulation import Simulation
from fmie.process.sources.kinds import ENVIRONMENTS

SCENARIO = twin.scenario([(0, "a"), (3.1, "f")], uses__environment="steady", meetings__rate=40, duration=8)


def test_a_scenario_may_name_each_environment_that_was_found():
    assert set(ENVIRONMENTS) == {"none", "steady", "burrell", "walk", "need"}
    for name in ENVIRONMENTS:
        fmie.load_scenario({"uses": {"environment": name}})


def test_each_replicate_may_have_given_uses_of_its_own():
    setup = prepare(SCENARIO.changed({"uses.environment": "none"}))
    rows, frames = np.array([[0, 5], [4, 1], [7, 2]]), np.array([2.0, 4])

    def ages(memory, replicates):
        own = replace(setup, given=Uses(memory, setup.given.time))
        return Simulation(own, replicates, adoptions=False).sample(frames, 2)[0]

    alone = [ages(row, range(number, number + 1)) for number, row in enumerate(rows, 3)]
    np.testing.assert_array_equal(ages(rows, range(3, 6)), np.concatenate(alone, axis=1))
