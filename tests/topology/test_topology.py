import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from fmie import InputError, load_topology
from fmie.topology import bundled_topologies, source_files

NORMS = "concept,feature,pf\n" + "".join(
    f"{concept},f{feature},{feature + 1}\n"
    for concept, features in (("cat", range(12)), ("dog", range(6, 20)), ("eel", range(30, 33)))
    for feature in features
)


def test_cat_dog():
    topology = load_topology("cat-dog")
    graph = topology.to_networkx()
    assert (len(topology), topology.link_count, topology.directed) == (22, 27, False)
    assert (graph.degree["cat"], graph.degree["dog"], len(nx.common_neighbors(graph, "cat", "dog"))) == (
        13,
        14,
        7,
    )
    assert [name for name, is_concept in graph.nodes(data="concept") if is_concept] == ["cat", "dog"]
    assert "McRae" in " ".join(topology.reading.sentences())
    assert "22 memories" in bundled_topologies()["cat-dog"]


@pytest.mark.parametrize("source", ["cat-dog", "path:1", "random:50:1", np.eye(3, k=1, dtype=int)])
def test_connectivity_has_the_form_that_kernels_take(source):
    topology = pickle.loads(pickle.dumps(load_topology(source)))
    for matrix in (topology.connectivity, topology.shuffled().connectivity):
        assert (matrix.dtype, matrix.indices.dtype, matrix.indptr.dtype) == (np.float64, np.int32, np.int32)
        assert matrix.has_canonical_format
        assert (matrix != matrix.T).nnz == 0


def test_components_are_numbered_by_size():
    assert load_topology(nx.Graph({0: [], 1: [2], 3: [4, 5]})).component.tolist() == [2, 1, 0, 1, 0, 0]


def test_sparse_matrices():
    matrix = sparse.coo_matrix(([1, 2, 5, 7], ([0, 0, 1, 2], [1, 1, 0, 2])), shape=(3, 3))
    topology = load_topology(matrix)
    assert topology.directed
    assert topology.connectivity.toarray().tolist() == [[0, 5, 0], [5, 0, 0], [0, 0, 0]]
    assert not load_topology(topology.connectivity).directed


def test_a_topology_keeps_its_damping_when_cut_again():
    topology = load_topology("cat-dog", damping=0.5)
    assert load_topology(topology) is topology
    assert load_topology(topology, around="cat").damping == 0.5
    assert np.array_equal(load_topology(topology, damping=0.85).pagerank, load_topology("cat-dog").pagerank)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("catdog", {}, "Did you mean 'cat-dog'"),
        ("smallworld:40", {}, "Did you mean 'small-world:40'"),
        ("no/such.csv", {}, "There is no file no.such.csv"),
        ([], {}, "empty"),
        (5, {}, "cannot be read from"),
        (nx.Graph(), {}, "no memories"),
        (nx.Graph([(1, "1")]), {}, "both written '1'"),
        (nx.Graph([("a", "b", {"weight": -1})]), {}, "'a', 'b': the weight '-1' is negative"),
        (np.ones((2, 3)), {}, "must be square"),
        (np.full((2, 2), np.nan), {}, "Row 0, column 0"),
        ("cat-dog", {"dampening": 1}, "Did you mean 'damping'"),
        ("cat-dog", {"damping": 1.5}, "damping must be at most 1, not 1.5"),
        ("cat-dog", {"damping": True}, "damping must be a number, not true"),
        ("cat-dog", {"encoding": "rot13"}, "must be a text encoding.*not 'rot13'"),
        ("cat-dog", {"around": "dgo"}, "no memory 'dgo'. Did you mean 'dog'"),
        ("cat-dog", {"radius": 2}, "around is not"),
        ("cat-dog", {"features": 2}, "concepts is not"),
        ("cat-dog", {"concepts": "barks"}, "is a feature"),
        ("cat-dog", {"min_weight": 2}, "has no weights"),
    ],
)
def test_bad_sources_and_options(source, options, message):
    with pytest.raises(InputError, match=message):
        load_topology(source, **options)


