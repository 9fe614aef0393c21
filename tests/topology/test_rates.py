"""Reading a matrix of meeting rates."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import io, sparse

from fmie import InputError
from fmie.topology.rates import load_rates

N = np.array([[0, 2, 0], [0.5, 0, 1], [0, 0, 0]])
FRAME = pd.DataFrame(N, list("abc"), list("abc"))
WRITERS = {
    "named.csv": lambda matrix, path: (
        pd.DataFrame(matrix).rename(index="m{}".format, columns="m{}".format).to_csv(path)
    ),
    "numbered.csv": lambda matrix, path: pd.DataFrame(matrix).to_csv(path),
    "bare.txt": lambda matrix, path: np.savetxt(path, matrix),
    "bare.csv": lambda matrix, path: np.savetxt(path, matrix, "%g", ","),
    "dense.npy": lambda matrix, path: np.save(path, matrix),
    "sparse.npz": lambda matrix, path: sparse.save_npz(path, sparse.csr_array(matrix)),
    "sparse.mtx": lambda matrix, path: io.mmwrite(path, sparse.coo_array(matrix)),
}


@pytest.mark.parametrize("name", WRITERS)
@given(
    matrix=st.integers(2, 5).flatmap(
        lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 1, 2, 3, 0.25]))
    )
)
def test_a_file_gives_back_every_rate_off_the_diagonal(tmp_path_factory, name, matrix):
    path = tmp_path_factory.getbasetemp() / name
    WRITERS[name](matrix, path)
    np.testing.assert_array_equal(load_rates(path).links.toarray(), matrix - np.diag(matrix.diagonal()))


def test_lists_of_rates_frames_and_graphs_keep_names_and_direction(tmp_path):
    (tmp_path / "list.csv").write_text("caller,callee,rate\na,b,1.5\nb,a,0.5\nb,c,1\na,b,0.5\n")
    (tmp_path / "dashes.csv").write_text(",c,a,b\na,0,-,2\nb,1,0.5,-\nc,,0,0\n")
    graph = nx.from_pandas_adjacency(FRAME, nx.DiGraph)
    for source in (tmp_path / "list.csv", tmp_path / "dashes.csv", FRAME[["c", "a", "b"]], graph):
        topology = load_rates(source)
        assert topology.names == list("abc")
        np.testing.assert_array_equal(topology.links.toarray(), N)


@pytest.mark.parametrize("text", ["NA,1,2\n1,NA,3\n2,3,NA\n", "-,1,2\n1,-,3\n2,3,-\n", ",4,2\n1,,3\n5,3,\n"])
def test_gaps_on_the_diagonal_do_not_make_names_of_the_first_rates(tmp_path, text):
    (tmp_path / "n.csv").write_text(text)
    links = load_rates(tmp_path / "n.csv").links
    assert (links.shape, links[0, 2], links[2, 1]) == ((3, 3), 2, 3)


def test_rates_that_are_nearly_symmetric_stay_as_they_are():
    assert load_rates([[0, 1], [1 + 1e-14, 0]]).links[1, 0] == 1 + 1e-14


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (",a,b\na,0,-1\nb,1,0\n", "line 2, under 'b': the rate '-1' is negative"),
        (",a,b,c\na,0,1,2\nb,1,0,2\nc,x,1,0\n", "line 4, under 'a': the rate 'x' is not a finite"),
        ("0,l,2\n1,0,2\n3,1,0\n", "line 1, under '1': the rate 'l' is not a finite"),
        (",a,b,c\na,0,,\nb,1,0,\nc,2,1,0\n", "line 2, under 'b': the rate is missing"),
        (",x,y,z\na,0,1,2\nb,1,0,2\n", "must be the same memories, and 'a'"),
        ("0,1,2\n1,0,2\n", "must be square, not 2 by 3"),
        ("caller,callee,rate\na,b,1\nb,a,inf\n", "line 3: the rate 'inf'"),
        ("caller,callee\na,b\n", "no rates"),
        (np.array([[0, 1], [np.nan, 0]]), "Row 1, column 0 of the matrix"),
        (sparse.csr_array([[0, -2.0], [1, 0]]), "Row 0, column 1 of the matrix"),
        (np.ones((2, 3)), "square"),
        ([[0, 1], [1]], "Row 1 of the matrix must hold 2 rates"),
        ([[0, "fast"], [1, 0]], "Row 0, column 1 of the matrix: 'fast'"),
        (FRAME.replace(1, -1), "Row 'b', column 'c' of the matrix"),
        (FRAME.rename(columns={"c": "d"}), "'c' as a row only"),
        ([], "empty"),
    ],
)
def test_a_bad_matrix_is_refused_with_the_cell_at_fault(tmp_path, source, message):
    if isinstance(source, str):
        (tmp_path / "n.csv").write_text(source)
        source = tmp_path / "n.csv"
    with pytest.raises(InputError, match=message):
        load_rates(source)


def test_an_array_file_runs_no_code_and_must_hold_one_matrix(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([[{}]], object))
    np.savez(tmp_path / "several.npz", a=N, b=N)
    for name in ("objects.npy", "several.npz"):
        with pytest.raises(InputError, match="cannot be read as one matrix"):
            load_rates(tmp_path / name)
