"""Files as people keep them. Each in cases/ stands for a kind, and has others of that kind beside it here."""

import gzip
import io
import itertools
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import fmie
from fmie import InputError, load_topology

CASES = Path(__file__).parent / "cases"


def links(text):
    """Weights by pair, from "a-b=2 b-c"."""
    parts = [link.partition("=") for link in text.split()]
    return {tuple(sorted(pair.split("-"))): float(weight or 1) for pair, _, weight in parts}


OWLS = "owl-night=3 bat-night=2 bat-cave=5 owl-bat"
READ = [
    ("row-numbers.csv", {}, "owl-bat=.5 owl-cat=.2 cat-fox=.7"),
    ("three-column-matrix.csv", {}, "owl-bat=.5 owl-cat=.2"),
    ("column-numbers.csv", {}, "owl-bat owl-cat"),
    ("count-line.txt", {"header": True}, "101-205 205-317 317-101 317-440 440-205"),
    ("lgl.lgl", {}, OWLS),
    ("typo-matrix.csv", {"layout": "features"}, "dog-cat dog-mouse=9 cat-mouse=5 mose-dog=9 mose-cat=5"),
    ("numeric-columns.csv", {}, "1-2=3 2-3=1 3-4=2 4-1=5"),
    ("second-header.csv", {}, "owl-night bat-night"),
    ("rt-weight.csv", {}, "owl-night bat-night owl-spoon"),
    ("time-weight.txt", {"weighted": False}, "1-2 3-4 5-2"),
    ("label-weight.gml", {}, "a-b b-c"),
    ("pajek-entity.net", {}, "o'clock-time=4 café-time"),
    ("changing-weight.gexf", {"weighted": False}, "owl-night night-bat"),
    ("cue-feature.csv", {}, "owl-flies=12 owl-feathers=9 bat-flies=7 bat-caves=4"),
    ("numbered-ends.txt", {}, "11-12=3 12-13=5 13-14=2"),
    ("raw-responses.csv", {}, "owl-night=2 owl-bird=2 owl-wise owl-hoot bat-night bat-cave bat-ball"),
    ("sif.sif", {}, "owl-night bat-night bat-cave owl-bat"),
    ("nx-comma.csv", {}, OWLS),
    ("adjacency-list.csv", {"layout": "adjacency"}, "owl-night owl-bat bat-night bat-cave night-moon"),
    ("headerless.txt", {"header": False}, "sofa-couch big-large large-huge huge-big quick-fast fast-rapid"),
    ("hash-heading.csv", {}, "fruta-pera fruta-uva verde-pera verde-col"),
]


@pytest.mark.parametrize(("name", "options", "expected"), READ)
def test_cases_that_are_read(weights, name, options, expected):
    graph, expected = load_topology(CASES / name, **options), links(expected)
    assert weights(graph) == expected
    assert set(graph.names) == set(itertools.chain(*expected))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("count-line.txt", "line 1: this line may count the memories and links.*header"),
        ("matrix-market.txt", "is a Matrix Market file, a format that is not read"),
        ("typo-matrix.csv", "line 4: .*'mose'.*layout"),
        ("time-weight.txt", "a time.*'column 3'.*weighted = false"),
        ("second.paj", "line 12: a second network"),
        ("changing-weight.gexf", "line 5: 'Weight' changes over time.*weighted = false"),
        ("adjacency-list.csv", 'layout = "adjacency"'),
        ("headerless.txt", "may be column names or the first link.*header"),
    ],
)
def test_cases_that_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_topology(CASES / name)


def test_a_nested_graph_has_its_own_direction(read):
    text = (CASES / "nested.graphml").read_text().replace("</node>", '</node><edge source="g" target="a"/>')
    assert set(load_topology(CASES / "nested.graphml").links.todok().keys()) == {(1, 2), (2, 3)}
    assert set(read(text, "g.graphml").links.todok().keys()) == {(1, 2), (2, 3), (0, 1), (1, 0)}


