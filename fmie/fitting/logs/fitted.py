"""What the fit of a log found."""

from dataclasses import dataclass

import pandas as pd
import xarray as xr

from fmie.fitting.logs import models
from fmie.fitting.logs.comparison import Comparison
from fmie.fitting.logs.study import Study
from fmie.fitting.parameters import parameter_table
from fmie.prediction import score_table
from fmie.prediction.intervals import Interval, ratio_interval
from fmie.prediction.scores import interval_variables, score_dataset
from fmie.process.setup import Setup
from fmie.results.provenance import provenance
from fmie.scenario import Scenario, as_stored
from fmie.support.errors import InputError, suggestion


@dataclass(frozen=True, eq=False, repr=False)
class LogFit:
    """The fitted parameters, and every model's scores.

    Attributes
    ----------
    scenario : Scenario
        The scenario with the fitted values in place, which `fmie.run` takes as it is.
    parameters : pandas.DataFrame
        By scenario key: the value, the ends of its 95% interval, and a remark if it should not be trusted.
    scores : xarray.Dataset
        Every model's scores on the later part, under the names that a run's result uses.
    """

    scenario: Scenario
    parameters: pd.DataFrame
    scores: xr.Dataset

    @classmethod
    def of(cls, setup: Setup, study: Study, comparison: Comparison) -> "LogFit":
        """Gather what a comparison found. `setup` has the fitted scenario."""
        judged = {name: comparison.judged[name] for name in models.IN_ORDER if name in comparison.judged}
        scores = {name: each.scores for name, each in judged.items()}
        baseline = models.fitted(setup.scenario.memory.prior_kind)
        result = score_dataset(scores, "model", baseline, study.windows.width, len(study.later), study.top)
        over_act_r = [each.log_loss_gain(scores[models.ACT_R]) for each in scores.values()]
        result.update(
            interval_variables("log_loss_gain_act_r", "bits per use saved over: ACT-R", "model", over_act_r)
        )
        values = [" ".join(f"{key}={x:.3g}" for key, x in comparison.values[name].items()) for name in judged]
        result = result.assign_coords(window=[k * study.windows.width for k in study.later]).assign(
            log_loss_earlier=("model", [each.earlier_loss for each in judged.values()]),
            parameters=("model", values),
            window_bits=(("model", "window"), [each.bits for each in scores.values()]),
            window_uses=("window", scores[baseline].uses),
            earlier_uses=int(study.sample.used.sum()),
            earlier_windows=study.split - 1,
            links_moved=comparison.links_moved,
        )
        return cls(
            as_stored(setup.scenario),
            parameter_table(comparison.estimates),
            result.assign_attrs(
                provenance(setup),
                baseline=baseline,
                log_reading=" ".join(setup.log.reading if setup.log else []),
            ),
        )

    @property
    def table(self) -> pd.DataFrame:
        """The comparison table, by model. Gains are over the fitted baseline with the scenario's prior."""
        return score_table(self.scores).set_index("model").assign(parameters=self.scores["parameters"].values)

    @property
    def best(self) -> str:
        """The fitted need model that did best on the earlier part. The later part has no say in this."""
        return str(self.table["log_loss_earlier"].reindex(models.FITTED_NEED).idxmin())

    def gain(self, model: str, over: str) -> Interval:
        """Measure the bits per use that one model saves over another on the later part.

        Parameters
        ----------
        model, over : str
            Rows of `table`.

        Returns
        -------
        Interval
            The `value`, and the `low` and `high` ends of its 95% interval.

        Examples
        --------
        >>> import fmie
        >>> fit = fmie.fit({"uses": {"environment": "walk", "walk_rate": 3}})
        >>> gain = fit.gain("ACT-R", over="recency")
        >>> gain.low < gain.value < gain.high
        True
        """
        for name in (model, over):
            if name not in self.table.index:
                raise InputError(f"The table has no model {name!r}.{suggestion(name, self.table.index)}")
        bits = self.scores["window_bits"]
        return ratio_interval(
            (bits.sel(model=over) - bits.sel(model=model)).values, self.scores["window_uses"].values
        )
