"""Fit the meeting rate and the coupling.

A change of rate moves every meeting, so even under a fixed seed the loss is rough in the rate, which is
therefore searched on a ladder. On one set of meetings it is smooth in the coupling, fit by Brent's method.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import optimize

from fmie.burrell import Histories
from fmie.experiment.shuffled_control import control_histories
from fmie.fitting.logs.estimation import cautious_half_width
from fmie.fitting.logs.link import fit_link
from fmie.fitting.logs.study import Study
from fmie.fitting.parameters import Estimate
from fmie.prediction.predictor import Predictor, need_predictor
from fmie.prediction.scores import surprise
from fmie.process.histories import replicate_histories
from fmie.process.setup import Setup
from fmie.support.arrays import Flags, Floats
from fmie.support.progress import Done, watched

MOST_MEETINGS = 8_000_000
"""Over the whole log. Each may add an event to a history, so this bounds memory."""

_LADDER = 4.0 ** np.arange(-4, 3)
"""The meetings that the average memory has in a window."""
_COUPLINGS = 1.0, 0.1, 0.01
_SEARCH_BUDGET, _ADOPTION_COST = 70_000, 0.1
"""In uses. A history may gain an adoption in every window."""
_LEAST_MARGIN = 3.0
"""In nats: the 95% limit of a likelihood ratio with two parameters."""


class Trial(NamedTuple):
    """A rate and a coupling that were tried. Trials sort by their loss."""

    loss: float
    rate: float
    coupling: float


class NetworkFit(NamedTuple):
    """The best rate and coupling, and the best rate at a coupling of 1."""

    rate: Estimate
    coupling: Estimate
    rate_at_full_coupling: float


@dataclass(frozen=True)
class Network:
    """Meetings on a log's uses, at any rate and coupling. `setup` holds the uses and the fitted baseline."""

    study: Study
    setup: Setup
    shuffles_uses: bool = False
    """Whether this is the control, whose revivals come from shuffled uses."""

    def histories(self, rate: float) -> Histories:
        """What the meetings leave at this rate."""
        scenario = self.setup.scenario.changed({"meetings.rate": rate, "meetings.coupling": 1})
        setup = replace(self.setup, scenario=scenario)
        if not self.shuffles_uses:
            return replicate_histories(setup).network
        cut = float(self.study.windows.opening(np.array(self.study.split))) - setup.age
        return control_histories(setup, range(1), [setup.given], cut)

    def predictor(self, histories: Histories, coupling: float) -> Predictor:
        """Need from such histories, at this coupling."""
        return need_predictor(histories, self.setup.prior._replace(coupling=coupling), self.study.windows)


def fit_network(network: Network, done: Done) -> NetworkFit:
    """Search on the earlier part, with a fresh link for each trial."""
    trials, rates = _Trials(network), _rates(network.study, network.setup)
    trials.attempt(rates[0], 0.0)
    for rate in watched(rates, len(rates) + 2, done):
        for coupling in _COUPLINGS:
            if rate * coupling >= rates[0] / 4:  # Anything weaker is as good as no coupling.
                trials.attempt(rate, coupling)

    _, rate, coupling = trials.best
    if coupling > 0:
        for factor in (0.5, 2):
            if rates[0] < rate * factor < rates[-1]:
                trials.attempt(rate * factor, coupling)
                trials.attempt(rate * factor, min(1, coupling / factor))
        _, rate, coupling = trials.best
        optimize.minimize_scalar(
            lambda x: trials.attempt(rate, math.exp(x)),
            bounds=np.log([coupling / 10, min(1, 10 * coupling)]),
            options={"xatol": 0.2, "maxiter": 5},
        )
        _, rate, coupling = trials.best
    else:
        rate = network.setup.pace.rate

    rate_range, coupling_range = trials.plausible_ranges()
    return NetworkFit(
        Estimate(rate, *rate_range, at_bound=coupling > 0 and rate in (rates[0], rates[-1])),
        Estimate(coupling, *coupling_range, at_bound=coupling in (0, 1)),
        min(trial for trial in trials.losses if trial.coupling == 1).rate,
    )


class _Trials:
    """The rates and couplings tried so far, each with the loss of every cell in one sample."""

    def __init__(self, network: Network) -> None:
        self._network, study = network, network.study
        self._sample = study.draw_for_search(_SEARCH_BUDGET, overhead=study.split * _ADOPTION_COST)
        earlier = replace(network.setup, duration=study.split * study.windows.width)
        self._histories = lru_cache(1)(replace(network, setup=earlier).histories)
        self.losses: dict[Trial, Floats] = {}

    @property
    def best(self) -> Trial:
        return min(self.losses)

    def attempt(self, rate: float, coupling: float) -> float:
        sample, predictor = self._sample, self._network.predictor(self._histories(rate), coupling)
        score = self._network.study.predict(predictor, sample)
        terms = sample.weight * surprise(fit_link(score, sample)(score), sample.used)
        self.losses[Trial(float(terms.sum()), rate, coupling)] = terms
        return float(terms.sum())

    def plausible_ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The range of rates, and of couplings, outside which every trial was clearly worse than the best."""
        best = self.best
        excess = np.column_stack([terms - self.losses[best] for terms in self.losses.values()])
        margins = np.maximum(cautious_half_width(excess, self._sample), _LEAST_MARGIN)
        plausible = excess.sum(axis=0) <= margins
        _, rates, couplings = np.transpose(list(self.losses))
        if (couplings[plausible] == 0).any():  # Then a low enough rate does too, at any coupling.
            return (0, math.inf), (0, 1)
        return _bracket(rates, plausible, math.inf), _bracket(couplings, plausible, 1.0)


def _rates(study: Study, setup: Setup) -> list[float]:
    calls = setup.pace.calls
    most = 2 * MOST_MEETINGS / (study.memories * study.windows.count)
    per_window = np.unique(np.minimum(_LADDER, most))
    return [float(f"{rate:.3g}") for rate in per_window * study.memories / (2 * calls * study.windows.width)]


def _bracket(tried: Floats, plausible: Flags, highest: float) -> tuple[float, float]:
    """The nearest values on either side that were tried and ruled out."""
    below, above = tried[tried < tried[plausible].min()], tried[tried > tried[plausible].max()]
    return float(below.max(initial=0)), float(above.min(initial=highest))