def test_a_label_is_never_displaced_by_another_nodes_id(weights):
    assert weights(load_topology(CASES / "blank-label.net")) == {("1", "one"): 5, ("1 (1)", "one"): 1}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("g.csv", ",a,b,c\n0,0,2,0\n1,2,0,3\n2,0,3,0\n", "a-b=2 b-c=3"),
        ("g.csv", ",é,b\ne\u0301,0,2\nb,2,0\n", "é-b=2"),
        ("g.csv", "concept,p,q,r\n,-,-,-\na,0,2,1\n", "a-q=2 a-r"),
        ("g.csv", "source,target,weight,note\nb,a,1,\nsum,total,2,\n", "a-b sum-total=2"),
        ("g.csv", "Unnamed: 0,a,b\n0,1,2\n1,2,1\n", "a-b=2"),
        ("g.csv", ",0,1,2\na,0,2,0\nb,2,0,3\nc,0,3,0\n", "a-b=2 b-c=3"),
        ("g.csv", "word,X1,X2,X3\na,0,2,0\nb,2,0,3\nc,0,3,0\n", "a-b=2 b-c=3"),
        ("g.txt", '"a" "b" "c"\n"1" 0 2 0\n"2" 2 0 3\n"3" 0 3 0\n', "a-b=2 b-c=3"),
        ("g.csv", '"","V1","V2","V3"\n"1",0,2,0\n"2",2,0,3\n"3",0,3,0\n', "1-2=2 2-3=3"),
        (
            "g.csv",
            '"","V1","V2","V3"\n"1",7,8,2\n"2",8,9,3\n"3",9,7,4\n"4",1,7,4\n',
            "7-8=2 8-9=3 9-7=4 1-7=4",
        ),
        ("g.csv", '"","i","j","weight"\n"1",7,8,2\n"2",8,9,3\n"3",9,7,4\n', "7-8=2 8-9=3 9-7=4"),
        ("g.csv", "u,v,weight,year,km\n1,2,3,1990,5\n2,3,1,1991,7\n", "1-2=3 2-3"),
        ("g.csv", "id1,id2,cosine\n1,2,.5\n2,3,.25\n", "1-2=.5 2-3=.25"),
        ("g.csv", "from,to,n\na,b,4\n", "a-b=4"),
        ("g.csv", "from,to,edgeWeight,RT_ms\na,b,4,600\n", "a-b=4"),
        ("g.csv", "prime,target,subject,mean_rt\na,b,1,600\n", "a-b"),
        ("g.csv", "V1,V2\nV3,V4\n", "V1-V2 V3-V4"),
        ("g.csv", "V1,V2\na,b\n", "a-b"),
        ("g.csv", "#a,#b\n#c,#d\n", "#a-#b #c-#d"),
        ("g.csv", "participantID,cue,response\n1,a,b\n2,a,b\n3,a,NA\n3,c,b\n", "a-b=2 c-b"),
        ("g.csv", "cue,R1,R2\na,b,No more responses\na,c,b\nd,b,\n", "a-b=2 a-c d-b"),
        ("g.csv", "a;b;{'weight': 3, 'color': 'red'}\nb;c;{'color': 'red', 'weight': 2}\n", "a-b=3 b-c=2"),
        ("g.csv", "a,b,{}\nb,c,{}\n", "a-b b-c"),
        ("g.sif", "a pp b c\nb pd c\n", "a-b a-c b-c"),
        ("g.adjlist", "# made by networkx\na b c\nb c\nc\n", "a-b a-c b-c"),
        ("g.txt", "# a\nb 2\nc\n# b\nc 3\n", "a-b=2 a-c b-c=3"),
        ("g.txt", '*Vertices 2\n1 "a"\n2 "b"\n*Edges\n1 2 3\n', "a-b=3"),
        ("g.txt", "graph [ node [ id a ] node [ id b ] edge [ source a target b ] ]", "a-b"),
        ("g.paj", "*Network n\n*Vertices 2\n*Edges\n1 2\n*Vector v\n*Vertices 2\n0.5\n0.2\n", "1-2"),
    ],
)
def test_others_of_each_kind_are_read(read, weights, name, content, expected):
    assert weights(read(content, name)) == links(expected)


@pytest.mark.parametrize(
    ("content", "message", "options", "count"),
    [
        ("source,target,score\na,b,3\n", "whether 'score'", {"weight": "score"}, 1),
        ("von,nach,Wert\na,b,3\nb,c,1\n", "whether 'Wert'", {"weight": "Wert"}, 2),
        ("cue,target,target_frequency\na,b,3\n", "whether 'target_frequency'", {"weighted": False}, 1),
        ("a b 1999\nb c 2004\n", "a time", {"weight": 3}, 2),
        ("3 2\na b\nb c\n", "may count", {"header": True}, 2),
        ("3 3 2\n1 2 5\n2 3 6\n", "may count", {"header": True}, 2),
        ("3 2\n1 2 5\n2 3 6\n", "may count", {"header": True}, 2),
        ("p,q,weight,r,s\n1,2,3,4,5\n2,3,1,6,7\n", "which two.*columns", {"columns": ["p", "q"]}, 2),
        ("id,p,q,r,s\n7,1,0,0,2\n9,0,3,0,0\n", 'layout = "matrix"', {"layout": "matrix"}, 3),
        (",a,b,c\na,0,1,0\nB ,1,0,2\nx,0,2,0\n", "'x'", {"layout": "features"}, 4),
        ("a,b\nb,c\nc,d\nd,e,f,g\n", 'layout = "adjacency"', {"layout": "adjacency"}, 6),
        ("1 2 3\n2 3 4\n3 4\n", 'layout = "adjacency"', {"layout": "adjacency"}, 5),
    ],
)
def test_others_of_each_kind_are_refused_until_an_option_settles_them(read, content, message, options, count):
    with pytest.raises(InputError, match=message):
        read(content)
    assert read(content, **options).link_count == count


