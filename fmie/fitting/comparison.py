"""Fit every model of the comparison table on the earlier part of a log, and judge it on the later part."""

from dataclasses import replace
from functools import partial

import numpy as np

from fmie.burrell import Histories
from fmie.fitting.baseline import baseline_predictor, fit_baseline
from fmie.fitting.cueing import read_context, with_context
from fmie.fitting.estimation import Estimate
from fmie.fitting.network import fit_network, network_predictor
from fmie.fitting.rivals import Rivals
from fmie.fitting.study import Judged, Readings, Study
from fmie.prediction import models
from fmie.prediction.predictor import Predictor
from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario
from fmie.support.progress import Progress


class Comparison:
    """`setup` has fixed uses, and `uses` are their histories."""

    def __init__(self, study: Study, setup: Setup, uses: Histories, progress: Progress) -> None:
        self._study, self._setup, self._uses, self._progress = study, setup, uses, progress
        self._shuffled = setup.topology.shuffled(setup.scenario.seed)
        self.judged: dict[str, Judged] = {}
        self.values: dict[str, dict[str, float]] = {}
        """Each model's parameters."""
        self.estimates: dict[str, Estimate] = {}
        """Those of the scenario, by dotted key."""

        progress("Reading the context", 0)
        self._context = read_context(study, setup.topology)
        self._add_rivals()
        self._add_baselines()
        del self._context
        self._add_networks()

    def _add_rivals(self) -> None:
        rivals = Rivals(self._study, self._uses)
        for name, fit in (
            (models.FREQUENCY, rivals.fit_frequency),
            (models.RECENCY, rivals.fit_recency),
            (models.ACT_R, rivals.fit_activation),
            (models.LAGGED_ACT_R, rivals.fit_lagged_activation),
        ):
            self._progress(f"Fitting {name}", 0)
            readings = self._add(name, *fit())
        self._add_cued(models.ACT_R_CONTEXT, readings, self._context)

    def _add_baselines(self) -> None:
        study, pagerank = self._study, self._setup.topology.pagerank
        spreads = {"uniform": np.ones(len(pagerank)), "pagerank": 1 / (len(pagerank) * pagerank)}
        paper = Scenario().memory.model_dump(include={"v", "b", "alpha", "beta"})
        near = None
        for prior, spread in spreads.items():
            predictor = partial(baseline_predictor, self._uses, spread, study.windows)
            self._add(models.paper(prior), predictor(**paper), paper)
            name = models.fitted(prior)
            estimates = fit_baseline(
                study, self._uses, spread, partial(self._progress, f"Fitting {name}"), near
            )
            values = {key: estimate.value for key, estimate in estimates.items()}
            readings, near = self._add(name, predictor(**values), values), values.values()
            if prior == self._setup.scenario.memory.prior:
                self.estimates |= {f"memory.{key}": estimate for key, estimate in estimates.items()}
                self._add_cued(models.CONTEXT, readings, self._context)
                self._add_cued(models.SHUFFLED_CONTEXT, readings, read_context(study, self._shuffled))

    def _add_networks(self) -> None:
        study, old = self._study, self._setup
        scenario = old.scenario.changed({key: estimate.value for key, estimate in self.estimates.items()})
        setup = replace(prepare(scenario, old.topology, old.log), given=old.given)
        real = fit_network(study, setup, partial(self._progress, "Fitting the network"))
        self.estimates |= {"meetings.rate": real.rate, "meetings.coupling": real.coupling}
        self._add_network(models.FULL_NETWORK, setup, real.rate_at_full_coupling, 1.0)
        self._add_network(models.NETWORK, setup, real.rate.value, real.coupling.value)
        # Each memory keeps its prior, so that only who meets whom has changed.
        setup = replace(setup, topology=self._shuffled)
        control = fit_network(study, setup, partial(self._progress, "Fitting the shuffled network"))
        self._add_network(models.SHUFFLED_NETWORK, setup, control.rate.value, control.coupling.value)

    def _add_network(self, name: str, setup: Setup, rate: float, coupling: float) -> None:
        values = {"rate": rate, "coupling": coupling}
        if coupling == 0:
            self.judged[name], self.values[name] = (
                self.judged[models.fitted(setup.scenario.memory.prior)],
                values,
            )
        else:
            self._add(name, network_predictor(self._study, setup, rate, coupling), values)

    def _add(self, name: str, predictor: Predictor, values: dict[str, float]) -> Readings:
        readings = self._study.read(predictor, partial(self._progress, f"Scoring {name}"))
        self.judged[name], self.values[name] = self._study.judge(readings), values
        return readings

    def _add_cued(self, name: str, model: Readings, context: Readings) -> None:
        self._progress(f"Fitting {name}", 0)
        readings, power = with_context(self._study, model, context)
        self.judged[name], self.values[name] = self._study.judge(readings), {"power": power}
