"""Run a table of trials, into a table of what each prime did to its target."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fmie.experiment.trials.model import Outcomes, TrialModel, prepare_trials, trial_scenario
from fmie.experiment.trials.most_primed import most_primed
from fmie.experiment.trials.table import BLANK, SEPARATOR, Named, Trials, look_up, read_trials
from fmie.process.setup import Setup
from fmie.results.provenance import provenance
from fmie.retrieval import latency
from fmie.retrieval.sources import scale_of_prior
from fmie.scenario.load import ScenarioSource
from fmie.support.arrays import Floats, Ints
from fmie.support.checks import as_number, as_whole, plain, refusal
from fmie.support.errors import InputError
from fmie.support.progress import Done, Progress, ProgressChoice, part_of, reporting
from fmie.support.threads import thread_count

TOP = 10
VALUES = ("reached", "reached_sem", "need", "baseline_need", "ratio", "ratio_sem")
CONTROL_VALUES = ("control_reached", "control_ratio", "control_ratio_sem", "priming_ms", "priming_ms_sem")


def probe(
    trials: Any,
    scenario: ScenarioSource | None = None,
    *,
    after: ArrayLike = 1,
    prime: str = "prime",
    target: str | None = "target",
    control: str | None = None,
    interval: float = 0,
    top: int = TOP,
    jobs: int | None = None,
    progress: ProgressChoice = None,
) -> pd.DataFrame:
    """Run a priming experiment: in each trial, use the prime and then look at the target.

    Parameters
    ----------
    trials : path or pandas.DataFrame
        One independent trial a row. A prime may be several memories: a list, or names joined by ";".
    scenario : name, path, dict or Scenario, optional
        The graph and the model, under the preset "words" unless it names one. The default graph is cat-dog.
        The trials take the place of its script. `replicates` above 320 make the errors smaller.
    after : float or list of float
        The delays, counted from the last prime.
    prime, target, control : str
        The columns that hold the prime, the target and, optionally, an unrelated prime to compare with.
    interval : float
        The time between the primes of one trial.
    top : int
        If there are no targets, each prime gets so many: the memories that it primes most.
    jobs : int, optional
        Threads, by default one for each core. It never changes the numbers.
    progress : bool or callable, optional
        True shows a line of progress; a function is called with the stage and the fraction done.

    Returns
    -------
    pandas.DataFrame
        The trials in their order, once for each delay, with `after` and these columns. `reached` is the
        chance that news of a prime has reached the target, and `ratio` is `need` over `baseline_need`. With a
        control there are `control_reached`, `control_ratio` and `priming_ms`, the latency saved under
        Equation 17. A name ending in `_sem` is a standard error, 0 if the value is exact. `missing` has the
        names that are not in the graph; the row's values are then NaN. `attrs` holds the scenario, the
        versions and the inputs' checksums.

    Examples
    --------
    >>> import pandas as pd
    >>> import fmie
    >>> trials = pd.DataFrame({"prime": ["barks", "meows"], "target": "dog"})
    >>> fmie.probe(trials, after=0.5).reached.round(1).tolist()
    [0.5, 0.1]
    """
    with reporting(progress) as progress:
        table = read_trials(trials, prime, target, control)
        setup = prepare_trials(trial_scenario(scenario))
        if target is not None:
            check_no_targets_are_overlooked(table, setup)
        return run_trials(table, setup, after, interval, top, jobs, progress)


def check_no_targets_are_overlooked(trials: Trials, setup: Setup) -> None:
    """Refuse to list the most primed memories if some column looks like the targets."""
    if trials.target is not None:
        return
    for heading, column in trials.rows.drop(columns=[trials.prime, trials.control], errors="ignore").items():
        is_text = pd.api.types.is_string_dtype(column)
        if "target" in str(heading).lower() or (
            is_text and look_up(column, setup.topology.names, several=True).is_found.mean() > 0.5
        ):
            raise InputError(
                f"{trials.label} has no column 'target', but {heading!r} may hold targets. "
                "Name it as the target (--target), or ask for each prime's most primed memories "
                "(--top 10; in Python, target=None)."
            )


def run_trials(
    trials: Trials,
    setup: Setup,
    after: ArrayLike,
    interval: float,
    top: int,
    jobs: int | None,
    progress: Progress,
) -> pd.DataFrame:
    """`probe`, once its inputs are read."""
    delays, top = _delays(after), as_whole("top", top, least=1)
    _check_headings(trials)
    model = TrialModel(setup, as_number("interval", interval, least=0), thread_count(jobs))
    model.network.check_span(max(delays))
    primes, targets, controls = (
        None if heading is None else look_up(trials.rows[heading], setup.topology.names, several)
        for heading, several in ((trials.prime, True), (trials.target, False), (trials.control, True))
    )
    assert primes is not None
    parts = []
    for number, delay in enumerate(delays):
        done = part_of(partial(progress, "Probing"), number / len(delays), 1 / len(delays))
        if targets is None:
            parts.append(_without_targets(model, trials, primes, controls, top, delay, done))
        else:
            memory = np.array([each[0] if each else -1 for each in targets.memories], int)[targets.entry]
            values = _values(model, primes, memory, controls, delay, done)
            parts.append(trials.rows.assign(**values, missing=_missing(primes, targets, controls)))
    table = pd.concat(parts, ignore_index=True)
    options = {"prime": trials.prime, "target": trials.target, "control": trials.control}
    options |= {"after": delays, "interval": model.interval, "top": top if targets is None else None}
    table.attrs = provenance(replace(setup, inputs=(*setup.inputs, *filter(None, [trials.path]))))
    table.attrs["probe"] = json.dumps(options, default=str)
    return table


def _delays(after: Any) -> list[float]:
    listed = list(plain(after)) if np.iterable(after) and not isinstance(after, str) else [after]
    if not listed:
        raise refusal("after", "a delay or a list of delays", after)
    return list(dict.fromkeys(as_number("after", delay, least=0) for delay in listed))


def _check_headings(trials: Trials) -> None:
    added = ["after", *VALUES, "missing", *(CONTROL_VALUES if trials.control is not None else ())]
    added += ["rank", "target"] if trials.target is None else []
    if taken := [heading for heading in added if heading in trials.rows]:
        raise InputError(
            f"{trials.label} has a column {taken[0]!r}, which the answer would overwrite. "
            "Rename it or leave it out."
        )


def _values(
    model: TrialModel, primes: Named, target: Ints, controls: Named | None, delay: float, done: Done
) -> dict[str, Any]:
    """The columns for one delay. A blank control costs only the control's columns."""
    usable = primes.is_found & (target >= 0)
    sets, entries, wanted = primes.memories, [primes.entry], [usable]
    if controls is not None:
        usable &= controls.is_found | _is_blank(controls)[controls.entry]
        entries.append(controls.entry + len(sets))
        sets, wanted = sets + controls.memories, [usable, usable & controls.is_found]
    # Most controls are the primes of other trials, and the two share their work.
    numbers: dict[tuple[int, ...], int] = {}
    number = np.array([numbers.setdefault(each, len(numbers)) for each in sets], int)
    (role, row), found = (
        np.nonzero(wanted),
        np.full((len(Outcomes._fields), len(wanted), len(target)), np.nan),
    )
    prime = number[np.array(entries, int)]
    if len(row):
        found[:, role, row] = model.outcomes(list(numbers), prime[role, row], target[row], delay, done)
    reached, reached_sem, need, need_sem, baseline = found
    ratio, ratio_sem = need / baseline, need_sem / baseline
    own = [values[0] for values in (reached, reached_sem, need, baseline, ratio, ratio_sem)]
    columns = {"after": delay} | dict(zip(VALUES, own, strict=True))
    if controls is not None:
        time, error = _latency_ms(model.setup, need, need_sem)
        saved = time[1] - time[0], np.hypot(*error) * (prime[0] != prime[1])
        columns |= zip(CONTROL_VALUES, (reached[1], ratio[1], ratio_sem[1], *saved), strict=True)
    return columns


