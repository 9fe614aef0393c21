import io

import numpy as np
import pandas as pd
import pytest

from fmie import InputError

SQUARE = ",dog,007,ice cream\ndog,1,0.5,0\n007,0.5,1,2\nice cream,0,2,1\n"
FEATURES = "exemplar,barks,has fur,meows\ndog,4,3,0\ncat,,2,4\n"


@pytest.mark.parametrize(
    "content",
    [
        SQUARE,
        "Similarities, 2024\n" + SQUARE,
        SQUARE.replace(",", ";").replace(".", ","),
        SQUARE.replace(",dog,007,ice cream", '"","dog","X007","ice.cream"'),
        SQUARE.replace(",dog,007,ice cream", "word,DOG,007,Ice Cream"),
        SQUARE.replace(",1", ",NA"),
        SQUARE[1:],
        "ice cream,007,dog,\n0,0.5,1,dog\n2,1,0.5,007\n1,2,0,ice cream\n",
        SQUARE + "Total,1.5,3.5,3\n",
        ",ice cream,dog,007\ndog,0,1,0.5\n007,2,0.5,1\nice cream,1,0,2\n",
        ",dog,007,ice cream\ndog,1,,\n007,0.5,1,\nice cream,0,2,1\n",
        "dog,007,ice cream\n0,0.5,0\n0.5,0,2\n0,2,0\n",
        '"","word","dog","007","ice cream"\n"1","dog",1,0.5,0\n"2","007",0.5,1,2\n"3","ice cream",0,2,1\n',
    ],
)
def test_a_square_matrix_however_it_is_saved(read, weights, content):
    graph = read(content)
    assert graph.names == ["dog", "007", "ice cream"]
    assert (weights(graph), graph.directed) == ({("007", "dog"): 0.5, ("007", "ice cream"): 2}, False)


@pytest.mark.parametrize("size", [3, 4, 5, 12])
def test_matrices_from_numpy_and_pandas(read, size):
    matrix = np.random.default_rng(size).integers(1, 9, (size, size)) * (1 - np.eye(size))
    saved, frame = io.StringIO(), pd.DataFrame(matrix)
    np.savetxt(saved, matrix)
    for content in (saved.getvalue(), frame.to_csv(), frame.to_csv(index=False)):
        graph = read(content)
        assert graph.directed
        assert graph.names == [str(index) for index in range(size)]
        assert np.array_equal(graph.links.toarray(), matrix)


def test_a_matrix_of_words_may_hold_words_that_head_edge_lists(read, weights):
    assert weights(read(",from,to,at\nfrom,0,2,0\nto,2,0,0\nat,0,0,0\n")) == {("from", "to"): 2}


@pytest.mark.parametrize(
    "content",
    [
        FEATURES,
        "feature,dog,cat\nbarks,4,0\nhas fur,3,2\nmeows,0,4\n",
        "exemplar,barks,has fur,meows,Total\ndog,4,3,0,7\ncat,0,2,4,6\n",
        "exemplar,barks,has fur,meows,kind\ndog,4,3,0,pet\ncat,0,2,4,pet\n",
        "meows,has fur,barks,flies,exemplar\n0,3,4,0,dog\n4,2,0,0,cat\n",
        ",sound,looks,\n" + FEATURES,
    ],
)
def test_concepts_by_features(read, weights, content):
    graph = read(content)
    assert weights(graph) == {
        ("barks", "dog"): 4,
        ("dog", "has fur"): 3,
        ("cat", "has fur"): 2,
        ("cat", "meows"): 4,
    }
    assert {name for name, is_concept in zip(graph.names, graph.concepts, strict=True) if is_concept} == {
        "dog",
        "cat",
    }


def test_logical_matrices(read, weights):
    assert weights(read(",a,b\na,FALSE,TRUE\nb,TRUE,FALSE\n")) == {("a", "b"): 1}


def test_layout_settles_a_table_that_could_be_either(read):
    table = "0 1 1\n1 2 1\n2 0 1\n"
    assert (read(table).directed, read(table, layout="matrix").directed) == (False, True)
    assert read("0 1 5\n1 0 2\n2 1 0\n", layout="edges").connectivity[0, 1] == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SQUARE.replace("1,2", "1,-2"), "line 3, under 'ice cream': the weight '-2' is negative"),
        (FEATURES.replace("2,4", "x,4"), "line 3, under 'has fur': the weight 'x'"),
        (SQUARE.rpartition("ice cream")[0], "line 3: the square matrix ends after 2 of 3 rows"),
        (FEATURES.removeprefix("exemplar") + "dog,1,1,1\n", "line 4: the row name 'dog' is repeated"),
        ("0 1 0 0 1\n1 0 0 0 1\n", "line 2: a matrix without names must be square"),
    ],
)
def test_bad_matrices(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