@pytest.mark.parametrize("radius", [0, 1, 3])
def test_a_neighbourhood_ignores_direction(radius):
    graph = nx.gnm_random_graph(80, 100, seed=1, directed=True)
    near = set().union(*(nx.ego_graph(graph, centre, radius, undirected=True) for centre in (3, 7)))
    expected = nx.DiGraph()
    expected.add_nodes_from(sorted(near))
    expected.add_edges_from(graph.subgraph(near).edges)
    topology = load_topology(graph, around=[3, "7"], radius=radius)
    assert topology.names == [str(node) for node in expected]
    assert np.array_equal(topology.links.toarray(), nx.to_numpy_array(expected))
    assert np.array_equal(topology.pagerank, load_topology(expected).pagerank)


def test_threshold_comes_before_the_largest_component(read, weights):
    assert len(read(NORMS, largest_component=True)) == 22
    assert len(read(NORMS, min_weight=31)) == len(read(NORMS))
    kept = read(NORMS, min_weight=31, largest_component=True, weighted=False)
    assert weights(kept) == {("eel", f"f{feature}"): 1 for feature in (30, 31, 32)}
    assert weights(read(",a,b,c\na,1,-.4,.6\nb,-.4,1,.1\nc,.6,.1,1\n", min_weight=0.5)) == {("a", "c"): 0.6}
    with pytest.raises(InputError, match="the heaviest is 33"):
        read(NORMS, min_weight=40)


def test_features_are_drawn_for_each_concept(read, weights):
    header, *rows = NORMS.splitlines()
    drawn = read(NORMS, concepts=["cat", "dog"], features=5, seed=4)
    assert len(drawn) == 12
    assert weights(drawn) == {
        pair: w for pair, w in weights(read(NORMS)).items() if set(pair) <= set(drawn.names)
    }
    assert weights(
        read("\n".join([header, *rows[::-1]]), concepts=["cat", "dog"], features=5, seed=4)
    ) == weights(drawn)
    assert weights(read(NORMS, concepts=["cat", "dog"], features=5, seed=5)) != weights(drawn)
    assert "eel had only 3 features left to draw." in read(NORMS, concepts="eel").reading.notes


@pytest.mark.parametrize("source", ["small-world:60:6:0", "scale-free:3000:3"])
def test_shuffling_keeps_degrees_weights_and_pagerank(source):
    upper = sparse.triu(load_topology(source).connectivity)
    upper.data = np.arange(1.0, upper.nnz + 1)
    topology = load_topology(upper + upper.T)
    before, after = topology.connectivity, topology.shuffled(1).connectivity
    assert np.array_equal(before.indptr, after.indptr)
    assert np.array_equal(np.sort(before.data), np.sort(after.data))
    assert np.array_equal(topology.shuffled(1).pagerank, topology.pagerank)
    assert not after.diagonal().any()
    assert before.multiply(after).nnz < 0.2 * before.nnz
    assert (
        (after != topology.shuffled(1).connectivity).nnz
        == 0
        < (after != topology.shuffled(2).connectivity).nnz
    )


def test_shuffled_features_still_belong_to_concepts():
    topology = load_topology("cat-dog")
    shuffled = topology.shuffled(3).connectivity
    row, column = shuffled.nonzero()
    assert (topology.concepts[row] != topology.concepts[column]).all()
    assert (shuffled != topology.connectivity).nnz


def test_source_files_are_relative_to_a_base(tmp_path):
    for name in ("b.csv", "a.csv"):
        (tmp_path / name).touch()
    assert source_files("*.csv", tmp_path) == [tmp_path / "a.csv", tmp_path / "b.csv"]
    assert source_files("cat-dog", tmp_path) == source_files("ring:5", tmp_path) == []


def test_options_and_sources_import_nothing_heavy():
    code = "import sys, fmie.topology.options, fmie.topology.sources; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "pyarrow", "networkx"} & set(loaded.split())
