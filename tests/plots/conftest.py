import networkx as nx
import pytest

import fmie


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
