"""Planted exponents and differences are recovered, and the intervals cover."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from fitting.lists.made_up_lists import animal_lists

from fmie.fitting.lists.people import EXPONENTS, compared_groups, shrunk_exponents

MEANS, SPREAD, WIDTH = np.array([[1.0, 1.5], [0.8, 0.9]]), np.array([0.2, 0.3]), 10


def study(seed, each=15):
    rng, group = np.random.default_rng(seed), np.repeat([0, 1], each)
    truth = MEANS[group] + SPREAD * rng.normal(size=(2 * each, 2))
    person = np.repeat(np.arange(2 * each), rng.integers(15, 60, 2 * each))
    features = rng.normal(size=(2, len(person), WIDTH))
    pulls = np.einsum("cf,fco->co", truth[person], features) + rng.gumbel(size=features.shape[1:])
    offsets, (base, factor) = WIDTH * np.arange(len(person) + 1), features.reshape(2, -1)
    choices = SimpleNamespace(
        person=person,
        offsets=offsets,
        chosen=offsets[:-1] + pulls.argmax(axis=1),
        terms=base[None],
        correction=0,
    )
    people, shares = shrunk_exponents(choices, factor, np.ones(2), group)
    return truth, people, compared_groups(pd.Series(group).astype(str), {EXPONENTS: shares})


def test_intervals_cover_people_groups_and_differences():
    covered, means, errors = {"people": [], "0": [], "0 - 1": []}, [], []
    for truth, people, groups in map(study, range(100)):
        low, high = (people[[name + end for name in EXPONENTS]].to_numpy() for end in ("_low", "_high"))
        covered["people"].append((low < truth) & (truth < high))
        for name, planted in (("0", MEANS[0]), ("0 - 1", MEANS[0] - MEANS[1])):
            rows = groups.xs(name, level="group")
            covered[name].append((rows["low"] < planted) & (planted < rows["high"]))
        means.append(rows["value"])
        errors.append(people[list(EXPONENTS)] - truth)
    # 200 intervals give a standard error of 1.5 points.
    assert {name: np.mean(hits) for name, hits in covered.items()} == pytest.approx(
        dict.fromkeys(covered, 0.95), abs=0.045
    )
    assert np.mean(means, axis=0) == pytest.approx(MEANS[0] - MEANS[1], abs=0.045)
    assert (np.concatenate(errors).std(axis=0) < 0.85 * SPREAD).all()


def test_a_fit_tells_groups_apart_only_if_they_differ(animals, fit_of):
    assert animals.groups.loc[("gamma", "clustered - scattered"), "low"] > 0
    table = animal_lists([2.5] * 30)
    groups = fit_of(table.assign(half=table["person"] > "p15"), {"group": "half"}).groups
    assert groups.loc[("gamma", "False - True"), "low"] < 0 < groups.loc[("gamma", "False - True"), "high"]


def test_each_persons_reliance_on_the_network_is_recovered(fit_of):
    stickiness = np.linspace(0, 4, 30)
    people = fit_of(animal_lists(stickiness, length=30)).people
    assert np.corrcoef(stickiness, people["gamma"])[0, 1] > 0.7


def test_the_parameters_that_generated_lists_are_recovered(animals, fit_of):
    """The norms are the graph that made the lists, squared since a fit takes their square root."""
    graph, made = animals.graph.to_networkx(), animals.scenario
    for *_, link in graph.edges(data=True):
        link["weight"] **= 2
    held = {"memory": {"alpha": made.memory.alpha, "beta": made.memory.beta}, "topology": {"source": graph}}
    fit = fit_of(animals.generate(200, 18), **held, meetings={"per_memory": made.meetings.per_memory})
    for name in ("gamma", "meetings.power", "meetings.balance"):
        found = fit.parameters.loc[name]
        assert found["low"] <= animals.parameters.loc[name, "value"] <= found["high"] < 2 * found["low"]
