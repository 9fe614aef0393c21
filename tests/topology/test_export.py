import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from fmie import InputError, load_topology
from fmie.cli.app import app

AWKWARD = [
    "=1+1",
    "+a",
    "-1",
    "@b",
    "'=c",
    "'",
    "NA",
    "007",
    "a,b",
    'say "x"',
    "# c",
    "é\n;",
    "source",
    "Total",
    "a\n# b\nc",
]
NAMES = st.sampled_from(AWKWARD) | st.text("ab1=-'\" ,;\t\n#<é", min_size=1, max_size=5).map(
    str.strip
).filter(bool)


def fmie_graph(*arguments):
    return CliRunner().invoke(app, ["graph", *map(str, arguments)])


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(NAMES, NAMES, st.floats(1e-300, 1e300)), min_size=1, max_size=8),
    st.booleans(),
    st.sampled_from(["g.csv", "g.csv.gz", "g.graphml"]),
)
def test_an_export_reads_back_as_the_same_graph(tmp_path, links, directed, name):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from(links)
    topology = load_topology(graph)
    topology.save(tmp_path / name, overwrite=True)
    again = load_topology(tmp_path / name)
    assert sorted(again.names) == sorted(topology.names)
    order = [again.index(name) for name in topology.names]
    assert np.array_equal(again.links[order][:, order].toarray(), topology.links.toarray())
    np.testing.assert_allclose(again.pagerank[order], topology.pagerank)


@pytest.mark.parametrize("name", ["g.csv", "g.graphml.gz"])
def test_an_export_keeps_order_and_concepts(tmp_path, name):
    topology = load_topology("cat-dog")
    topology.save(tmp_path / name)
    again = load_topology(tmp_path / name)
    assert (again.names, again.concepts.tolist()) == (topology.names, topology.concepts.tolist())


def test_networkx_reads_the_graphml(tmp_path):
    topology = load_topology("cat-dog")
    topology.save(tmp_path / "g.graphml")
    graph, expected = nx.read_graphml(tmp_path / "g.graphml"), topology.to_networkx()
    assert (graph.adj, dict(graph.nodes)) == (expected.adj, dict(expected.nodes))


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "g.graphml"
    path.write_text("earlier")
    for overwrite, message in ((False, "already exists"), (True, "control character")):
        with pytest.raises(InputError, match=message):
            load_topology(nx.Graph([("a\x1b", "b")])).save(path, overwrite=overwrite)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_the_command_says_how_a_file_was_read(tmp_path):
    (tmp_path / "g.csv").write_text("cue,target,fsg\n[red]a,b,1\nb,[red]a,2\nb,b,1\nc\x1b,d,1\n")
    result = fmie_graph(tmp_path / "g.csv")
    assert result.exit_code == 0
    for said in (
        "4 memories, 2 links, 2 components",
        "weight = fsg",
        "directed",
        "1 self-link",
        "[red]a",
        r"c\x1b",
    ):
        assert said in result.stdout


def test_the_command_cuts_exports_and_prints_json(tmp_path):
    path = tmp_path / "cut.csv"
    result = fmie_graph(
        "cat-dog", "--around", "barks, has fur", "--around", "meows", "--export", path, "--json"
    )
    facts = json.loads(result.stdout)
    assert (facts["memories"], facts["links"], facts["components"]) == (5, 4, 1)
    assert json.loads(fmie_graph(path, "--json").stdout)["top"] == facts["top"]
    assert fmie_graph("ring:3", "--export", path).exit_code == 2
    assert fmie_graph("ring:3", "--export", path, "--overwrite").exit_code == 0
    assert len(load_topology(path)) == 3


def test_the_command_gives_remedies_as_its_own_flags(tmp_path):
    (tmp_path / "g.csv").write_text("source,target,weight\na,b,-1\n")
    result = fmie_graph(tmp_path / "g.csv")
    assert result.exit_code == 2
    assert "g.csv, line 2" in result.stderr
    assert "--unweighted" in result.stderr
    assert fmie_graph(tmp_path / "g.csv", "--unweighted").exit_code == 0


def test_the_command_has_every_option():
    from fmie.topology import TopologyOptions

    text = fmie_graph("--help").stdout
    assert [key for key in TopologyOptions.model_fields if f"--{key.replace('_', '-')}" not in text] == []
