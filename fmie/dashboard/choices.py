"""What the page's inputs offer, and which of those values hold now."""

from operator import attrgetter
from typing import Any, NamedTuple

from fmie.dashboard.board import Board
from fmie.dashboard.settings import Settings
from fmie.dashboard.steps import round_numbers
from fmie.scenario.presets import PRESETS
from fmie.scenario.rules import RULES
from fmie.scenario.values import PRIORS

SPEEDS = {f"× {ticks}": ticks for ticks in (1, 2, 5, 20, 100)}
OWN = "the scenario's own"
"""Stands for a value that is no word, such as a table of weights."""
_WORDS = {"preset": tuple(PRESETS), "meetings.rule": tuple(RULES), "memory.prior": PRIORS}
_RATE_LABELS = {"rate": "Rate", "per_memory": "Meetings per memory"}
_RATE_RANGE = 100


class Choices(NamedTuple):
    """The state of the inputs."""

    lists: dict[str, tuple[str, tuple[str, ...]]]
    """By key, the word that is chosen and all that can be."""
    rate_label: str
    rate: float
    rates: tuple[float, ...]
    coupling: float


def choices_of(board: Board) -> Choices:
    """The rates reach a hundredfold either side of the scenario's."""
    session = board.session
    opened, scenario = session.settings.opened, session.settings.setup.scenario
    lists = {"speed": (f"× {board.speed}", tuple(SPEEDS))}
    for key, words in _WORDS.items():
        own, now = (_word(attrgetter(key)(each), words) for each in (opened, scenario))
        lists[key] = now, words if own in words else (own, *words)
    pace_key = session.settings.pace_key
    usual = getattr(session.settings.usual.scenario.meetings, pace_key) or 1.0
    rates = {0.0, usual, session.rate, *round_numbers(usual / _RATE_RANGE, usual * _RATE_RANGE)}
    return Choices(
        lists, _RATE_LABELS[pace_key], session.rate, tuple(sorted(rates)), scenario.meetings.coupling
    )


def chosen_value(settings: Settings, key: str, choice: Any) -> Any:
    """The value of a key that a choice stands for."""
    return attrgetter(key)(settings.opened) if choice == OWN else choice


def _word(value: Any, words: tuple[str, ...]) -> str:
    return value if value in words else OWN
