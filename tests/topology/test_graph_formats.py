import contextlib

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fmie import InputError, load_topology

WRITERS = {"graphml": nx.write_graphml, "gexf": nx.write_gexf, "gml": nx.write_gml, "net": nx.write_pajek}
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="name"/><key id="w" for="edge" attr.name="Weight"><default>7</default></key>
<graph edgedefault="undirected">
<edge source="n0" target="n1"><data key="w">2</data></edge>
<edge source="n1" target="n2" directed="true"/>
<node id="n0"><data key="n">a</data></node><node id="n1"><data key="n">b</data></node><node id="n2"/>
</graph></graphml>"""
GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed">
<attributes class="edge"><attribute id="0" title="p"/><attribute id="1" title="q"/></attributes>
<nodes><node id="0" label="a"/><node id="1" label="b"/></nodes><edges>
<edge source="0" target="1">
<attvalues><attvalue for="0" value="2"/><attvalue for="1" value="3"/></attvalues></edge>
</edges></graph></gexf>"""
GML = """Creator "x" # a comment
graph [ node [ id 1 label "a &amp; [b]" graphics [ id 9 ] ] node [ id 2 label NA ]
edge [ source 1 target 2 value 2 ]
edge [ source 1 target 2 value 3 ] directed 1 ]"""
PAJEK = """% a comment
*Vertices 5
1 "ice cream" 0.1 0.2
2 b
4 "d"
*Arcs :1 "first"
1 2 0.5 c Red
*Arcs :2 "second"
1 2 2
*Edges
2 3 c Blue
*Arcslist
4 1 2
"""


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("directed", [False, True])
def test_files_written_by_networkx(tmp_path, suffix, directed):
    graph = nx.gnm_random_graph(30, 40, seed=1, directed=directed)
    graph = nx.relabel_nodes(graph, {node: f"é & <{node}>" for node in graph} | {0: "NULL", 1: "007"})
    nx.set_edge_attributes(graph, {edge: index / 4 + 1 for index, edge in enumerate(graph.edges)}, "weight")
    WRITERS[suffix](graph, tmp_path / f"g.{suffix}")
    topology = load_topology(tmp_path / f"g.{suffix}")
    assert (topology.names, topology.directed) == (list(graph), directed)
    assert np.array_equal(topology.links.toarray(), nx.to_numpy_array(graph))


def test_the_keys_of_a_multigraph_are_not_weights(tmp_path, weights):
    nx.write_gexf(nx.MultiGraph([("a", "b"), ("a", "b"), ("b", "c")]), tmp_path / "g.gexf")
    assert weights(load_topology(tmp_path / "g.gexf")) == {("a", "b"): 1, ("b", "c"): 1}


def test_graphml_defaults_names_and_mixed_directions(read):
    graph = read(GRAPHML, "g.graphml")
    assert graph.names == ["a", "b", "n2"]
    assert graph.links.toarray().tolist() == [[0, 2, 0], [2, 0, 7], [0, 0, 0]]


def test_gexf_asks_which_attribute_is_the_weight(read, weights):
    with pytest.raises(InputError, match="'p' or 'q'"):
        read(GEXF, "g.gexf")
    assert weights(read(GEXF, "g.gexf", weight="q")) == {("a", "b"): 3}


def test_gml_with_repeated_links(read, weights):
    graph = read(GML, "g.gml")
    assert (weights(graph), graph.directed) == ({("NA", "a & [b]"): 5}, True)


def test_nodes_that_share_a_label_stay_apart(read):
    nodes = "".join(
        f'node [ id {key} label "{label}" ]' for key, label in enumerate(["bank", "bank", "river"])
    )
    assert read(f"graph [ {nodes} ]", "g.gml").names == ["bank (0)", "bank (1)", "river"]


def test_pajek_sections(read):
    graph = read(PAJEK, "g.net")
    assert graph.names == ["ice cream", "b", "3", "d", "5"]
    assert dict(graph.links.todok()) == {(0, 1): 2.5, (1, 2): 1, (2, 1): 1, (3, 0): 1, (3, 1): 1}


def test_pajek_two_mode_matrix(read, weights):
    graph = read("*Vertices 3 1\n1 dog\n2 barks\n3 meows\n*Matrix\n10 0\n", "g.net")
    assert (weights(graph), graph.concepts.tolist()) == ({("barks", "dog"): 10}, [True, False, False])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.graphml", GRAPHML.replace(">2<", ">-2<"), "line 4: the weight '-2' is negative"),
        ("g.graphml", GRAPHML.replace('target="n2"', 'target="n9"'), "line 5: no node has the id 'n9'"),
        ("g.graphml", GRAPHML[:-20], "line 6: the XML is damaged or cut short"),
        ("g.graphml", GRAPHML.replace('id="n1"', 'id="n0"'), "line 6: this node repeats the id"),
        ("g.graphml", "<html/>", "line 1: 'html' opens neither"),
        ("g.gml", GML.replace("value 3", 'value "x"'), "line 4: the weight 'x'"),
        ("g.gml", GML[:-2], "line 2: the file ends before"),
        ("g.gml", GML + "]", "line 4: ']' is out of place"),
        ("g.net", PAJEK.replace("1 2 2", "1 2 x"), "line 9: the weight 'x'"),
        ("g.net", PAJEK + "4 6\n", "line 14: no node has the id '6'"),
        ("g.net", PAJEK[:50], "ends before any"),
        ("g.net", "*Vertices 99999999999\n*Arcs\n", "line 1: .Vertices needs their number"),
        ("g.json", "{}", "format that is not read"),
    ],
)
def test_bad_files_name_their_line(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


SAMPLES = [
    ("g.graphml", GRAPHML),
    ("g.gexf", GEXF.replace("q", "weight")),
    ("g.gml", GML),
    ("g.net", PAJEK),
    ("g.csv", 'cue,target,weight\n"a, b",c,1\nc,d,0.5\n'),
    ("g.csv", ",a,b\na,0,1\nb,2,0\n"),
]
EDITS = st.lists(
    st.tuples(st.integers(0, 400), st.integers(0, 6), st.text('\n\t ,;"[]<>*#-.0189e', max_size=3)),
    max_size=4,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(SAMPLES), EDITS)
def test_a_damaged_file_gives_a_sound_graph_or_an_input_error(read, sample, edits):
    name, text = sample
    assert read(text, name).link_count > 0
    for at, length, inserted in edits:
        at %= len(text) + 1
        text = text[:at] + inserted + text[at + length :]
    with contextlib.suppress(InputError):
        graph = read(text, name)
        assert len(set(graph.names)) == len(graph)
        assert (graph.connectivity.data > 0).all()
        assert graph.pagerank.sum() == pytest.approx(1)
