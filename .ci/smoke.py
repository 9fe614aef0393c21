"""Use each library that fmie depends on once, through the documented names. Writes to the current folder."""

from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl

import fmie

SMALL = {"replicates": 4, "frames": 6}


def run_save_and_open() -> None:
    result = fmie.run(fmie.load_scenario("everyday", SMALL | {"record": "need,age,events,scores"}))
    fmie.save_result(result, "saved", report=False)
    assert fmie.open_result("saved").identical(result)
    assert fmie.run("saved").equals(result)


def sweep() -> None:
    scenario = fmie.load_scenario("priming", SMALL)
    found = fmie.sweep(scenario, {"meetings.rate": [0, 20]}, keep="need", out="swept", jobs=2)
    without, fast = fmie.open_sweep("swept")["mean_need_ratio"].values
    assert np.isclose(without, 1) and fast > 1
    assert len(fmie.sweep_table(found)) == 2
    fmie.plots.write_sweep_figures(found, "swept")


def workbook_and_fit() -> None:
    book = openpyxl.Workbook()
    for row in [("source", "target", "weight"), ("a", "b", 1), ("b", "c", 2), ("c", "d", 3)]:
        book.active.append(row)
    book.save("graph.xlsx")
    assert list(fmie.load_topology("graph.xlsx").names) == list("abcd")

    random = np.random.default_rng(0)
    days = np.datetime64("2024-01-01") + np.sort(random.integers(0, 150, 200))
    rows = [f"{day},{random.choice(list('abcd'))}" for day in days]
    Path("uses.csv").write_text("\n".join(["date,memory", *rows]), encoding="utf-8")
    fit = fmie.fit({"topology": {"source": "graph.xlsx"}, "uses": {"log": "uses.csv"}})
    assert len(fit.table) > 5


def mesa_model() -> None:
    graph = {"topology.source": nx.path_graph(["dog", "fur", "cat"]), "meetings.rate": 500}
    model = fmie.MemoryNetwork(fmie.load_scenario("priming", graph))
    model.run_for(2)
    assert model["cat"].need > model["cat"].baseline_need
    model.save("model.npz")
    assert np.array_equal(fmie.MemoryNetwork.load("model.npz").need, model.need)


if __name__ == "__main__":
    for check in (run_save_and_open, sweep, workbook_and_fit, mesa_model):
        check()
        print(f"{check.__name__}: passed", flush=True)
