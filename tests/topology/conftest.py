import pytest
from scipy import sparse

from fmie import load_topology


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and load it."""

    def load(content, name="graph.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_topology(tmp_path / name, **options)

    return load


@pytest.fixture(scope="session")
def weights():
    """A graph's links as {(name, name): weight}, each pair in alphabetical order."""

    def by_name(topology):
        pairs, names = sparse.triu(topology.connectivity, format="coo"), topology.names
        return {
            tuple(sorted((names[i], names[j]))): w for i, j, w in zip(*pairs.coords, pairs.data, strict=True)
        }

    return by_name
