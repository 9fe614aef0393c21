"""What a scenario says about a trial: how news passes, and what the news that arrives does to need."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fmie.burrell import Histories, check_range, read_need
from fmie.process.kernel.passage.routes import MOST_STAMPS
from fmie.process.passage import Network, adoptions, chances
from fmie.process.passage.network import tasks_by
from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario, idle_keys, load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.scenario.rules import properties_of
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.support.idle import refuse_idle
from fmie.support.progress import Done, part_of, watched
from fmie.support.threads import ordered_map, slices

PRESET = "words"
_SAMPLES_AT_ONCE = 2**21


class Outcomes(NamedTuple):
    """A value for each trial."""

    reached: Floats
    reached_sem: Floats
    need: Floats
    need_sem: Floats
    baseline_need: Floats


def trial_scenario(source: ScenarioSource | None) -> Scenario:
    """The scenario under the preset for words, unless it names one. What trials cannot follow is refused."""
    scenario = load_scenario({"name": "probe"} if source is None else source)
    if "preset" not in scenario.model_fields_set:
        scenario = scenario.changed({"preset": PRESET})
    meetings, uses = scenario.meetings, scenario.uses
    faults = {
        "meetings.rule: news spreads by first passage only under 'min' and 'pull'": (
            not properties_of(meetings.rule).monotone
        ),
        "meetings.desirability: all trials share one set of rates, so it cannot be drawn": (
            meetings.in_force().desirability in ("sampled", "decay")
        ),
        "uses.environment: a trial has no uses but its primes": uses.environment != "none",
        "uses.log: a trial has no uses but its primes": uses.log is not None,
        "memory.start: a trial has no uses but its primes": scenario.memory.start is not None,
        "interventions: the graph stays as it is during a trial": bool(scenario.interventions),
        "meetings.learning: the graph stays as it is during a trial": meetings.learning > 0,
        "memory.age: at 0 a prime is no fresher than any other memory": scenario.memory.age == 0,
    }
    if found := [fault for fault, holds in faults.items() if holds]:
        raise InputError(f"{found[0]}. Change the key, or run each trial as a uses.script with `fmie run`.")
    return scenario


def prepare_trials(scenario: Scenario) -> Setup:
    """Read the graph. The trials take the place of the scenario's script."""
    setup = prepare(scenario.changed({"uses.script": None}) if scenario.uses.script else scenario)
    refuse_idle(idle_keys(setup.scenario, purpose="model"))
    return setup


