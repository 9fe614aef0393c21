from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fmie.prediction.shuffling import shuffled_uses


@given(st.lists(st.tuples(st.integers(-5, 9), st.integers(0, 6)), min_size=1), st.integers(0, 99))
def test_every_moment_and_every_memory_keeps_its_count(rows, seed):
    time, memory = np.transpose(sorted(rows))
    dealt, when = shuffled_uses(memory, time.astype(float), np.random.default_rng(seed))
    assert Counter(when.tolist()) == Counter(time for time, _ in set(rows))
    assert Counter(dealt.tolist()) == Counter(memory for _, memory in set(rows))
    assert len(set(zip(when, dealt, strict=True))) == len(when)


def test_every_daily_log_with_those_counts_is_as_likely():
    """Days with 2, 2, 1 and 1 words can hold words that occur 3, 2 and 1 times in eight ways."""
    memory, time = np.array([0, 1, 0, 1, 0, 2]), np.array([0.0, 0, 1, 1, 2, 3])
    rng = np.random.default_rng(0)
    logs = Counter(frozenset(zip(*shuffled_uses(memory, time, rng), strict=True)) for _ in range(1500))
    assert len(logs) == 8
    assert stats.chisquare(list(logs.values())).pvalue > 0.001
