"""Any graph, written by other libraries in any layout that is read, comes back as it was."""

import io

import networkx as nx
import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NAMES = ["dog", "cat", "NA", "null", "ice cream", "café", "o'clock", "Dog2", "a-b"]
PAIRS = st.lists(st.sampled_from(NAMES), min_size=2, max_size=2, unique=True).map(tuple)
LINKS = st.dictionaries(PAIRS, st.integers(1, 999).map(lambda eighths: eighths / 8), min_size=1, max_size=12)
QUICK = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])


def directed(links):
    return nx.DiGraph((a, b, {"weight": weight}) for (a, b), weight in links.items())


def assert_same(topology, graph):
    assert sorted(topology.names) == sorted(graph)
    assert np.array_equal(topology.links.toarray(), nx.to_numpy_array(graph, topology.names))


@QUICK
@given(
    LINKS,
    st.permutations(["source", "target", "weight"]),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("|", "."), (" ", ".")]),
    st.booleans(),
    st.sampled_from(["", "\ufeff", "# a comment\n", "My norms\n\n"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_an_edge_list(read, links, order, marks, index, opening, line_end):
    graph = directed(links)
    frame = nx.to_pandas_edgelist(graph)[order]
    text = frame.to_csv(
        sep=marks[0], decimal=marks[1], index=index and marks[0] != " ", lineterminator=line_end
    )
    assert_same(read(opening + text, directed=True), graph)


@QUICK
@given(LINKS, st.sampled_from(",;\t"), st.sampled_from(["named", "rows numbered", "columns numbered"]))
def test_a_square_matrix(read, links, delimiter, form):
    graph = directed(links)
    frame = nx.to_pandas_adjacency(graph)
    if form == "rows numbered":
        frame.index = range(1, len(graph) + 1)
    elif form == "columns numbered":
        frame.columns = [f"V{number + 1}" for number in range(len(graph))]
    assert_same(read(frame.to_csv(sep=delimiter)), graph)


@QUICK
@given(LINKS, st.sampled_from(["graphml", "gexf", "gml", "pajek"]))
def test_a_graph_format(read, links, suffix):
    graph, file = directed(links), io.BytesIO()
    getattr(nx, f"write_{suffix}")(graph, file)
    assert_same(read(file.getvalue(), f"g.{suffix}"), graph)


@QUICK
@given(LINKS, st.sampled_from(",;\t"))
def test_an_adjacency_list(read, links, delimiter):
    graph, file = nx.DiGraph(list(links)), io.BytesIO()
    nx.write_adjlist(graph, file, delimiter=delimiter)
    assert_same(read(file.getvalue(), "g.adjlist", directed=True), graph)
