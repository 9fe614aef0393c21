"""Held-out scores as tables. People are the independent units, so every interval is over people."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fmie.fitting.lists.corpus import Corpus
from fmie.fitting.lists.folds import Fold
from fmie.fitting.lists.models import FMIE, FREQUENCY
from fmie.prediction.intervals import ENDS, Interval, ratio_interval


def response_table(corpus: Corpus, folds: Sequence[Fold]) -> pd.DataFrame:
    """A row for each response, with each model's bits, or NaN if it was not scored."""
    lists, names = corpus.lists, np.array(corpus.names, object)
    owner = np.repeat(np.arange(len(lists)), [len(said.words) for said in lists])
    table = pd.DataFrame({"list": owner, "word": names[np.concatenate([said.words for said in lists])]})
    table.insert(0, "person", corpus.people.index[np.array([said.person for said in lists])[owner]])
    table.insert(2, "position", table.groupby("list").cumcount() + 1)
    scored = pd.concat([fold.responses for fold in folds if len(fold.responses)])
    scored = scored.assign(position=scored["step"] + 1, expected=names[scored["expected"]])
    table = table.merge(
        scored[["list", "position", "expected", *folds[0].tuned]], "left", ["list", "position"]
    )
    return table.assign(list=table["list"] + 1)


def over_people(values: pd.Series, person: pd.Series) -> Interval:
    """The mean of the values that are not NaN."""
    each = values.groupby(person).agg(["sum", "count"]).query("count > 0").to_numpy(float)
    return ratio_interval(each[:, :1], each[:, 1:]) if len(each) else Interval(np.nan, np.nan, np.nan)


def list_likelihoods(folds: Sequence[Fold], responses: pd.DataFrame, model: str) -> pd.Series:
    """By list, the natural log of the chance of its recalls, in their order, and of its stopping there."""
    stopping = pd.concat([fold.stopping for fold in folds]).rename(lambda number: number + 1)
    return stopping.sub(math.log(2) * responses.groupby("list")[model].sum(), fill_value=0).sort_index()


def score_table(corpus: Corpus, folds: Sequence[Fold], responses: pd.DataFrame) -> pd.DataFrame:
    """By model. `parameters` has, for each setting, the value that most folds chose."""
    person, rows = responses["person"], {}
    owner = pd.Series({said.number + 1: said.person for said in corpus.lists})
    for model in folds[0].tuned:
        bits = responses[model]
        found = {
            "log_loss": over_people(bits, person),
            "log_loss_gain": over_people(responses[FREQUENCY] - bits, person),
            "fmie_lead": over_people(bits - responses[FMIE], person),
        }
        if corpus.kind == "free recall":
            later = (responses[FREQUENCY] - bits).where(responses["position"] > 1)
            nats = list_likelihoods(folds, responses, model)
            found |= {
                "transition_gain": over_people(later, person),
                "list_likelihood": over_people(nats, owner),
            }
        settings = pd.DataFrame([fold.tuned[model].setting for fold in folds])
        searched = [key for key, values in folds[0].tuned[model].model.grid.items() if len(values) > 1]
        rows[model] = {
            name + end: value for name, each in found.items() for end, value in zip(ENDS, each, strict=True)
        } | {"parameters": " ".join(f"{key}={settings[key].mode()[0]:g}" for key in searched)}
    return pd.DataFrame.from_dict(rows, "index").rename_axis("model")
