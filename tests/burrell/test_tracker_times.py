"""A tracker read at a time for each memory, and for desirability."""

import numpy as np
import pytest

import fmie
from fmie.burrell import Prior, Tracker


@pytest.mark.parametrize("prior", [Prior(), Prior(2, 0.5, 0.001), Prior(0.3, 20, 0.2, 0.5)])
def test_need_and_desirability_share_their_filters(prior):
    rng = np.random.default_rng(0)
    b, counts = np.array([100, 0.1, 3, 20, 5]), [0, 3, 20, 45, 130]
    events = [(np.sort(rng.uniform(0, 60, count)), rng.random(count) < 0.6) for count in counts]
    tracker, memories = Tracker(b, prior), np.arange(len(b))
    for start in (0, 30):
        for memory, (time, is_use) in enumerate(events):
            new = (start < time) & (time <= start + 30)
            tracker.add(np.full(new.sum(), memory), time[new], is_use[new])
        at = start + 30 + memories * 0.7
        exact = [
            fmie.posterior(
                time[is_use & (time <= start + 30)],
                now,
                revivals=time[~is_use & (time <= start + 30)],
                b=rate,
                **prior._asdict(),
            )
            for (time, is_use), now, rate in zip(events, at, b, strict=True)
        ]
        np.testing.assert_allclose(tracker.desirability(memories, at), [e.desirability for e in exact], 0.01)
        np.testing.assert_allclose(tracker.need(memories, at), [e.need for e in exact], 1e-3)
