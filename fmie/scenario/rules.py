"""The meeting rules, each with the properties that the rest of the package may rely on.

A rule maps the last-use times of the caller and the callee to their new ones; the later time is the smaller
age. A new rule is one entry of `RULES`. Its function is plain arithmetic, which the meeting loop compiles.
All but pull are among the processes of Aldous (2013), Bernoulli 19(4), where min is the pandemic.
"""

from collections.abc import Callable
from typing import NamedTuple

type PairFunction = Callable[[float, float], tuple[float, float]]


class MeetingRule(NamedTuple):
    """What a meeting does. A property is true only where it is known to hold."""

    on_stamps: PairFunction | None
    """None for a rule that a user wrote, which speaks of ages."""
    monotone: bool = False
    """No last use moves back, or beyond the later of the two. So who holds the freshest value keeps it."""
    conserving: bool = False
    """The sum of the two values stays as it was."""
    linear: bool = False
    """The new values are fixed linear combinations of the old, so their means follow a linear equation."""
    one_way: bool = False
    """Only the caller changes."""
    blends: bool = False
    """It makes values that no use had, where the others pass on exact ones. A use then has no arrival."""
    rests_at_consensus: bool = False
    """Consensus is exact, and later meetings change nothing, so they need only be counted."""

    @property
    def takes_tolerance(self) -> bool:
        """Whether consensus may only be approached, so that `meetings.tolerance` says when it has come."""
        return not self.rests_at_consensus


RULES = {
    "min": MeetingRule(
        lambda caller, callee: (max(caller, callee), max(caller, callee)),
        monotone=True,
        rests_at_consensus=True,
    ),
    "pull": MeetingRule(
        lambda caller, callee: (max(caller, callee), callee),
        monotone=True,
        one_way=True,
        rests_at_consensus=True,
    ),
    "voter": MeetingRule(
        lambda caller, callee: (callee, callee), linear=True, one_way=True, rests_at_consensus=True
    ),
    "average": MeetingRule(
        lambda caller, callee: ((caller + callee) / 2, (caller + callee) / 2),
        conserving=True,
        linear=True,
        blends=True,
    ),
    "token": MeetingRule(
        lambda caller, callee: (callee, caller), conserving=True, linear=True, rests_at_consensus=True
    ),
}
DEFAULT_RULE = "min"
OWN_RULE = MeetingRule(None)
"""Stands for any rule that a user wrote, of which nothing is known."""


def properties_of(rule: str | PairFunction) -> MeetingRule:
    """The entry for a value of `meetings.rule`, which is a name or a user's function."""
    return RULES[rule] if isinstance(rule, str) else OWN_RULE
