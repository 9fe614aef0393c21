"""The models that are compared. Each is frozen as `fmie.fitting.lists.preset` chose it on fluency lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fmie.experiment.trials.model import TrialModel, prepare_trials, trial_scenario
from fmie.experiment.trials.most_primed import most_primed
from fmie.fitting.lists.activation import link_strength, spreading_activation
from fmie.process.passage import rough_chances
from fmie.support.arrays import Floats, Ints
from fmie.support.progress import unwatched
from fmie.support.threads import slices, thread_count
from fmie.topology import Topology

OURS = "fmie"
SLIDES_RATES = {"per_memory": 0.2, "alpha": 0.5, "beta": 1e-4}
LINK_STRENGTH = {"power": 0.75, "balance": 0.5, "both_ways": True, "gain": 1000}
SPREADING = {"retention": 0.3, "steps": 4, "power": 0.5, "balance": 0.5, "gain": 3000}
_CUES_AT_ONCE = 256


class Meetings:
    """The network. A prime's strength is the chance that news of it has reached the target."""

    def __init__(self, graph: Topology, **keys: Any) -> None:
        setup = prepare_trials(trial_scenario({"topology": {"source": graph}, **keys}))
        self._model = TrialModel(setup, 0, thread_count(None))
        self._alone = [(memory,) for memory in range(len(graph))]

    def strength(self, prime: Ints, target: Ints, delay: float = 1) -> Floats:
        """For each pair."""
        return self._model.outcomes(self._alone, prime, target, delay, unwatched).reached

    def ratio(self, prime: Ints, target: Ints, delay: float) -> Floats:
        """The factor by which each prime raises its target's need."""
        found = self._model.outcomes(self._alone, prime, target, delay, unwatched)
        return found.need / found.baseline_need

    def survey(self, primes: Ints) -> Floats:
        """Rough strengths on [prime, memory], good for a shortlist."""
        return rough_chances(
            self._model.network, primes[:, np.newaxis].tolist(), np.arange(len(self._alone)), 1
        )

    def most_primed(self, primes: Ints, count: int) -> Sequence[Ints]:
        """For each prime, other memories."""
        return most_primed(self._model, [self._alone[prime] for prime in primes], count, 1, unwatched)


@dataclass(frozen=True)
class Activation:
    """A rival, with the methods of `Meetings`.

    It has no time: a prime multiplies need by 1 + gain · strength.
    """

    survey: Callable[[Ints], Floats]
    gain: float

    def strength(self, prime: Ints, target: Ints, delay: float = 1) -> Floats:
        """For each pair, at any delay."""
        cues, cue = np.unique(prime, return_inverse=True)
        found = np.empty(len(prime))
        for some in slices(len(cues), _CUES_AT_ONCE):
            rows = (some.start <= cue) & (cue < some.stop)
            found[rows] = self.survey(cues[some])[cue[rows] - some.start, target[rows]]
        return found

    def ratio(self, prime: Ints, target: Ints, delay: float) -> Floats:
        """The same at any delay."""
        return 1 + self.gain * self.strength(prime, target)

    def most_primed(self, primes: Ints, count: int) -> Sequence[Ints]:
        """For each prime, other memories."""
        table = self.survey(primes)
        table[np.arange(len(primes)), primes] = 0
        return [best[row[best] > 0] for row, best in zip(table, np.argsort(-table)[:, :count], strict=True)]


def contenders(graph: Topology) -> dict[str, Meetings | Activation]:
    """Ours first. Forward strength is the norms' own number, with nothing chosen but its gain."""

    def rival(measure: Callable[..., Floats], gain: float, **keys: Any) -> Activation:
        return Activation(partial(measure, graph, **keys), gain)

    pull = dict(zip(graph.names, graph.pagerank.tolist(), strict=True))
    meetings = {"power": 1, "balance": 0, "desirability": pull, "per_memory": SLIDES_RATES["per_memory"]}
    memory = {key: SLIDES_RATES[key] for key in ("alpha", "beta")}
    return {
        OURS: Meetings(graph),
        "the slides' rates": Meetings(graph, meetings=meetings, memory=memory),
        "forward strength": rival(link_strength, LINK_STRENGTH["gain"], power=1, balance=0, both_ways=False),
        "link strength": rival(link_strength, **LINK_STRENGTH),
        "spreading activation": rival(spreading_activation, **SPREADING),
    }
