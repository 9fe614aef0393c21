"""CMR's log-likelihood a list on held-out people, by cymr, under the rules of `fmie fit`.

    PEER_PYTHON tests/benchmarks/cmr_peer.py LISTS.npz OUT.npy

It runs in an environment that has cymr, and does not import fmie. `list_targets.py` writes the lists, without
repeats or intrusions, and each list's similarities in the norms. CMR has them as associations both from
context and from the last item. It is fitted on lists from half of the people, by Newton steps on the lists'
scores (Berndt et al. 1974), and scored on the other half; and then the other way round.
"""

import sys

import numpy as np
from cymr import cmr
from scipy.special import expit, logit

LISTS_TO_FIT, MOST_STEPS = 600, 25
SHARES = {"B_enc": 0.6, "B_start": 0.2, "B_rec": 0.8, "Lfc": 0.3, "Lcf": 0.2}
SIZES = {"P1": 0.5, "P2": 0.7, "T": 8, "X1": 0.005, "X2": 0.35, "Scf": 0.2, "Sff": 0.2, "Acf": 0.05}


def log_likelihoods(x, lists):
    definition, patterns = cmr.config_loc_cmr(len(lists[0][1]))
    items = ("task", "item")
    definition.set_weights("cf", {(items, items): "Acf + Dcf * loc + Scf * sem"})
    definition.set_weights("ff", {items: "Sff * sem"})
    values = dict(zip(SHARES | SIZES, [*expit(x[: len(SHARES)]), *np.exp(x[len(SHARES) :])], strict=True))
    values |= {"Afc": 0, "Dfc": 1 - values["Lfc"], "Dcf": 1 - values["Lcf"]}
    model, study, found = cmr.CMR(), dict.fromkeys(["input", "item_index"], (patterns["items"],)), []
    for order, similarity in lists:
        patterns["vector"]["sem"], patterns["similarity"] = similarity, {"sem": similarity}
        recall = dict.fromkeys(study, (order[order >= 0],))
        found.append(model.likelihood_subject(study, recall, values, definition, patterns)[0])
    return np.array(found)


def fitted(x, lists):
    now = log_likelihoods(x, lists)
    for _ in range(MOST_STEPS):
        scores = np.array([log_likelihoods(x + 1e-5 * unit, lists) - now for unit in np.eye(len(x))]) / 1e-5
        step = np.linalg.solve(scores @ scores.T + np.eye(len(x)), scores.sum(axis=1))
        if step @ scores.sum(axis=1) < 0.5:
            break
        while not (then := log_likelihoods(x + step, lists)).sum() >= now.sum():
            step /= 2
        x, now = x + step, then
        print(f"{now.mean():.3f}", end=" ", flush=True)
    return x


def main(source, out):
    data, rng = np.load(source), np.random.default_rng(0)
    lists, half = list(zip(data["order"], data["similarity"], strict=True)), data["person"] % 2
    x, found = np.append(logit([*SHARES.values()]), np.log([*SIZES.values()])), np.zeros(len(lists))
    for held in (0, 1):
        x = fitted(x, [lists[k] for k in rng.permutation(np.flatnonzero(half != held))[:LISTS_TO_FIT]])
        found[half == held] = log_likelihoods(x, [lists[k] for k in np.flatnonzero(half == held)])
    np.save(out, found)


if __name__ == "__main__":
    main(*sys.argv[1:])
