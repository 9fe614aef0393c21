import numpy as np
import pytest

from fmie import InputError
from fmie.tables import TableOptions
from fmie.tables.lists import read_lists
from fmie.tables.word_tables import read_clusters, read_spellings

LISTS = [["dog", "cat", "none", "cow"], ["dog", "pig", "cat"], ["cat", "dog"], ["dog", "cow", "pig"]]
PEOPLE = ["ann", "bo", "cy", "di"]
LONG = [(name, k, word) for name, said in zip(PEOPLE, LISTS, strict=True) for k, word in enumerate(said, 1)]
PADDED = np.array([said + [""] * (4 - len(said)) for said in LISTS])


def text(header, rows, separator=","):
    return "".join(
        f"{line}\n" for line in [*filter(None, [header]), *(separator.join(map(str, r)) for r in rows)]
    )


@pytest.fixture
def read(tmp_path):
    def read_text(content, **keys):
        (path := tmp_path / "lists.csv").write_text(content, encoding="utf-8")
        return read_lists(path, TableOptions(), **keys).rows

    return read_text


NAMED = {
    "forager": text("SID\tentry", [(p, w) for p, _, w in LONG], "\t"),
    "snafu": text("id,listnum,category,item,group", [(p, 0, "animals", w, "x") for p, _, w in LONG]),
    "unsorted": text(
        "Word;Position;Participant ID", [(w, k, p) for p, k, w in sorted(LONG, key=lambda r: -r[1])], ";"
    ),
    "labels typed unalike": text(
        "id,category,word", [(p.upper() if k == 2 else p, "Zoo." if k == 1 else "zoo", w) for p, k, w in LONG]
    ),
    "trial counts responses": text("subject,trial,response", LONG),
    "name typed once": text("My study\n\nName,Answer", [(p * (k == 1), w) for p, k, w in LONG]),
    "a cell a list": text(
        "person,words", [(p, f'"{", ".join(said)}"') for p, said in zip(PEOPLE, LISTS, strict=True)]
    ),
    "semnet": text(
        "Group,Openness,ID,vf_an_01,vf_an_02,vf_an_03,vf_an_04",
        [(1, 2.5, p, *(w or "NA" for w in r)) for p, r in zip(PEOPLE, PADDED, strict=True)],
    ),
    "row names": text('"",V1,V2,V3,V4', np.column_stack([PEOPLE, PADDED])),
    "rows without a header": text("", np.column_stack([PEOPLE, PADDED])),
    "a column a person": text(",".join(PEOPLE), PADDED.T),
    "columns beside positions": text(",".join(["position", *PEOPLE]), np.column_stack([range(4), PADDED.T])),
}
UNNAMED = {
    "numbered people": text("P1,P2,P3,P4", PADDED.T),
    "people numbered in two series": text("a1,a2,a3,b1", PADDED.T),
    "numbered responses": text("Response 1,Response 2,Response 3,Response 4", PADDED),
    "columns out of order": text("item10,item9,item8,item7", PADDED[:, ::-1]),
    "bare rows": text("", LISTS),
    "bare columns": text("", PADDED.T),
    "no people": text("list,word", [(p, w) for p, _, w in LONG]),
}


@pytest.mark.parametrize("layout", NAMED | UNNAMED)
def test_every_layout_gives_the_same_lists(read, layout):
    found = read((NAMED | UNNAMED)[layout]).groupby("person")["word"].agg(list)
    assert found.tolist() == LISTS
    assert layout in UNNAMED or found.index.tolist() == PEOPLE


@pytest.mark.parametrize("column", ["onset_s", "rt"])
@pytest.mark.parametrize("times", [(1, 4, 6), (5, 3, 2)])
def test_onsets_and_intervals_give_the_same_gaps(read, column, times):
    rows = read(text(f"id,word,{column}", zip("aaa", "xyz", times, strict=True)))
    assert rows["gap"][1:].tolist() == [3, 2]


def test_study_comes_before_recall_and_sessions_part_lists(read):
    rows = [(1, day, 1, 1, kind, kind + str(day), kind) for day in (1, 2) for kind in ("recall", "study")]
    found = read(text("subject,session,list,position,trial_type,item,category", rows))
    assert found.groupby("list")["word"].agg(list).tolist() == [["study1", "recall1"], ["study2", "recall2"]]


def test_where_and_group(read):
    rows = [(p, "AB"[p > "bo"], kind, w) for kind in ("animals", "foods") for p, _, w in LONG]
    found = read(text("id,dx,category,word", rows), where={"Category": ["Foods"]}, group="dx")
    assert found.groupby("group")["category"].agg(list).to_dict() == {"A": ["foods"] * 7, "B": ["foods"] * 5}


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        ("who,what\na,dog\na,cat\n", {}, "Head one column 'person'"),
        ("who,kind,what\nann,zoo,dog\nann,zoo,cat\nbo,zoo,dog\n", {}, "found no lists"),
        (text("trial,ann,bo,cy", [(k, f"a{k}", f"a{k}", f"a{k + 1}") for k in range(12)]), {}, "its rows or"),
        ("id,dog,cat,cow\na,1,0,1\nb,0,1,1\n", {}, "found no lists"),
        ("a,b,c\nb,c,a\nc,a,b\n", {}, "its rows or its columns"),
        ("id,position,word\na,1,dog\na,1,cat\n", {}, "line 3.*already has a word"),
        ("id,word\n,dog\na,cat\n", {}, "line 2.*blank"),
        ("id,word\n1,dog\n2,cat\n", {}, "just one word"),
        ("id,trial_type,item\n1,study,dog\n1,rest,cat\n", {}, "line 3.*'rest'"),
        (NAMED["snafu"], {"where": {"category": ["animal"]}}, "Did you mean 'animals'"),
        (NAMED["snafu"], {"group": "diagnosis"}, "no column 'diagnosis'"),
        ("id,dx,word\na,1,dog\na,2,cat\n", {"group": "dx"}, "line 3.*second dx"),
    ],
)
def test_refusals(read, content, keys, message):
    with pytest.raises(InputError, match=message):
        read(content, **keys)


def test_spellings_need_headings_and_clusters_do_not(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("# A comment\nbird,owl\nbird,hen\n")
    assert read_clusters(path) == [("bird", "owl"), ("bird", "hen")]
    with pytest.raises(InputError, match="which spelling is the correct"):
        read_spellings(path)
    path.write_text("Correct,Typed\nowl,oul\n")
    assert read_spellings(path) == [("oul", "owl")]


@pytest.mark.parametrize(
    ("file", "rows", "people", "lists"),
    [
        ("fluency-hills2012.txt", 5079, 141, 141),
        ("fluency-timed.csv", 1448, 30, 30),
        ("recall-peers.csv.gz", 96211, 126, 3528),
    ],
)
def test_published_files(shared_data, file, rows, people, lists):
    found = read_lists(shared_data / "human" / file, TableOptions()).rows
    assert (len(found), found["person"].nunique(), found["list"].nunique()) == (rows, people, lists)
