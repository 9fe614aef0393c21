import os
import shutil

import networkx as nx
import pytest

import fmie


@pytest.fixture(scope="session")
def program():
    """Find the first of some programs, or skip. CI sets the variable, so that a skip cannot hide there."""

    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        give_up = pytest.fail if os.environ.get("FMIE_REQUIRE_BROWSER") else pytest.skip
        give_up(f"{names[0]} is not on PATH")

    return find


@pytest.fixture(scope="session")
def primed():
    changes = {"replicates": 30, "frames": 61, "duration": 30, "record": ["need", "age", "events"]}
    return fmie.run(fmie.load_scenario("priming", changes))


@pytest.fixture(scope="session")
def odd_names():
    return ["$x_1$", "</script>", "café", "_hidden", "<b>&amp;</b>", r"a\$b"]


@pytest.fixture(scope="session")
def oddly_named(odd_names):
    return fmie.run(
        {
            "name": "</script><i>$a$",
            "topology": {"source": nx.path_graph(odd_names)},
            "meetings": {"rate": 200},
            "uses": {"script": [{"memory": odd_names[0], "time": 0}]},
            "record": ["need", "age", "events"],
            "duration": 5,
            "frames": 6,
        }
    )


@pytest.fixture(scope="session")
def lesioned():
    changes = [
        {"time": 2, "cut": [["dog", "has fur"]]},
        {"time": 4, "silence": ["meows"], "link": [["cat", "dog"]]},
    ]
    return fmie.run(
        fmie.load_scenario("priming", {"replicates": 2, "frames": 6, "duration": 5, "interventions": changes})
    )


@pytest.fixture(scope="session")
def large():
    return fmie.run(
        {
            "topology": {"source": "small-world:1200"},
            "meetings": {"rate": 20},
            "uses": {"script": [{"memory": "700", "time": 0}]},
            "replicates": 2,
            "duration": 10,
        }
    )
