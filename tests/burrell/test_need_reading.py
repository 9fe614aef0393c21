"""A value depends only on what its history knows: not on other queries, batches, threads or caches."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fmie
from fmie.burrell import (
    Histories,
    Prior,
    Tracker,
    read_need,
    read_silence,
    read_silence_at,
    reading,
)
from fmie.burrell.adaptive import grids
from fmie.burrell.numerics.cache import Cache
from fmie.burrell.numerics.vector_math import aligned

PRIOR = Prior(2, 2.5, 0.04, 0.6)
AT = np.linspace(0, 260, 27)


@pytest.fixture(scope="module")
def histories():
    """From an empty history to a hub's, with revivals that are learned of late."""
    rng = np.random.default_rng(0)
    sizes = [(0, 0), (1, 0), (0, 40), (4, 30), (25, 10), (90, 20)]
    time = [np.sort(rng.uniform(0, 200, sum(size))) for size in sizes]
    is_use = [rng.permutation(np.repeat([True, False], size)) for size in sizes]
    known = [t + ~use * np.diff(t, append=201) / 2 for t, use in zip(time, is_use, strict=True)]
    offsets = np.cumsum([0, *map(len, time)])
    return Histories(
        offsets, *map(np.concatenate, (time, is_use, known)), np.array([100, 3, 500, 40, 8, 1.0])
    )


@pytest.fixture(scope="module", params=[0.6, 1.0])
def prior(request):
    return PRIOR._replace(coupling=request.param)


@pytest.fixture(scope="module")
def need(histories, prior):
    return read_need(histories, AT, prior)


def known_at(histories, row, at, prior=PRIOR):
    own = np.arange(*histories.offsets[row : row + 2])
    own = own[histories.known[own] <= at]
    time, is_use = histories.time[own], histories.is_use[own]
    return {
        "uses": time[is_use],
        "revivals": time[~is_use],
        "b": histories.b[row],
        "coupling": prior.coupling,
    }


def test_each_value_is_that_of_its_known_events_alone(histories, prior, need):
    for row in range(len(need)):
        alone = [fmie.need(at=at, **known_at(histories, row, at, prior)) for at in AT[::5]]
        assert_allclose(need[row, ::5], alone, rtol=1e-10)


def test_ranges_threads_and_parts_change_nothing(histories, prior, need, monkeypatch):
    with ThreadPoolExecutor(3) as pool:
        rows = list(pool.map(lambda row: read_need(histories, AT, prior, row, row + 2), [0, 2, 4]))
    assert_array_equal(np.concatenate(rows), need)
    monkeypatch.setattr(reading, "VALUES_AT_ONCE", 30)
    assert_allclose(read_need(histories, AT, prior), need, rtol=1e-10)


def test_revivals_without_coupling_change_nothing(histories):
    prior, used = PRIOR._replace(coupling=0), histories.is_use
    offsets = np.append(0, used.cumsum())[histories.offsets]
    uses = Histories(offsets, *(column[used] for column in histories[1:4]), histories.b)
    assert_array_equal(read_need(histories, AT, prior, 1), read_need(uses, AT, prior, 1))


def test_a_sure_revival_is_the_limit_of_a_likely_one(histories):
    sure, likely = (read_need(histories, AT, PRIOR._replace(coupling=c), 2, 5) for c in (1, 1 - 1e-9))
    assert_allclose(sure, likely, rtol=2e-4)


def test_tracker_gives_the_same_values(histories, prior, need):
    tracker, memories = Tracker(histories.b, prior), np.arange(len(need))
    owner = memories.repeat(np.diff(histories.offsets))
    for frame, at in enumerate(AT):
        new = np.flatnonzero((histories.known <= at) & (histories.known > at - AT[1]))
        new = new[np.argsort(histories.known[new])]
        tracker.add(owner[new], histories.time[new], histories.is_use[new])
        assert_allclose(tracker.need(memories[::-1], at), need[::-1, frame], rtol=1e-10)
    with pytest.raises(ValueError, match="cannot go back"):
        tracker.need([5], 100)


