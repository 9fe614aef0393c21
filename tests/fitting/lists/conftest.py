import pytest
from fitting.lists.made_up_lists import recall_lists

import fmie

QUICK = {"memory": {"alpha": 0.5, "beta": 0.003}, "meetings": {"per_memory": 1.5, "power": 1, "balance": 0.5}}


@pytest.fixture(scope="session")
def fit_of(tmp_path_factory):
    """Fit a table of lists in two folds, with most settings held so as to be quick."""

    def fit(table, uses=(), jobs=1, **keys):
        table.to_csv(path := tmp_path_factory.mktemp("lists") / "lists.csv", index=False)
        return fmie.fit(QUICK | keys | {"uses": {"lists": path, **dict(uses)}}, train=0.5, jobs=jobs)

    return fit


@pytest.fixture(scope="session")
def animals():
    return fmie.fit({"uses": {"lists": "animals", "group": "group"}})


@pytest.fixture(scope="session")
def recall(fit_of):
    return fit_of(recall_lists(20))
