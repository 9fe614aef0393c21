"""The fit of a log, from a scenario with uses to fitted parameters and a comparison table."""

from dataclasses import replace

import numpy as np

from fmie.burrell import Histories
from fmie.experiment.limits import check_limits
from fmie.fitting.logs.comparison import Comparison
from fmie.fitting.logs.fitted import LogFit
from fmie.fitting.logs.split import check_recorded, first_later_window
from fmie.fitting.logs.study import Study
from fmie.fitting.parameters import check_fittable
from fmie.prediction.windows import Windows, check_cells
from fmie.process.histories import replicate_histories
from fmie.process.setup import Setup, Uses, prepare
from fmie.scenario import Scenario, idle_keys
from fmie.support.errors import InputError
from fmie.support.idle import refuse_idle
from fmie.support.progress import Progress

MOST_CELLS = 200_000_000


def fit_log(scenario: Scenario, train: float, threads: int, progress: Progress) -> LogFit:
    """Fit every model on the windows that hold the first `train` share of the uses, and score the rest."""
    _check_scenario(scenario)
    progress("Reading", 0)
    setup = prepare(scenario)
    refuse_idle(idle_keys(setup.scenario, setup.log, purpose="fit"))
    _check_graph(setup)
    windows = Windows.of(setup)
    check_cells(len(setup.b), windows, MOST_CELLS)
    if setup.log is not None and setup.shares_uses:
        check_recorded(setup.log, windows, train)

    quiet = replace(
        setup, scenario=setup.scenario.changed({"meetings.rate": 0, "replicates": 1, "frames": 2})
    )
    check_limits(quiet)
    uses = replicate_histories(quiet).baseline
    used = windows.used(uses)
    split = first_later_window(used.sum(axis=0), train, windows, setup.log is not None)
    study = Study(windows, used, split, scenario.scoring.top, scenario.seed, threads)
    comparison = Comparison(study, _with_fixed_uses(setup, uses), uses, progress)

    changes = {key: estimate.value for key, estimate in comparison.estimates.items()}
    fitted = replace(setup, scenario=setup.scenario.changed(changes))
    return LogFit.of(fitted, study, comparison)


def _check_scenario(scenario: Scenario) -> None:
    check_fittable(scenario)
    if scenario.uses.log is None and scenario.uses.environment == "none" and not scenario.uses.script:
        raise InputError("There are no uses to fit. Set uses.log to a table of uses, or set uses.lists.")
    if scenario.uses.environment == "need":
        raise InputError(
            "uses.environment: a fit keeps its uses fixed, and under 'need' they follow the parameters. "
            "Choose another environment, or give the uses of such a run as uses.log."
        )
    if scenario.meetings.adoption != "revival":
        raise InputError("meetings.adoption: a fit estimates the coupling, so adoption must be 'revival'.")
    if scenario.interventions:
        raise InputError("interventions: a fit needs one graph and one meeting rate throughout. Remove them.")


def _check_graph(setup: Setup) -> None:
    if not (setup.topology.connectivity @ setup.desirability).any():
        raise InputError(
            "No memories of this graph can meet, so there is no network to fit. "
            "Give a graph with links, and a desirability above 0."
        )
    if setup.topology.pagerank.min() <= 0:
        raise InputError(
            "topology.damping: a fit also tries the PageRank prior, which needs damping below 1."
        )


def _with_fixed_uses(setup: Setup, uses: Histories) -> Setup:
    """Turn an environment's uses into given ones, so that they stay put while the parameters change."""
    if setup.shares_uses:
        return setup
    order = np.argsort(uses.time, kind="stable")
    memory = np.repeat(np.arange(len(uses.b)), np.diff(uses.offsets))
    scenario = setup.scenario.changed({"uses.environment": "none", "uses.script": None})
    return replace(setup, scenario=scenario, given=Uses(memory[order], uses.time[order] - setup.age))
