import networkx as nx
import psutil
import pytest
from process import twin

import fmie
from fmie.experiment.limits import check_limits
from fmie.process import simulation
from fmie.process.setup import prepare

ONGOING = {"uses__environment": "steady"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"uses": [(0, "dgo")], "graph": "cat-dog"}, "uses.script.*'dgo'.*Did you mean 'dog'"),
        ({"uses": [(-101, "a")]}, "before the memories are created at -100"),
        ({"uses": [(0, "a")], "memory__age": 0}, "nothing could spread"),
        ({"meetings__desirability": {"z": 1}}, "meetings.desirability.*'z'"),
        ({"graph": nx.DiGraph(["ab", "bc", "cb"]), "topology__damping": 1}, "'a' has a PageRank of 0"),
        ({"memory__v": 1e6}, "memory: v must be"),
        ({"interventions": [{"time": 1, "cut": [["a", "e"]]}]}, "no link between 'a' and 'e'"),
        ({"interventions": [{"time": 1, "silence": ["z"]}]}, "interventions: at time 1.*'z'"),
        ({"frames": 10**11}, "GB of memory.*Lower frames"),
        ({"replicates": 10**12}, "GB of memory.*Lower replicates"),
        ({"meetings__rate": 1e30}, r"e\+31 meetings.*Lower meetings.rate"),
        ({"meetings__rate": 1e308, "duration": 1e5}, "meetings.*Lower meetings.rate"),
        ({"interventions": [{"time": 1, "rate": 1e30}]}, "meetings.*Lower meetings.rate"),
        ({"meetings__rate": 1e12, "meetings__rule": "average"}, "steps.*Lower meetings.rate"),
        (ONGOING | {"duration": 1e13, "record": []}, "GB of memory.*Lower duration"),
    ],
)
def test_a_run_is_refused_with_the_key_to_change(options, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.run(twin.scenario(**options))


@pytest.mark.parametrize("jobs", [0, -1, 1.5])
def test_jobs_must_be_a_count(jobs):
    with pytest.raises(fmie.InputError, match="jobs"):
        fmie.run(twin.scenario(), jobs=jobs)


def test_meetings_that_are_only_counted_are_not_held_against_a_run():
    scenario = twin.scenario([(0, "a")], meetings__rate=1e12, replicates=1000, frames=2)
    check_limits(prepare(scenario))
    assert (fmie.run(scenario).consensus_time < 1e-6).all()


def test_the_sums_behind_peaks_count_against_memory(monkeypatch):
    small = psutil.virtual_memory()._replace(total=20e6)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: small)
    uses = {"script": [{"memory": "0", "time": 10 * k} for k in range(10)]}
    scenario = fmie.load_scenario({"topology": {"source": "ring:5000"}, "uses": uses, "frames": 2})
    check_limits(prepare(scenario.changed({"replicates": 19})))
    with pytest.raises(fmie.InputError, match=r"GB of memory.*fewer moments"):
        check_limits(prepare(scenario.changed({"replicates": 20})))


def test_histories_that_outgrow_memory_stop_the_run(monkeypatch):
    monkeypatch.setattr(simulation, "most_events", lambda: 10_000)
    with pytest.raises(fmie.InputError, match=r"events.*leave 'need' out"):
        fmie.run(twin.scenario(**ONGOING, duration=1e5, meetings__rate=100))