def _latency_ms(setup: Setup, need: Floats, error: Floats) -> tuple[Floats, Floats]:
    scale = scale_of_prior({"v": setup.scenario.memory.v, "b": setup.scenario.memory.b})
    time, higher = np.full((2, *need.shape), np.nan)
    known = ~np.isnan(need)
    time[known], higher[known] = (1000 * latency(scale * each[known]) for each in (need, need + error / 1000))
    return time, 1000 * (time - higher)


def _without_targets(
    model: TrialModel,
    trials: Trials,
    primes: Named,
    controls: Named | None,
    top: int,
    delay: float,
    done: Done,
) -> pd.DataFrame:
    """A row for each of a trial's most primed memories, or one without a target if it primes none."""
    known = list(dict.fromkeys(filter(None, primes.memories)))
    chosen = dict(zip(known, most_primed(model, known, top, delay, part_of(done, 0, 0.8)), strict=True))
    lists = [list(chosen.get(primes.memories[entry], ())) or [-1] for entry in primes.entry]
    trial, target = (
        np.repeat(np.arange(len(lists)), list(map(len, lists))),
        np.concatenate([[], *lists]).astype(int),
    )
    primes = primes._replace(entry=primes.entry[trial])
    controls = controls and controls._replace(entry=controls.entry[trial])
    values = _values(model, primes, target, controls, delay, part_of(done, 0.8, 0.2))
    names = np.array([*model.setup.topology.names, ""], object)[target]
    rows = trials.rows.iloc[trial].assign(target=names, **values, missing=_missing(primes, None, controls))
    rows = rows.iloc[np.lexsort((-values["reached"], -values["ratio"], trial))]
    rows.insert(len(trials.rows.columns), "rank", np.arange(len(trial)) - np.searchsorted(trial, trial) + 1)
    return rows


def _is_blank(column: Named) -> np.ndarray:
    return np.array([names == (BLANK,) for names in column.missing], bool)


def _missing(primes: Named, targets: Named | None, controls: Named | None) -> list[str]:
    lacks: dict[int, list[str]] = {}
    for column in filter(None, (primes, targets, controls)):
        excused = _is_blank(column)[column.entry] & (column is controls)
        for row in np.flatnonzero(~column.is_found & ~excused).tolist():
            lacks.setdefault(row, []).extend(column.missing[column.entry[row]])
    return [
        SEPARATOR.join(dict.fromkeys(lacks[row])) if row in lacks else "" for row in range(len(primes.entry))
    ]
