"""What the fit of lists found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from fmie.fitting.lists.comparison import Refit
from fmie.fitting.lists.corpus import Corpus, Said
from fmie.fitting.lists.folds import Fold
from fmie.fitting.lists.keys import fitted_scenario
from fmie.fitting.lists.models import FMIE, FREQUENCY
from fmie.fitting.lists.patterns import mean_patterns
from fmie.fitting.lists.people import EXPONENTS, Shares, compared_groups
from fmie.fitting.lists.scores import over_people, response_table, score_table
from fmie.fitting.lists.spelling import word_key
from fmie.fitting.parameters import parameter_table
from fmie.prediction.intervals import Interval
from fmie.scenario import Scenario
from fmie.support.checks import as_choice, as_whole, refusal
from fmie.support.errors import InputError
from fmie.topology import Topology
from fmie.topology.assemble import assemble
from fmie.topology.links import Links
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading

MOST_GENERATED = 5_000_000


@dataclass(frozen=True, eq=False, repr=False)
class FittedLists:
    """Every model's scores on held-out people, and fmie refitted on everyone. See docs/lists.md."""

    given: Scenario
    attrs: dict[str, str]
    corpus: Corpus
    notes: list[str]
    folds: list[Fold]
    refit: Refit

    @cached_property
    def table(self) -> pd.DataFrame:
        """By model: bits a response, the gain over frequency, and fmie's lead, with 95% intervals."""
        return score_table(self.corpus, self.folds, self.responses)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """For each of fmie's: the value, its 95% interval, and a remark if it should not be trusted."""
        return parameter_table(self.refit.estimates)

    @cached_property
    def responses(self) -> pd.DataFrame:
        """A row for each response, with the word that fmie expected and each model's bits, all held out."""
        return response_table(self.corpus, self.folds)

    @cached_property
    def people(self) -> pd.DataFrame:
        """By person: their counts, their held-out bits, and their exponents, shrunk toward their group's."""
        rows, counts = self.responses, self.corpus.people
        each = rows.assign(gain=rows[FREQUENCY] - rows[FMIE]).groupby("person")
        scores = each.agg(scored=(FMIE, "count"), log_loss=(FMIE, "mean"), log_loss_gain=("gain", "mean"))
        table = counts.join(scores).join(self.refit.exponents.set_axis(counts.index))
        table["scored"] = table["scored"].fillna(0).astype(int)
        return table if self.given.uses.group else table.drop(columns="group")

    @cached_property
    def groups(self) -> pd.DataFrame | None:
        """With `uses.group`: each group's means and each two groups' differences, with 95% intervals."""
        if not self.given.uses.group:
            return None
        people = self.people
        gained = (people["log_loss_gain"] * people["scored"]).fillna(0)
        quantities = {
            EXPONENTS: self.refit.shares,
            ("log_loss_gain",): Shares.of_ratio(gained, people["scored"]),
        }
        for count in ("responses", "repeats", "intrusions"):
            quantities[(count,)] = Shares.of_ratio(people[count], people["lists"])
        return compared_groups(people["group"], quantities)

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """Clusters and switches, or the curves of free recall, in real and in generated lists."""
        return mean_patterns(pd.concat([fold.patterns for fold in self.folds]))

    @property
    def words(self) -> pd.DataFrame:
        """A row for each spelling: the word it was taken as, why, and whether the norms have it."""
        return self.corpus.spellings

    @cached_property
    def graph(self) -> Topology:
        """The norms among these words, with the links that were learned from everyone."""
        learned, tuned = self.refit.speaker.stage.learned, self.refit.speaker.tuned
        pairs = sparse.triu(learned.links(tuned.setting["learning"]), format="coo")
        names, reading = (
            [self.corpus.names[word] for word in learned.memories],
            Reading("lists", "learned links"),
        )
        reading.weights = "learned"
        links = Links(names, pairs.row, pairs.col, pairs.data, reading, directed=False)
        return assemble(links, TopologyOptions.checked({}))

    @cached_property
    def scenario(self) -> Scenario:
        """The fitted model on `graph`, for `fmie.probe` or, given uses, `fmie.run`."""
        return fitted_scenario(self.given, self.refit.speaker.tuned.setting, self.graph)

    def gain(self, model: str, over: str) -> Interval:
        """Measure the bits a response that one model saves over another, on held-out people.

        Parameters
        ----------
        model, over : str
            Rows of `table`.

        Returns
        -------
        Interval
            The `value`, and the `low` and `high` ends of its 95% interval over people.

        Examples
        --------
        >>> import fmie
        >>> fit = fmie.fit({"uses": {"lists": "animals"}})
        >>> fit.gain("fmie", over="shuffled graph").low > 0
        True
        """
        rows, names = self.responses, list(self.table.index)
        saved = rows[as_choice("over", over, names)] - rows[as_choice("model", model, names)]
        return over_people(saved, rows["person"])

    def next(
        self, said: Iterable[str], among: Iterable[str] | None = None, *, category: str | None = None
    ) -> pd.Series:
        """Predict the next word.

        Parameters
        ----------
        said : list of str
            The list so far, in order. Words are matched as in the fit, and an unknown one only takes its
            time.
        among : list of str, optional
            The candidates, by default every word that anyone said. In free recall, the studied words in
            order.
        category : str, optional
            If several were fitted. By default, the one in which the words in `said` are commonest.

        Returns
        -------
        pandas.Series
            Each candidate's chance, in the order of `among` or else from the likeliest. They sum to 1.
            Except in speech, the words in `said` get 0.

        Examples
        --------
        >>> import fmie
        >>> fit = fmie.fit({"uses": {"lists": "animals"}})
        >>> chances = fit.next(["dog", "cow"], among=["pig", "shark", "dog"])
        >>> bool(chances["pig"] > chances["shark"] > chances["dog"] == 0)
        True
        """
        strangers: dict[str, int] = {}

        def numbered(words: Sequence[str]) -> np.ndarray:
            known, found = self._numbers, map(self.corpus.speller.name, words)
            numbers = [
                known[name]
                if name in known
                else strangers.setdefault(word_key(name), len(known) + len(strangers))
                for name in found
            ]
            return np.array(numbers, np.int64)

        kind, frequency = self.corpus.kind, self.refit.speaker.stage.learned.frequency
        words = numbered(_as_words("said", said))
        heard = frequency[:, words[words < frequency.shape[1]]].sum(axis=1)
        own = int(heard.argmax()) if category is None else self._category(category)
        if among is not None:
            options = numbered(names := list(dict.fromkeys(_as_words("among", among))))
        elif kind == "free recall":
            raise InputError("In free recall, give the studied words as `among`, in the order of study.")
        else:
            options = np.flatnonzero(frequency[own])
            names = [self.corpus.names[word] for word in options]
        is_open = ~np.isin(options, words) | (kind == "speech")
        if not is_open.any():
            raise InputError("No candidate is left that has not been said. Name more in `among`.")
        so_far = Said(0, own, words, np.ones(len(words)))
        if kind == "free recall":
            words = pd.unique(words[np.isin(words, options)])
            so_far = Said(0, own, words, np.ones(len(words)), options)
        chances = np.zeros(len(options))
        chances[is_open] = self.refit.speaker.chances(so_far, options[is_open])
        series = pd.Series(chances, pd.Index(names, name="word"), name="chance")
        return series.sort_values(ascending=False, kind="stable") if among is None else series

    def generate(
        self, lists: int = 100, length: int = 30, seed: int = 0, *, category: str | None = None
    ) -> pd.DataFrame:
        """Make up lists, by drawing each word from `next`.

        Parameters
        ----------
        lists : int
            How many.
        length : int
            The words in each, unless the candidates run out or, in free recall, the model stops.
        seed : int
        category : str, optional
            If several were fitted. By default each list takes that of a real one, drawn at random.

        Returns
        -------
        pandas.DataFrame
            list, position and word, numbered from 1. In free recall each list follows the study of a real
            one, and `trial_type` tells the rows of study from those of recall.

        Examples
        --------
        >>> import fmie
        >>> fit = fmie.fit({"uses": {"lists": "animals"}})
        >>> fit.generate(lists=2, length=5).groupby("list")["word"].nunique().tolist()
        [5, 5]
        """
        lists, length = as_whole("lists", lists, least=1), as_whole("length", length, least=1)
        if lists * length > MOST_GENERATED:
            raise InputError(f"At most {MOST_GENERATED:,} words are made at once. Ask for fewer lists.")
        rng, real = np.random.default_rng(as_whole("seed", seed)), self.corpus.lists
        if category is not None:
            real = [said for said in real if said.category == self._category(category)]
        blank = {"words": np.zeros(length, np.int64), "gaps": np.ones(length)}
        made = self.refit.speaker.imitations(
            [real[k]._replace(**blank) for k in rng.integers(len(real), size=lists)], rng
        )
        rows = [
            (number, position, self.corpus.names[word], kind, self.corpus.categories[said.category])
            for number, said in enumerate(made, 1)
            for kind, words in (("study", said.studied), ("recall", said.words[:length]))
            for position, word in enumerate(words.tolist(), 1)
        ]
        table = pd.DataFrame(rows, columns=["list", "position", "word", "trial_type", "category"])
        return table.loc[:, [True] * 3 + [self.corpus.kind == "free recall", len(self.corpus.categories) > 1]]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.corpus.names)}

    def _category(self, category: str) -> int:
        return self.corpus.categories.index(as_choice("category", category, self.corpus.categories))


def _as_words(name: str, words: Iterable[str]) -> list[str]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise refusal(name, "a list of words", words)
    return [str(word).strip() for word in words]
