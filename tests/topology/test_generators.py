import networkx as nx
import numpy as np
import pytest

from fmie import InputError, load_topology


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("complete:6", nx.complete_graph(6)),
        ("complete:1", nx.empty_graph(1)),
        ("path:5", nx.path_graph(5)),
        ("ring:7", nx.cycle_graph(7)),
        ("ring:2", nx.path_graph(2)),
        ("star:6", nx.star_graph(5)),
        ("grid:4x3", nx.grid_2d_graph(4, 3)),
        ("grid:12", nx.grid_2d_graph(3, 4)),
        ("small-world:9,4,0", nx.watts_strogatz_graph(9, 4, 0)),
        ("small-world:5:p=1", nx.complete_graph(5)),
        ("random:7:p=1", nx.complete_graph(7)),
        ("random:7:degree=0", nx.empty_graph(7)),
    ],
)
def test_regular_graphs_match_networkx(source, expected):
    topology = load_topology(source)
    assert topology.names == [str(index) for index in range(len(expected))]
    assert np.array_equal(topology.connectivity.toarray(), nx.to_numpy_array(expected))


@pytest.mark.parametrize("source", ["small-world:200", "scale-free:200", "random:200"])
def test_the_seed_decides_a_random_graph(source):
    first, again, other = (load_topology(source, seed=seed).connectivity for seed in (1, 1, 2))
    assert (first != again).nnz == 0 < (first != other).nnz


def test_scale_free_degrees_follow_the_known_law():
    count, m = 30_000, 3
    topology = load_topology(f"scale-free:{count}:m={m}")
    assert (topology.link_count, topology.component.max()) == ((count - m) * m, 0)
    degree, k = np.diff(topology.connectivity.indptr), np.arange(m, 15)
    expected = count * 2 * m * (m + 1) / (k * (k + 1) * (k + 2))
    assert (abs(np.bincount(degree)[k] - expected) < 4 * np.sqrt(expected)).all()


def test_small_world_rewires_a_share_p():
    topology, ring = load_topology("small-world:5000:k=6:p=0.2"), load_topology("small-world:5000:k=6:p=0")
    moved = 15_000 - topology.connectivity.multiply(ring.connectivity).nnz / 2
    assert topology.link_count == 15_000
    assert abs(moved - 3000) < 4 * np.sqrt(15_000 * 0.2 * 0.8)


@pytest.mark.parametrize("setting", ["degree=4", "4", "p=0.0008", "0.0008"])
def test_random_degrees_are_poisson(setting):
    degree = np.diff(load_topology(f"random:5001:{setting}").connectivity.indptr)
    assert abs(degree.mean() - 4) < 4 * np.sqrt(2 * 4 / 5001)
    assert abs(degree.var() - 4) < 4 * np.sqrt((4 + 2 * 4**2) / 5001)


@pytest.mark.parametrize(
    "source",
    [
        *("complete:100000", "ring:1e12", "grid:1e5x1e5", "random:1e6:p=0.5", "scale-free:1e7:50", "path:0"),
        *(
            "path:-3",
            "path:2.5",
            "path:nan",
            "path:",
            "star:many",
            "ring:3x3",
            "ring:5:2",
            "small-world:9:k=3",
        ),
        *("small-world:9:q=1", "small-world:9:p=2", "scale-free:3:m=3", "random:9:degree=2:p=0.1"),
    ],
)
def test_absurd_or_misspelt_generators_are_refused(source):
    with pytest.raises(InputError, match="The pattern is"):
        load_topology(source)
