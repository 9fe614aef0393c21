"""The inequalities that the closed loop thins against, on random histories."""

import numpy as np
import pytest

import fmie
from fmie.burrell import Tracker
from fmie.process.sources.need.bound import KNOWN, MARGIN, bound, ceiling


@pytest.mark.parametrize(
    "prior", [{}, {"b": 3, "v": 0.5, "beta": 0.5}, {"b": 1, "alpha": 0.5, "beta": 0.001}]
)
def test_need_stays_under_its_bounds(prior):
    rng, prior = np.random.default_rng(0), {"v": 2.0, "b": 100.0, "beta": 0.04} | prior
    shares = []
    for _ in range(12):
        uses, coupling = rng.uniform(0, 20, rng.integers(5)), rng.choice([0.5, 1])
        later, top = 20 + np.geomspace(0.01, 50, 20), ceiling.py_func(prior["v"], prior["b"], len(uses))
        now = fmie.posterior(uses, 20, **prior)
        for revivals, need in (([], now.need), (20 + rng.exponential(3, 6), np.inf)):
            known = np.array([(len(uses), now.desirability, 20, need, 20)], KNOWN)[0]
            bounds = [bound.py_func(known, top, prior["beta"], time) for time in later]
            assert np.all(np.diff(bounds) >= 0)
            shares.append(fmie.need(uses, later, revivals=revivals, coupling=coupling, **prior) / bounds)
    assert 0.9 < np.max(shares) < 1.001 / MARGIN


def test_no_use_depends_on_the_readings_of_desirability(monkeypatch):
    scenario = fmie.load_scenario("thought", {"replicates": 20, "duration": 20, "record": ["final_age"]})
    expected, asked = fmie.run(scenario), []
    monkeypatch.setattr(Tracker, "desirability", lambda self, memories, at: asked.append(at) or np.inf)
    assert fmie.run(scenario).equals(expected) and asked
