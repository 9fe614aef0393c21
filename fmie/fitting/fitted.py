"""What a fit found, and how it is worded and saved."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import xarray as xr

from fmie.fitting.wording import findings, opening, tables
from fmie.prediction import models
from fmie.prediction.intervals import Interval, ratio_interval
from fmie.prediction.scores import interval_variables, score_dataset
from fmie.prediction.wording import calibration_table, score_table
from fmie.process.setup import Setup
from fmie.results.provenance import manifest_of, provenance
from fmie.results.publish import output_folder
from fmie.scenario import Scenario
from fmie.scenario.load import SCENARIO_FILE
from fmie.support.errors import InputError, suggestion

if TYPE_CHECKING:
    from fmie.fitting.comparison import Comparison
    from fmie.fitting.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The outcome of `fmie.fit`. Print it for a summary."""

    scenario: Scenario
    """The scenario with the fitted values in place, which `fmie.run` takes as it is."""
    parameters: pd.DataFrame
    """By scenario key: the value, the ends of its 95% interval, and a remark if it should not be trusted."""
    scores: xr.Dataset
    """Every model's scores on the later part, under the names that a run's result uses."""

    @classmethod
    def of(cls, setup: Setup, study: "Study", comparison: "Comparison") -> "Fit":
        judged = {name: comparison.judged[name] for name in models.IN_ORDER}
        scores = {name: each.scores for name, each in judged.items()}
        baseline = models.fitted(setup.scenario.memory.prior)
        result = score_dataset(scores, "model", baseline, study.windows.width, study.top)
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
        )
        rows = {key: (*each[:3], each.remark) for key, each in comparison.estimates.items()}
        parameters = pd.DataFrame.from_dict(rows, "index", columns=["value", "low", "high", "remark"])
        return cls(
            setup.scenario,
            parameters.rename_axis("parameter"),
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
        return str(self.table.loc[list(models.FITTED_NEED), "log_loss_earlier"].idxmin())

    def gain(self, model: str, over: str) -> Interval:
        """The bits per use that one model saves over another on the later part, with its 95% interval."""
        for name in (model, over):
            if name not in models.IN_ORDER:
                raise InputError(f"The table has no model {name!r}.{suggestion(name, models.IN_ORDER)}")
        bits = self.scores["window_bits"]
        return ratio_interval(
            (bits.sel(model=over) - bits.sel(model=model)).values, self.scores["window_uses"].values
        )

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the folder that `fmie fit` writes, whole or not at all, and return its path."""
        with output_folder(folder, overwrite) as staging:
            self.write(staging)
        return Path(folder).expanduser()

    def write(self, staging: Path) -> None:
        """Fill a folder from `output_folder`."""
        from fmie.plots.drawing.style import save_figure
        from fmie.plots.scores import plot_calibration, plot_comparison
        from fmie.tables import write_csv

        (staging / SCENARIO_FILE).write_text(self.scores.attrs["scenario"], encoding="utf-8")
        manifest_of(self.scores).write(staging)
        (staging / "summary.txt").write_text(f"{self}\n", encoding="utf-8")
        write_csv(self.parameters.reset_index(), staging / "parameters.csv")
        write_csv(self.table.reset_index(), staging / "scores.csv")
        write_csv(calibration_table(self.scores), staging / "calibration.csv")
        by_window = self.scores["window_bits"].to_pandas().T.assign(uses=self.scores["window_uses"])
        write_csv(by_window.reset_index(), staging / "windows.csv")
        save_figure(plot_comparison(self.scores), staging / "comparison.png")
        save_figure(plot_calibration(self.scores), staging / "calibration.png")

    def __repr__(self) -> str:
        return "\n".join([*opening(self), "", *tables(self), "", *findings(self)])
