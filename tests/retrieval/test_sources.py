"""The same calls on a result and on a live model."""

import pytest

import fmie
from fmie.retrieval import CueStrengths, in_context, latency, needs, partial_query, recall_probability, search
from fmie.support.errors import InputError

USES = [{"memory": "dog", "time": 0}, {"memory": "cat", "time": 3}, {"memory": "cat", "time": 3.5}]
SCENARIO = {"duration": 4, "frames": 5, "meetings": {"rate": 5}, "uses": {"script": USES}}


@pytest.fixture(scope="module")
def result():
    return fmie.run(SCENARIO)


@pytest.fixture(scope="module")
def model():
    model = fmie.MemoryNetwork(SCENARIO)
    model.run_until(2)
    return model


def test_needs_reads_the_moment_and_condition_asked_for(result, model):
    assert needs(result).values == pytest.approx(result.need.values[0, -1])
    for condition, need in (("network", model.need), ("baseline", model.baseline_need)):
        assert needs(result, 2, condition).values == pytest.approx(need, rel=1e-3)
        assert needs(model, condition=condition).values == pytest.approx(need)
    assert (needs(model) > 1.1 * needs(model, condition="baseline")).any()


@pytest.mark.parametrize("behaviour", [latency, recall_probability])
def test_behaviour_keeps_the_labels_of_its_source(result, model, behaviour):
    expected = behaviour(model["barks"].need)
    assert behaviour(model)["barks"] == pytest.approx(expected, rel=1e-3)
    everything = behaviour(result)
    assert everything.sel(condition="network", time=2, memory="barks") == pytest.approx(expected, rel=3e-3)
    assert (everything.name, result.need.name) == (behaviour.__name__, "need")


def test_context_is_matched_by_name(result, model):
    factor = CueStrengths.from_norms(model.topology).factor("meows").sort_values()
    assert in_context(model, factor)["cat"] == pytest.approx(model["cat"].need * factor["cat"], rel=1e-3)
    expected = result.need.sel(memory="cat").values * factor["cat"]
    assert in_context(result, factor).sel(memory="cat").values == pytest.approx(expected)


def test_search_starts_with_the_most_needed(result, model):
    assert search(model).inspected.index[0] == "dog"
    assert search(result).inspected.index[0] == result.need[0, -1].idxmax()


def test_priors_follow_the_history(result, model):
    def chance_of_dog(norms="cat-dog", **options):
        return partial_query(norms, "has fur", **options).posterior["dog"]

    assert chance_of_dog(prior="frequency", history=result) == pytest.approx(2 / 5)
    assert chance_of_dog(prior="frequency", history=result, at=2) == pytest.approx(2 / 3)
    assert chance_of_dog(model, prior="frequency") == pytest.approx(2 / 3)
    by_need = model["dog"].need / (model["dog"].need + model["cat"].need)
    assert chance_of_dog(model, prior="need") == pytest.approx(by_need, rel=1e-3)
    assert chance_of_dog(prior="need", history=result, at=2) == pytest.approx(by_need, rel=1e-3)


def test_bad_requests_are_named(result, model):
    for call, message in [
        (lambda: needs(result, 2.2), "nearest is 2"),
        (lambda: needs(result, condition="control"), "condition"),
        (lambda: needs(model, 2), "only to a result"),
        (lambda: latency(result.drop_vars("need")), "holds no need"),
        (lambda: partial_query(result, "barks"), "as history"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_uses_are_not_counted_from_a_sorted_result(result):
    with pytest.raises(InputError, match="reordered"):
        partial_query("cat-dog", "has fur", prior="frequency", history=result.sortby("memory"))
