"""The held-out scores of docs/lists.md, from other people's data.

    python tests/benchmarks/list_targets.py DATA [NAME...] [--cymr PYTHON]

DATA holds the files that are named below. With a Python that has cymr, PEERS is also scored by CMR.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import fmie
from fmie.fitting.lists.activation import similarity
from fmie.fitting.lists.scores import list_likelihoods, over_people

SNAFU = "animals", "foods", "fruits", "supermarket items", "tools", "vegetables"
STUDIES = {
    "hills": {"lists": "human/fluency-hills2012.txt", "clusters": "human/animal-categories.csv"},
    **{name: {"lists": "human/fluency-snafu.csv", "where": {"category": name}} for name in SNAFU},
    "peers": {"lists": "human/recall-peers.csv.gz"},
    "speech": {"lists": "logs/child-directed-speech.csv.gz", "repeats": True},
}


def scenario(data, name):
    uses = {key: data / x if key in ("lists", "clusters") else x for key, x in STUDIES[name].items()}
    return {"name": name, "topology": {"source": data / "norms" / "usf-cues.csv"}, "uses": uses}


def cmr_likelihoods(corpus, python):
    words, order = np.arange(corpus.spoken), np.full((len(corpus.lists), len(corpus.lists[0].studied)), -1)
    cosines = similarity(corpus.norms, words, words, power=0.5, balance=0.5, onward=0.9)
    np.fill_diagonal(cosines, 0)
    for row, said in zip(order, corpus.lists, strict=True):
        row[: len(said.words)] = [said.studied.tolist().index(word) for word in said.words]
    near = np.array([cosines[np.ix_(said.studied, said.studied)] for said in corpus.lists], float)
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "lists.npz"), Path(folder, "cmr.npy")
        np.savez(source, order=order, person=[said.person for said in corpus.lists], similarity=near)
        subprocess.run([python, Path(__file__).with_name("cmr_peer.py"), source, out], check=True)
        return np.load(out)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(STUDIES))
    parser.add_argument("--cymr", metavar="PYTHON")
    options = parser.parse_args()
    for name in options.names:
        fit = fmie.fit(scenario(options.data, name), train=0.5 if name == "speech" else None)
        print(f"\n{name}\n{fit}", flush=True)
        if name == "peers" and options.cymr:
            ours = list_likelihoods(fit.folds, fit.responses, "fmie")
            theirs = pd.Series(cmr_likelihoods(fit.corpus, options.cymr), ours.index)
            person = pd.Series([said.person for said in fit.corpus.lists], ours.index)
            print(f"\nCMR: {over_people(theirs, person)}\nfmie's lead: {over_people(ours - theirs, person)}")


if __name__ == "__main__":
    main()