@pytest.mark.parametrize("is_use", [False, True])
def test_tracker_does_not_filter_a_long_history_again(is_use):
    time = np.arange(1.0, 81)
    tracker = Tracker(np.array([100.0]), PRIOR)
    tracker.add(np.zeros(80), time, np.full(80, is_use))
    before = tracker.need([0], 80.5)
    tracker._time[:40] /= 2  # this would show if the early events were read again
    assert tracker.need([0], 80.5) == before


@pytest.mark.parametrize("horizon", [1e-3, 1.0, 80.0])
def test_silence_is_the_integral_of_need_with_nothing_learned(histories, horizon):
    at = np.array([30.0, 205.0])
    points, weights = np.polynomial.legendre.leggauss(24)
    part = (points + 1) / 2  # cubed below, since need falls fastest at first
    silence = read_silence(histories, at, horizon, PRIOR)
    for (row, column), found in np.ndenumerate(silence):
        need = fmie.need(at=at[column] + horizon * part**3, **known_at(histories, row, at[column]))
        assert found == pytest.approx(-horizon * 1.5 * (weights * part**2) @ need, rel=5e-4)


def test_each_history_may_have_its_own_times(histories):
    chosen = np.random.default_rng(1).random((6, len(AT))) < np.array([0.5, 0, 1, 0.5, 0.5, 0.5])[:, None]
    arguments = histories, np.append(0, chosen.sum(1).cumsum()), np.tile(AT, (6, 1))[chosen], 1.0, PRIOR
    expected = read_silence(histories, AT, 1.0, PRIOR)[chosen]
    assert_allclose(read_silence_at(*arguments), expected, rtol=1e-9)
    assert_allclose(read_silence_at(*arguments, 2), expected[chosen[0].sum() :], rtol=1e-9)
    assert 1e-4 < np.abs(read_silence_at(*arguments, rough=True) / expected - 1).max() < 0.05


def test_a_history_too_long_for_one_kernel_call_is_read_whole():
    revivals, at = np.linspace(0, 10, 200_000), np.linspace(0, 10, 100_001)
    # Revivals this close leave no time to decay.
    assert_allclose(fmie.need([1, 9], at, revivals=revivals), fmie.equation_11([1, 9], at), rtol=3e-4)


def test_halting_for_room_changes_nothing(monkeypatch):
    uses, at = np.random.default_rng(0).exponential(2, 90), [3, 9, 200]
    expected = fmie.need(uses, at, revivals=[12, 13, 14], b=0.01)
    # A pool with just the room that was asked for halts the search at nearly every new node.
    monkeypatch.setattr(grids, "aligned", lambda blocks: aligned(1 if blocks == 2**14 else blocks // 2 + 1))
    assert_array_equal(fmie.need(uses, at, revivals=[12, 13, 14], b=0.01), expected)


def test_reads_in_a_long_silence_do_not_depend_on_each_other():
    uses, at = np.arange(1.0, 400), np.geomspace(400, 3000, 12)
    assert_allclose(fmie.need(uses, at)[::4], [fmie.need(uses, time) for time in at[::4]], rtol=1e-10)


@pytest.mark.parametrize("coupling", [0.3, 1.0])
def test_rough_silences_of_a_long_log_follow_the_full_ones(coupling):
    rng = np.random.default_rng(0)
    time = np.flatnonzero(rng.random(900) < np.repeat([0.9, 0.1, 0.9], 300)).astype(float)
    histories = Histories(np.array([0, len(time)]), time, rng.random(len(time)) < 0.5, time, np.array([20.0]))
    at, prior = np.arange(1, 1500) - 1e-6, PRIOR._replace(coupling=coupling)
    rough = read_silence_at(histories, np.array([0, len(at)]), at, 1.0, prior, rough=True)
    errors = np.abs(rough[::15] / read_silence(histories, at[::15], 1.0, prior)[0] - 1)
    assert np.median(errors) < 0.01
    assert errors.max() < 0.05


def test_cache_forgets_the_oldest():
    cache = Cache(100)
    for key in range(10):
        cache.put({key: key}, 20)
    assert [key for key in range(10) if cache.get(key) is not None] == [6, 7, 8, 9]
