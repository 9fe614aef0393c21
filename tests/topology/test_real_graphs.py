import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fmie import load_topology

# The ten words of highest PageRank for seven first letters, from Austerweil's slides
# "FMIE analysis of human memory".
SLIDES = """animal away air alone apple arm ache answer apartment alcohol
big bad boy black beautiful blue book body bright baby
cold car cat color clothes child cute clean close cry
dog dark drink down death door day dirty dirt dead
pretty people paper pain puppy person play place party pen
small sad school sun smile stop soft sex sky sleep
time tall talk tree tired tiny thin top together train"""


@pytest.mark.parametrize(
    ("name", "memories", "links", "directed", "pair", "weight"),
    [
        ("norms/usf-cues.csv", 5018, 55_232, True, ("a", "grade"), 0.277),
        ("norms/usf/*", 10_617, 63_788, True, ("A", "B"), 0.454),
        ("norms/PairsFSG.net", 10_617, 63_782, True, ("A", "B"), 0.454),
        ("norms/USF_animal_subset.snet", 160, 393, False, ("ant", "aardvark"), 1),
        ("norms/CONCS_FEATS_concstats_brm.txt", 3067, 7257, False, ("accordion", "has_keys"), 17),
        ("norms/mammal_exemplar_features_sum.csv", 318, 3155, False, ("bat", "attic"), 3),
        ("graphs/got-edges.csv", 107, 352, False, ("Aemon", "Samwell"), 31),
        ("graphs/got-network.graphml", 107, 352, False, ("Aemon", "Samwell"), 31),
        ("graphs/LesMiserables.gexf", 77, 254, True, ("Myriel", "MlleBaptistine"), 8),
        ("graphs/lesmiserables.gml", 77, 254, False, ("Myriel", "MlleBaptistine"), 8),
        ("graphs/polblogs.gml", 1490, 16_715, True, ("dailykos.com", "atrios.blogspot.com"), 1),
        ("graphs/Roget.net", 1022, 3648, True, ("existence", "inexistence"), 1),
        ("graphs/CA-GrQc.txt", 5242, 14_484, False, ("3466", "937"), 1),
        ("graphs/R_write_csv_adjacency.csv", 152, 459, False, ("ACTN1", "EFHD2"), 1),
        ("graphs/Dataset1-Media-Example-EDGES.csv", 17, 38, False, ("s01", "s02"), 23),
        # Twenty people have a blank supervisor. Counting the blank as a person would give 102 and 101.
        ("graphs/physics_tree_edges.xlsx", 101, 81, False, ("Paluch", "Hołyst"), 1),
    ],
)
def test_published_files(shared_data, name, memories, links, directed, pair, weight):
    topology = load_topology(shared_data / name)
    assert (len(topology), topology.link_count, topology.directed) == (memories, links, directed)
    assert topology.connectivity[topology.index(pair[0]), topology.index(pair[1])] == weight


@pytest.mark.parametrize(("name", "count"), [("polblogs.gml", 268), ("Roget.net", 21), ("CA-GrQc.txt", 355)])
def test_components(shared_data, name, count):
    assert load_topology(shared_data / "graphs" / name).component.max() + 1 == count


@pytest.mark.parametrize(
    ("name", "separator", "columns"),
    [
        ("norms/usf-cues.csv", ",", ["cue", "target", "strength"]),
        ("norms/CONCS_FEATS_concstats_brm.txt", "\t", ["Concept", "Feature", "Prod_Freq"]),
        ("graphs/Dataset1-Media-Example-EDGES.csv", ",", ["from", "to", "weight"]),
    ],
)
def test_every_name_and_weight_agrees_with_pandas(shared_data, weights, name, separator, columns):
    table = pd.read_csv(shared_data / name, sep=separator, keep_default_na=False, usecols=columns)
    expected = {}
    for (a, b), weight in table.groupby(columns[:2])[columns[2]].sum().items():
        if a != b:
            pair = min(a, b), max(a, b)
            expected[pair] = max(weight, expected.get(pair, 0))
    assert weights(load_topology(shared_data / name)) == expected


@pytest.mark.parametrize(
    "name", ["norms/mammal_exemplar_features_sum.csv", "graphs/R_write_csv_adjacency.csv"]
)
def test_every_cell_of_a_matrix_agrees_with_pandas(shared_data, weights, name):
    cells = pd.read_csv(shared_data / name, index_col=0).stack()
    expected = {tuple(sorted((a.strip(), b.strip()))): w for (a, b), w in cells[cells > 0].items() if a != b}
    assert weights(load_topology(shared_data / name)) == expected


def test_formats_of_one_graph_agree(shared_data, weights):
    def read(name):
        return weights(load_topology(shared_data / name))

    assert read("graphs/got-edges.csv") == read("graphs/got-network.graphml")
    assert read("graphs/LesMiserables.gexf") == read("graphs/lesmiserables.gml")
    assert read("graphs/lesmiserables.gml") == weights(load_topology(nx.les_miserables_graph()))


def test_pagerank_of_the_usf_norms_gives_the_70_words_of_the_slides(shared_data):
    topology = load_topology(shared_data / "norms/usf-cues.csv", damping=0.99)
    ranked = [topology.names[index] for index in np.argsort(-topology.pagerank)]
    for words in map(str.split, SLIDES.splitlines()):
        assert set([word for word in ranked if word[0] == words[0][0]][:10]) == set(words)
