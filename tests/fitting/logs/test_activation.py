import numpy as np
import pyactup
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmie.burrell import Histories
from fmie.fitting.logs.activation import base_level
from fmie.prediction.predictor import Cells


def activation(uses, at, lag, decay):
    uses = np.array(uses, float)
    histories = Histories(np.array([0, len(uses)]), uses, np.ones(len(uses), bool), uses, np.ones(1))
    return base_level(histories, Cells.grid(range(1), range(len(at))), np.array(at, float), lag, decay)


@pytest.mark.parametrize("decay", [0.2, 0.5, 0.9, 1.6])
def test_activation_matches_pyactup(decay):
    uses = set(np.random.default_rng(0).choice(np.arange(1, 300), 40).tolist())
    memory = pyactup.Memory(decay=decay, noise=0, temperature=1, threshold=None)
    expected = []
    for day in range(300):
        if day == 0 or day in uses:
            memory.learn({"word": "dog"})
        memory.advance()
        memory.activation_history = []
        memory.retrieve({"word": "dog"})
        expected.append(memory.activation_history[0]["base_level_activation"])
    assert activation(sorted(uses), range(300), 1.0, decay) == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.floats(0, 5000), max_size=30), st.floats(0.01, 10), st.floats(0.02, 3))
def test_activation_matches_the_plain_sum(uses, lag, decay):
    at = np.array([0, 1, 77.7, 2500, 5000])
    expected = [np.log(sum((t + lag - u) ** -decay for u in [0, *uses] if u <= t)) for t in at]
    assert activation(sorted(uses), at, lag, decay) == pytest.approx(expected, abs=2e-4)
