"""Each rule has the properties that its entry claims, and no others."""

from itertools import product

import numpy as np
import pytest

from fmie.scenario.rules import RULES

PAIRS = list(product([-3.0, 0.0, 0.5, 8.0], repeat=2))


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_table_is_true(rule):
    before = np.array(PAIRS)
    after = np.array([rule.on_stamps(*pair) for pair in PAIRS])
    exact = all(set(new) <= set(old) for old, new in zip(before, after, strict=True))
    assert rule.monotone == ((before <= after) & (after <= before.max(axis=1, keepdims=True))).all()
    assert rule.conserving == (before.sum(axis=1) == after.sum(axis=1)).all()
    assert rule.linear == np.allclose(before @ [rule.on_stamps(1, 0), rule.on_stamps(0, 1)], after)
    assert rule.one_way == (before[:, 1] == after[:, 1]).all()
    assert rule.rests_at_consensus == exact != rule.blends
