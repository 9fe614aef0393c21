import networkx as nx
import pytest

import fmie
from fmie.dashboard.board import Board
from fmie.dashboard.settings import Settings


@pytest.fixture(scope="session")
def board_of():
    return lambda scenario="priming", changes=None: Board(
        Settings.read(fmie.load_scenario(scenario, changes))
    )


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory):
    """A file of 600 words, too many to draw. Some names hold others, and some look like code."""
    names = [f"word{number}" for number in range(600)]
    names[:9] = [
        "female",
        "male",
        "Polish",
        "polish",
        "<img src=x>",
        "{{ 1 + 1 }}",
        "</script>",
        "IPY_MODEL_1",
        "$x$",
    ]
    graph = nx.relabel_nodes(nx.watts_strogatz_graph(600, 8, 0.05, seed=1), dict(enumerate(names)))
    path = tmp_path_factory.mktemp("lexicon") / "words.csv"
    links = nx.to_pandas_edgelist(graph)
    links.assign(weight=1 + links.index % 3).to_csv(path, index=False)
    return {"topology": {"source": str(path)}, "meetings": {"rate": 20}}
