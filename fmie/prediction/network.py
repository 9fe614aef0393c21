"""Fit the meeting rate and the coupling.

A change of rate moves every meeting, so even under a fixed seed the loss is rough in the rate, which is
therefore searched on a ladder. On one set of meetings it is smooth in the coupling, fit by Brent's method.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import optimize

from fmie.arrays import Floats
from fmie.burrell import Histories
from fmie.prediction.baseline import need_predictor
from fmie.prediction.cells import Predictor
from fmie.prediction.estimation import Estimate, cautious_half_width
from fmie.prediction.link import fit_link
from fmie.prediction.scores import surprise
from fmie.prediction.study import Study
from fmie.prediction.watching import Done
from fmie.process.histories import replicate_histories
from fmie.process.rates import meeting_rates
from fmie.process.setup import Setup

LEAST_COUPLING = 1e-3
MOST_MEETINGS = 15_000_000
"""Over the whole log. Each may add an event to a history, so this bounds memory."""

_LADDER = 4.0 ** np.arange(-4, 3)
"""The meetings that the average memory has in a window."""
_SEARCH_MEMORY_WINDOWS, _SEARCH_CELLS = 600_000, 30_000


class Trial(NamedTuple):
    loss: float
    rate: float
    coupling: float


class NetworkFit(NamedTuple):
    rate: Estimate
    coupling: Estimate
    rate_at_full_coupling: float


def network_predictor(study: Study, setup: Setup, rate: float, coupling: float) -> Predictor:
    """Hold the meetings at this rate, and predict from the histories they leave."""
    return need_predictor(_histories(setup, rate), setup.prior._replace(coupling=coupling), study.windows)


def _histories(setup: Setup, rate: float) -> Histories:
    scenario = setup.scenario.changed({"meetings.rate": rate, "meetings.coupling": 1})
    return replicate_histories(replace(setup, scenario=scenario)).network


def fit_network(study: Study, setup: Setup, done: Done) -> NetworkFit:
    """Search on the earlier part, with a fresh link for each trial. `setup` holds the fitted baseline."""
    width = study.windows.width
    earlier = replace(setup, duration=study.split * width)
    sample = study.draw(_memory_chances(study), _SEARCH_CELLS)
    losses: dict[Trial, Floats] = {}

    def attempt(histories: Histories, rate: float, coupling: float) -> float:
        predictor = need_predictor(histories, setup.prior._replace(coupling=coupling), study.windows)
        score = study.predict(predictor, sample)
        terms = sample.weight * surprise(fit_link(score, sample)(score), sample.used)
        losses[Trial(float(terms.sum()), rate, coupling)] = terms.astype(np.float32)
        return float(terms.sum())

    def clearly_worse(trial: Trial, best: Trial) -> bool:
        margin = cautious_half_width((losses[trial] - losses[best])[:, None].astype(float), sample)[0]
        return bool(trial.loss - best.loss > max(margin, 3.0))  # 3 nats is the 95% limit for two parameters.

    def profile(rate: float) -> None:
        histories = _histories(earlier, rate)
        attempt(histories, rate, 1.0)
        optimize.minimize_scalar(
            lambda x: attempt(histories, rate, math.exp(x)),
            bounds=(math.log(LEAST_COUPLING), 0),
            options={"xatol": 0.5, "maxiter": 6},
        )

    rates = _rates(study, setup)
    for step, rate in enumerate(rates):
        done(step / (len(rates) + 1))
        profile(rate)
    centre = min(losses).rate
    for rate in (centre / 2, centre * 2):
        if rates[0] < rate < rates[-1]:
            profile(rate)

    best = min(losses)
    plausible = [trial for trial in losses if not clearly_worse(trial, best)]
    tried_rates, couplings = [t.rate for t in losses], [t.coupling for t in losses]
    return NetworkFit(
        Estimate(
            best.rate,
            *_bracket([t.rate for t in plausible], tried_rates, math.inf),
            best.rate in (rates[0], rates[-1]),
        ),
        Estimate(
            best.coupling,
            *_bracket([t.coupling for t in plausible], couplings, 1.0),
            not 3 * LEAST_COUPLING < best.coupling < 1,
        ),
        min(trial for trial in losses if trial.coupling == 1).rate,
    )


def _rates(study: Study, setup: Setup) -> list[float]:
    meetings = setup.scenario.meetings
    calls = meeting_rates(setup.topology.connectivity, setup.desirability, 1.0, meetings.normalize).sum()
    most = 2 * MOST_MEETINGS / (study.memories * study.windows.count)
    per_window = np.unique(np.minimum(_LADDER, most))
    return [float(f"{rate:.3g}") for rate in per_window * study.memories / (2 * calls * study.windows.width)]


def _memory_chances(study: Study) -> Floats:
    """Histories full of adoptions all cost about the same, so much-used memories are preferred."""
    worth = np.sqrt(study.earlier_counts + 0.5)
    return np.minimum(1, worth / worth.sum() * _SEARCH_MEMORY_WINDOWS / study.split)


def _bracket(plausible: list[float], tried: list[float], highest: float) -> tuple[float, float]:
    """The nearest values on either side that were tried and ruled out."""
    low = max((value for value in tried if value < min(plausible)), default=0.0)
    return low, min((value for value in tried if value > max(plausible)), default=highest)