class TrialModel:
    """The first prime is used at time 0 of a run, the others `interval` apart."""

    def __init__(self, setup: Setup, interval: float, threads: int) -> None:
        scenario, calls = setup.scenario, setup.pace.matrix()
        rates = calls.T if properties_of(scenario.meetings.rule).one_way else calls + calls.T
        self.setup, self.interval, self.threads = setup, interval, threads
        self.network = Network(rates, scenario.seed, scenario.replicates)

    def outcomes(
        self, primes: Sequence[tuple[int, ...]], prime: Ints, target: Ints, delay: float, done: Done
    ) -> Outcomes:
        """For each k, the trial of `primes[prime[k]]` and `target[k]`."""
        lengths = np.array(list(map(len, primes)))[prime]
        apart = (lengths > 1) & (self.interval > 0)
        if lengths[apart].max(initial=0) > MOST_STAMPS:
            raise InputError(
                f"A trial has {lengths.max()} primes, and the limit with an interval is {MOST_STAMPS}. "
                "Leave out the earliest, or set the interval to 0."
            )
        found, share = (
            np.empty((len(Outcomes._fields), len(target))),
            float(apart.mean()) if len(apart) else 0,
        )
        found[:, ~apart] = self._together(
            primes, prime[~apart], target[~apart], delay, part_of(done, 0, 1 - share)
        )
        rows = np.flatnonzero(apart)
        step = _SAMPLES_AT_ONCE // (200 * self.network.rounds * lengths.max(initial=1))
        tasks = [rows[same[some]] for same in tasks_by(prime[rows], 1) for some in slices(len(same), step)]
        results = ordered_map(
            lambda task: self._in_turn(primes[prime[task[0]]], target[task], delay), tasks, self.threads
        )
        for task, result in zip(
            tasks, watched(results, len(tasks), part_of(done, 1 - share, share)), strict=True
        ):
            found[:, task] = result
        return Outcomes(*found)

    def gains(self, target: Ints, delay: float) -> Floats:
        """The factor by which news of one use, `delay` ago, multiplies each target's need."""
        never, once = (
            self._needs(target, 0 * target, 0 * target + heard, np.zeros(1), delay) for heard in (0, 1)
        )
        return once / never

    def _together(
        self, primes: Sequence[tuple[int, ...]], prime: Ints, target: Ints, delay: float, done: Done
    ) -> Outcomes:
        """With one stamp there are two histories: it has arrived, or it has not."""
        reached, error = chances(self.network, primes, prime, target, delay, threads=self.threads, done=done)
        own = np.zeros(len(target), np.int64)
        for row in np.flatnonzero((reached == 1) & (error == 0)):
            own[row] = 2 ** min(primes[prime[row]].count(target[row]), MOST_STAMPS) - 1
        times = np.zeros(int(own.max(initial=1)).bit_length())
        baseline, primed = (self._needs(target, own, own | heard, times, delay) for heard in (0, 1))
        rise = primed - baseline
        return Outcomes(reached, error, baseline + reached * rise, error * abs(rise), baseline)

    def _in_turn(self, primes: tuple[int, ...], target: Ints, delay: float) -> Outcomes:
        found = adoptions(self.network, primes, self.interval, delay, target)
        times = (np.arange(len(primes)) * self.interval).astype(float)
        own = ((target[:, np.newaxis] == primes) << np.arange(len(primes))).sum(axis=1)
        stamps = np.column_stack([own, found.stamps | own[:, np.newaxis]])
        targets, owns = (np.repeat(values, stamps.shape[1]) for values in (target, own))
        needs = self._needs(targets, owns, stamps.ravel(), times, times[-1] + delay).reshape(stamps.shape)
        baseline, (reached, error) = needs[:, 0], found.reached()
        rise = found.mean(needs[:, 1:] - needs[:, :1])
        return Outcomes(
            np.where(own, 1, reached), np.where(own, 0, error), baseline + rise.mean, rise.sem, baseline
        )

    def _needs(self, target: Ints, own: Ints, stamps: Ints, times: Floats, end: float) -> Floats:
        """Need at `end`.

        Bit k of `stamps` is an event at `times[k]`, and the target's own use if `own` has it.
        """
        setup, prior = self.setup, self.setup.prior
        if not len(target):
            return np.empty(0)
        check_range(prior.v, setup.b, prior.alpha, prior.beta, setup.age + end)
        kind, kinds = _distinct(setup.b[target], own, stamps)
        history, bit = np.nonzero(stamps[kinds, np.newaxis] >> np.arange(len(times)) & 1)
        is_use = (own[kinds][history] >> bit & 1 == 1) | (setup.scenario.meetings.adoption == "use")
        offsets, time = np.searchsorted(history, np.arange(len(kinds) + 1)), times[bit] + setup.age
        histories = Histories(offsets, time, is_use, time, setup.b[target[kinds]])
        return read_need(histories, np.array([setup.age + end]), prior)[kind, 0]


def _distinct(*columns: np.ndarray) -> tuple[Ints, Ints]:
    """Each row's kind, and one row of each kind."""
    order = np.lexsort(columns)
    is_new = np.append(True, np.any([np.diff(column[order]) != 0 for column in columns], axis=0))
    kind = np.empty(len(order), np.int64)
    kind[order] = np.cumsum(is_new) - 1
    return kind, order[is_new]
