import gzip

import numpy as np
import openpyxl
import pytest

from fmie import InputError, load_topology

CLEAN = "source,target,weight\ndog,cat,0.5\ncat,ice cream,2\ndog,bone,1.25\n"
LINKS = {("cat", "dog"): 0.5, ("cat", "ice cream"): 2, ("bone", "dog"): 1.25}
SAME = {
    "clean": CLEAN,
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned spaces": 'source target weight\n dog  cat  0.5\n cat "ice cream"\t2\n dog bone 1.25 \n',
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": 'source, target, weight\n"dog", "cat" , "0,5"\ncat, "ice cream", 2\ndog, bone, 1.25\n',
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Links from dog to cat\n\n" + CLEAN,
    "title with commas": "Norms, wave 2, 2024\nMy lab,,\n,,\n" + CLEAN,
    "title above semicolons": "Norms, wave 2\n" + CLEAN.replace(",", ";"),
    "comments": "# a note\n" + CLEAN + "# dog,fox,3\n",
    "header in a comment": "# Nodes: 4\n# " + CLEAN,
    "a comment with known words": '# links from dog to cat\ndog cat 0.5\ncat "ice cream" 2\ndog bone 1.25\n',
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "case and order": "WEIGHT,Target,Source\n0.5,cat,dog\n2,ice cream,cat\n1.25,bone,dog\n",
    "write.csv": '"","x","y","w"\n"1","dog","cat",0.5\n"2","cat","ice cream",2\n"3","dog","bone",1.25\n',
    "write.table": '"from" "to" "w"\n"1" "dog" "cat" 0.5\n"2" "cat" "ice cream" 2\n"3" "dog" "bone" 1.25\n',
    "pandas without names": CLEAN.replace("source,target,weight", "0,1,2"),
    "no header": CLEAN.partition("\n")[2],
    "unknown header": CLEAN.replace("source,target,weight", "von,nach,Stärke"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "optional remarks": CLEAN.replace("weight", "weight,remarks").replace("2\n", "2,checked\n"),
    "units and totals": CLEAN.replace("weight\n", "weight\n,,(share)\n") + "Total,,3.75\n",
    "footnote": CLEAN + ",,\nCollected in 2024,,\n",
    "files joined": CLEAN.replace("dog,bone", "source,target,weight\ndog,bone"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, weights, form):
    graph = read(SAME[form])
    assert (graph.names, weights(graph), graph.directed) == (
        ["dog", "cat", "ice cream", "bone"],
        LINKS,
        False,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\na,b,-1\n", "line 6: the weight '-1' is negative"),
        ("title\n" + CLEAN + "a,b,many\n", "line 6: the weight 'many' is not a finite"),
        (CLEAN + '"a\nb",c,1\na,b,inf\n', "line 7: the weight 'inf'"),
        ("a,b,n/a\nb,c,1\nc,d,2\n", "line 1: the weight 'n/a'"),
        ("source,target,w\na,b,NA\nb,c,NA\nc,d,2\n", "line 2: the weight 'NA'"),
        ("source,target,w\na,b,50%\n", "line 2: the weight '50%'"),
        ("source,target\n1,2,0.5\n2,3,0.7\n", "line 2: there are 3 cells"),
        ("source,target\na,b\nb,", "line 3: the file ends in the middle"),
        (CLEAN + "a,b,\n", "line 5: the weight is missing"),
        (CLEAN + "a,,3\n", "line 5: the name in target is missing"),
        (CLEAN + "a,b,0,5\n", "line 5: there are 4 cells"),
        (CLEAN + "a,b", "line 5: the file ends in the middle"),
        (CLEAN + "a;b;1\nb,c,1\n", "line 5: 'a;b;1' is one cell"),
        (CLEAN + '"a,b,1\nb,c,1\n', "line 5: a quoted cell does not end"),
        ('source,target,weight\na,b,"1,200"\n', "line 2: the mark in '1,200'"),
        ("source;target;weight\na;b;0,5\nb;c;1.200\n", "line 3: the mark in '1.200'"),
        (CLEAN.encode() + b"caf\xe9,b,1\n", "line 5: this is not utf-8"),
        (CLEAN.encode("utf-16-le"), "line 1: a NUL"),
        ("", "line 1: the file is empty"),
        pytest.param("a," * 200_000, "past the limit", id="one endless line"),
        ("\n \n", "line 1: the file holds no rows"),
        ("source,target\n", "line 1: there are no rows"),
        ("dog\ncat\n", "line 1: there is only one column"),
        ("left,right\ndog,cat\n", "line 1: 'left' and 'right' may be column names"),
        ("dog,is,pet\ndog,has,fur\n", "line 1: it is not clear which two"),
        ("source,target,p,q\na,b,1,2\n", "not clear whether 'p' or 'q' holds the weights"),
        ("source,target,distance\na,b,1\n", "not clear whether 'distance'"),
        ("source,target,weight\na,b,1e308\na,b,1e308\n", "too large"),
    ],
)
def test_bad_input_names_its_file_and_line(read, content, message):
    with pytest.raises(InputError, match=rf"graph\.csv.*{message}"):
        read(content)


def test_names_stay_as_written(read):
    names = ["NULL", "NA", "nan", "007", "7", "1.0", "ice cream", "café", "True", "#1", "Dog", "dog", "'tis"]
    assert read("source,target\n" + "".join(f"hub,{name}\n" for name in names)).names == ["hub", *names]


def test_an_accent_stored_apart_is_the_same_letter(read):
    graph = read("source,target\ncafe\u0301,tea\ncafé,milk\n")
    assert graph.names == ["café", "tea", "milk"]
    assert graph.index("cafe\u0301") == 0


def test_repeats_add_up_and_opposites_take_the_larger(read, weights):
    graph = read("cue,target,weight\na,b,1\na,b,2\nb,a,2.5\nc,c,9\nd,a,0\n")
    assert (graph.names, weights(graph)) == (list("abcd"), {("a", "b"): 3})
    assert graph.links[1, 0] == 2.5
    reading = graph.reading
    assert (reading.repeated, reading.opposite, reading.self_links, reading.zero_weights) == (1, 1, 1, 1)


def test_repeats_without_weights_count_once(read, weights):
    assert weights(read("source,target\na,b\na,b\nb,a\n")) == {("a", "b"): 1}


def test_a_row_with_one_name_is_a_memory_without_a_link(read, weights):
    graph = read("source,target\na,b\n,c\nd,\n")
    assert (graph.names, weights(graph)) == (list("abcd"), {("a", "b"): 1})


@pytest.mark.parametrize(
    ("content", "link", "directed"),
    [
        (
            "domain\tfeature type\tconcept\tfeature\tpf\tparticipant list\nliving\tx\tdog\tbarks\t9\tp1\n",
            9,
            False,
        ),
        ("Concept\tFeature\tRank_PF\tProd_Freq\tCPF\ndog\tbarks\t1\t28\t3\n", 28, False),
        ("cue\tresponse\tR1\tN\tR1.Strength\ndog\tbarks\t5\t100\t0.05\n", 0.05, True),
        (
            "<PRE>\nCUE, TARGET, NORMED?, #G, #P, FSG, BSG\ndog, barks, NO, 9, 3, .333, ?\n</PRE>\n",
            0.333,
            True,
        ),
        ("Source,Target,Type,Id,Label,Weight\ndog,barks,Directed,7,,4.0\n", 4, True),
        ("dog barks {'weight': 3}\nbarks dog {'weight': 1}\n", 3, False),
        ('source,target,weight\ndog,barks,"1,200.5"\n', 1200.5, False),
        ("source;target;weight\ndog;barks;1.200,5\n", 1200.5, False),
        ("source,target,year\ndog,barks,1999\n", 1, False),
    ],
)
def test_published_layouts_need_no_options(read, weights, content, link, directed):
    graph = read(content)
    assert (weights(graph), graph.directed) == ({("barks", "dog"): link}, directed)


def test_stray_quotes_in_tab_separated_norms_are_part_of_the_names(read):
    graph = read('cue\tresponse\tR1.Strength\nsay\t"hello\t0.1\nsay\tword\t0.2\ninch\t5"\t0.3\n')
    assert graph.names == ["say", '"hello', "word", "inch", '5"']


def test_a_list_without_a_header_may_link_words_that_head_lists(read):
    assert read("go,from\nfrom,to\nto,go\n").link_count == 3


def test_lists_of_numbers_may_mix_tabs_and_spaces(read):
    assert read("1\t2\n2 3\n3\t4\n").link_count == 3


def test_feature_norms_mark_their_concepts(read):
    assert read("feature,concept\nbarks,dog\nfur,cat\n").concepts.tolist() == [True, False, True, False]
    assert read(CLEAN).concepts is None


def test_options_settle_what_a_file_leaves_open(read, weights):
    table = "x,kind,y,p,q\ndog,is,pet,1,2\ncat,is,pet,3,4\n"
    assert weights(read(table, columns=["x", "y", "Q"])) == {("dog", "pet"): 2, ("cat", "pet"): 4}
    assert weights(read(table, columns=[1, 3], weight="p")) == {("dog", "pet"): 1, ("cat", "pet"): 3}
    assert set(weights(read(table, columns=[1, 3], weighted=False)).values()) == {1}
    assert weights(read(CLEAN, columns=["source", "target"])) == LINKS
    assert len(read("left,right\ndog,cat\n", header=True)) == 2
    assert len(read("left,right\ndog,cat\n", header=False)) == 4
    assert read(CLEAN.replace("dog", "café").encode("cp1252"), encoding="cp1252").names[0] == "café"
    assert weights(read(CLEAN.encode("utf-16"), encoding="utf-16")) == LINKS
    assert read("source,target,weight\na,b,-1\nb,c,?\nc,d,0\n", weighted=False).link_count == 2
    with pytest.raises(InputError, match=r"no column 'wieght'. Did you mean 'weight'"):
        read(CLEAN, weight="wieght")


def test_direction_changes_pagerank_alone(read, weights):
    plain, directed = read(CLEAN), read(CLEAN, directed=True)
    assert weights(plain) == weights(directed)
    assert not np.allclose(plain.pagerank, directed.pagerank)
    assert np.array_equal(read(CLEAN.replace("source", "cue"), directed=False).pagerank, plain.pagerank)


def test_gzip(read, weights):
    packed = gzip.compress(CLEAN.encode())
    assert weights(read(packed, "graph.CSV.gz")) == LINKS
    with pytest.raises(InputError, match="not a complete gzip"):
        read(packed[:-9], "graph.csv.gz")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("fmie.tables.text.MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        read(gzip.compress(CLEAN.encode() * 100), "graph.csv.gz")


def test_several_files_are_one_graph(tmp_path, weights):
    folder = tmp_path / "norms [2]"
    folder.mkdir()
    (folder / "a.csv").write_text("cue,target,weight\na,b,1\n")
    (folder / "b.csv").write_text("weight;cue;target\n2;a;b\n1;c;a\n")
    (folder / ".DS_Store").write_bytes(b"\0")
    for source in (folder, [folder / "a.csv", folder / "b.csv", folder / "a.csv"], f"{tmp_path}/*/?.csv"):
        assert weights(load_topology(source)) == {("a", "b"): 3, ("a", "c"): 1}
    (folder / "c.csv").write_text("cue,target\nc,d\n")
    with pytest.raises(InputError, match=r"Only one of .* has weights"):
        load_topology(folder)
    assert load_topology(folder, weighted=False).link_count == 3


def test_workbooks(tmp_path, weights):
    book, path = openpyxl.Workbook(), tmp_path / "graph.xlsx"
    sheets = {
        "nodes": [["id", "label"], [1, "a"]],
        "edges": [
            ["My norms"],
            [],
            [None, "Source", "Target", "Weight"],
            [None, 7, " NA", 0.5],
            [None, True, 7, 2],
        ],
        "broken": [["from", "to", "weight"], ["a", "b", 1], ["b", "c", "#DIV/0!"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    assert weights(load_topology(path)) == {("7", "NA"): 0.5, ("7", "TRUE"): 2}
    for sheet in ("Broken", 4):
        with pytest.raises(InputError, match="line 3: the weight '#DIV/0!'"):
            load_topology(path, sheet=sheet)
    with pytest.raises(InputError, match="Did you mean 'edges'"):
        load_topology(path, sheet="edge")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="not a complete workbook"):
        load_topology(path)


def test_a_repeated_header_of_two_columns_is_a_link_only_between_words_in_use(read):
    assert read("cue,target\na,b\ncue,target\nb,c\n").names == ["a", "b", "c"]
    assert read("cue,target\ncue,ball\ncue,target\n").names == ["cue", "ball", "target"]
