"""Fit every model of the comparison table on the earlier part of a log, and judge it on the later part."""

from dataclasses import replace
from functools import partial

from fmie.burrell import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V, Histories
from fmie.fitting.logs import models
from fmie.fitting.logs.baseline import baseline_predictor, fit_baseline
from fmie.fitting.logs.cueing import read_context, with_context
from fmie.fitting.logs.network import Network, fit_network
from fmie.fitting.logs.rivals import Rivals
from fmie.fitting.logs.study import Judged, Readings, Study
from fmie.fitting.parameters import Estimate
from fmie.prediction.predictor import Predictor
from fmie.process.priors import prior_rates
from fmie.process.setup import Setup, prepare
from fmie.support.progress import Progress


class Comparison:
    """Every model of the table, fitted and judged. `setup` has fixed uses, and `uses` are their histories."""

    def __init__(self, study: Study, setup: Setup, uses: Histories, progress: Progress) -> None:
        self._study, self._setup, self._uses, self._progress = study, setup, uses, progress
        self._shuffled = setup.topology.shuffled(setup.scenario.seed)
        links = setup.topology.connectivity
        self.links_moved = 1 - links.astype(bool).multiply(self._shuffled.connectivity).nnz / links.nnz
        """The share of the links that the shuffled graph lacks."""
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
        study, near = self._study, None
        paper = {"v": DEFAULT_V, "b": DEFAULT_B, "alpha": DEFAULT_ALPHA, "beta": DEFAULT_BETA}
        for prior in models.PRIORS:
            if prior == "weights" and self._setup.prior_weights is None:
                continue
            spread = prior_rates(prior, 1.0, self._setup.topology.pagerank, self._setup.prior_weights)
            predictor = partial(baseline_predictor, self._uses, spread, study.windows)
            self._add(models.paper(prior), predictor(paper.values()), paper)
            name = models.fitted(prior)
            estimates = fit_baseline(
                study, self._uses, spread, partial(self._progress, f"Fitting {name}"), near
            )
            values = {key: estimate.value for key, estimate in estimates.items()}
            readings, near = self._add(name, predictor(values.values()), values), values.values()
            if prior == self._setup.scenario.memory.prior_kind:
                self.estimates |= {f"memory.{key}": estimate for key, estimate in estimates.items()}
                self._add_cued(models.CONTEXT, readings, self._context)
                self._add_cued(models.SHUFFLED_CONTEXT, readings, read_context(study, self._shuffled))

    def _add_networks(self) -> None:
        study, old = self._study, self._setup
        scenario = old.scenario.changed({key: estimate.value for key, estimate in self.estimates.items()})
        setup = replace(prepare(scenario, old.topology, old.log, old.prior_weights), given=old.given)
        network = Network(study, setup)
        real = fit_network(network, partial(self._progress, "Fitting the network"))
        self.estimates |= {"meetings.rate": real.rate, "meetings.coupling": real.coupling}
        self._add_network(models.FULL_NETWORK, network, real.rate_at_full_coupling, 1.0)
        self._add_network(models.NETWORK, network, real.rate.value, real.coupling.value)
        for name, control in (
            # Each memory keeps its prior, so that only who meets whom has changed.
            (models.SHUFFLED_NETWORK, Network(study, replace(setup, topology=self._shuffled))),
            (models.SHUFFLED_USES, Network(study, setup, shuffles_uses=True)),
        ):
            found = fit_network(control, partial(self._progress, f"Fitting {name}"))
            self._add_network(name, control, found.rate.value, found.coupling.value)

    def _add_network(self, name: str, network: Network, rate: float, coupling: float) -> None:
        if coupling == 0:
            baseline = models.fitted(self._setup.scenario.memory.prior_kind)
            self.judged[name], self.values[name] = self.judged[baseline], {"coupling": 0}
        else:
            self._add(
                name,
                network.predictor(network.histories(rate), coupling),
                {"rate": rate, "coupling": coupling},
            )

    def _add(self, name: str, predictor: Predictor, values: dict[str, float]) -> Readings:
        readings = self._study.read(predictor, partial(self._progress, f"Scoring {name}"))
        self.judged[name], self.values[name] = self._study.judge(readings), values
        return readings

    def _add_cued(self, name: str, model: Readings, context: Readings) -> None:
        self._progress(f"Fitting {name}", 0)
        readings, power = with_context(self._study, model, context)
        self.judged[name], self.values[name] = self._study.judge(readings), {"power": power}