def test_the_first_row_is_judged_alike_in_any_order_of_the_others(read):
    for rows in itertools.permutations(["n3,n4", "a,b", "b,c"]):
        assert read("\n".join(["n1,n2", *rows, ""])).link_count == 4


def zipped():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("graph.csv", "source,target\na,b\n")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("g.zip", zipped(), "a zip archive"),
        ("g.csv", zipped(), "a zip archive"),
        ("g.rda", gzip.compress(b"RDX3\nX\n"), "an R data file"),
        ("g.gz", gzip.compress(b"X\n\0\0\0\3"), "an R data file"),
        ("g.csv", gzip.compress(b"a,b\n"), "a gzip file"),
        ("g.txt", '{"nodes": [], "links": []}', "a JSON file"),
        ("g.csv", '[\n {"source": "a", "target": "b"}\n]', "a JSON file"),
        ("g.txt", "digraph G {\n a -> b\n}\n", "a Graphviz file"),
        ("g.txt", "DL n=3\nformat = edgelist1\ndata:\n1 2\n", "a UCINET"),
    ],
)
def test_a_format_that_is_not_read_is_refused_as_what_it_is(read, name, content, kind):
    with pytest.raises(InputError, match=f"is {kind}.*not read"):
        read(content, name)


@pytest.mark.parametrize("bad", ["\0", "\ud800"])
def test_a_name_that_cannot_be_stored_is_mended(tmp_path, bad):
    graph = load_topology(nx.Graph([(f"a{bad}", "b")]))
    assert (graph.names, graph.index(f"a{bad}")) == (["a\ufffd", "b"], 0)
    for name in ("g.csv", "g.graphml"):
        graph.save(tmp_path / name)
        assert load_topology(tmp_path / name).names == graph.names
    with pytest.raises(InputError, match="both written"):
        load_topology(nx.Graph([(f"a{bad}", "a\ufffd")]))


def test_a_run_on_such_names_is_saved(tmp_path):
    graph = nx.Graph([("a\0", "b\ud800")])
    result = fmie.run({"topology": {"source": graph}, "uses": {"script": [{"memory": "a\0", "time": 0}]}})
    fmie.save_result(result, tmp_path / "result.nc")
    assert fmie.open_result(tmp_path / "result.nc").memory.values.tolist() == ["a\ufffd", "b\ufffd"]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        *(("cat-dog", {key: value}) for key, value in [("seed", 1), ("header", True), ("weight", "w")]),
        ("ring:5", {"seed": 1}),
        ("ring:5", {"encoding": "cp1252"}),
        ("ring:5", {"directed": True}),
        ("cat-dog", {"seed": 1, "concepts": "dog", "features": "all"}),
        (np.ones((2, 2)), {"weight": "w"}),
        (nx.path_graph(2), {"columns": [1, 2]}),
        (CASES / "rt-weight.csv", {"sheet": 1}),
        (CASES / "label-weight.gml", {"layout": "edges"}),
        (CASES / "nested.graphml", {"encoding": "cp1252"}),
        (CASES / "sif.sif", {"weight": 2}),
        (CASES / "row-numbers.csv", {"columns": [1, 2], "layout": "matrix"}),
    ],
)
def test_an_option_that_cannot_act_is_refused(source, options):
    with pytest.raises(InputError, match=f"^{next(iter(options))} has no effect, because"):
        load_topology(source, **options)


def test_an_option_may_act_on_some_of_the_files_or_be_at_its_default(tmp_path):
    pd.DataFrame({"source": ["owl"], "target": ["moon"]}).to_excel(tmp_path / "g.xlsx", index=False)
    assert load_topology([tmp_path / "g.xlsx", CASES / "sif.sif"], sheet=1).link_count == 5
    assert len(load_topology("ring:5", seed=0, radius=1, features=10, encoding="utf-8", sheet=None)) == 5


def test_all_features_of_the_chosen_concepts(weights):
    graph = load_topology(CASES / "cue-feature.csv", concepts="bat", features="all")
    assert weights(graph) == links("bat-flies=7 bat-caves=4")
    assert len(load_topology("cat-dog", concepts=["cat", "dog"], features="all")) == 22
