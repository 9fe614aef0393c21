"""The checked scenario: its keys, with the ways to vary it, store it and find those that cannot act."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

import tomli_w
from pydantic import PrivateAttr, ValidationError

from fmie.scenario.idle import Purpose, events_out_of_time, prefixed, settings_without_object
from fmie.scenario.keys import PACES, Keys
from fmie.scenario.messages import describe
from fmie.scenario.origin import Origin
from fmie.scenario.overrides import apply_overrides
from fmie.scenario.paths import resolve_overrides
from fmie.scenario.plain import all_values, given_values
from fmie.scenario.presets import PRESETS
from fmie.scenario.values import GRAPH_FROM_PYTHON, AbsentRule
from fmie.support.checks import storable
from fmie.support.errors import InputError
from fmie.support.idle import Idle, idle_message

if TYPE_CHECKING:
    from fmie.tables import UseLog


class Scenario(Keys):
    """What to simulate: a graph, a prior, a meeting rule and a source of uses. It cannot be altered.

    Make one with `load_scenario`, and vary it with `changed`. docs/scenarios.md describes every key.

    Attributes
    ----------
    name, preset, duration, frames, replicates, seed, record, stop_at_consensus
        The top-level keys.
    topology, memory, meetings, uses, scoring
        The sections, each with its keys as attributes.
    interventions : tuple
        The changes to the network during the run.

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming")
    >>> scenario.meetings.rate, scenario.uses.script[0].memory
    (5.0, 'dog')
    """

    _origin: Origin = PrivateAttr(default_factory=Origin)

    def changed(self, overrides: Mapping[str, Any]) -> Self:
        """Make a copy with other values for some keys.

        Parameters
        ----------
        overrides : dict
            New values by dotted key. None puts a key back to its default, and removes an item of a list.

        Returns
        -------
        Scenario

        Examples
        --------
        >>> import fmie
        >>> slow = fmie.load_scenario("priming").changed({"meetings.rate": None, "uses.script.0.time": 3})
        >>> slow.meetings.rate, slow.uses.script[0].time
        (1.0, 3.0)
        """
        return _made(type(self), given_values(self), resolve_overrides(overrides), self._origin, self)

    def to_toml(self) -> str:
        """Write out every value, defaults included, so that a later change of default cannot alter a replay.

        Returns
        -------
        str
            The text of a scenario file. A graph or a rule that is a Python object becomes a placeholder.

        Examples
        --------
        >>> import fmie
        >>> "beta = 0.04" in fmie.load_scenario("priming").to_toml()
        True
        """
        table = all_values(self)
        if not isinstance(self.topology.source, str | tuple):
            table["topology"]["source"] = GRAPH_FROM_PYTHON
        if not isinstance(self.meetings.matrix, str | tuple | None):
            table["meetings"]["matrix"] = GRAPH_FROM_PYTHON
        if callable(self.meetings.rule):
            table["meetings"]["rule"] = str(AbsentRule.of(self.meetings.rule))
        return storable(tomli_w.dumps(table))

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """Check a table that was stored with a result or a model, without touching the files it names.

        Parameters
        ----------
        table : dict
            The keys, nested as in a scenario file.

        Returns
        -------
        Scenario
            One that runs even if some of its keys can have no effect.

        Examples
        --------
        >>> import fmie
        >>> fmie.Scenario.from_table({"uses": {"log": "/moved/uses.csv"}}).uses.log
        '/moved/uses.csv'
        """
        return _made(cls, table, {}, Origin(stored=True))


def checked_scenario(table: Mapping[str, Any], overrides: Mapping[str, Any], origin: Origin) -> Scenario:
    """The scenario of a table with some dotted keys overridden. All their paths are resolved already."""
    before = None
    if overrides:
        with suppress(InputError):  # the overrides may be what mends it
            before = _made(Scenario, table, {}, origin)
    return _made(Scenario, table, overrides, origin, before)


def idle_keys(
    scenario: Scenario, log: "UseLog | None" = None, purpose: Purpose = "run", own_rule: bool = False
) -> Idle:
    """The keys that cannot act, for `refuse_idle`. Ask once the log is read and `duration` is settled.

    `own_rule` says that an agent's own method takes the place of `meetings.rule`.
    """
    origin = scenario._origin
    settings = settings_without_object(scenario, purpose, own_rule)
    settings |= prefixed("uses", log.idle if log else {})
    events = events_out_of_time(scenario, purpose)
    given = {key for key in settings if not _has_default(scenario, key)} | set(events)
    return {
        key: origin.lead(key) + idle_message(key, reason) if key in given and not origin.excuses(key) else ""
        for key, reason in (settings | events).items()
    }


def as_stored(scenario: Scenario) -> Scenario:
    """A copy that runs whatever it holds, as a stored one does: for a scenario that fmie itself hands out."""
    copy = scenario.model_copy()
    copy._origin = replace(scenario._origin, stored=True, overridden=frozenset())
    return copy


def _made[S: Scenario](
    kind: type[S],
    table: Mapping[str, Any],
    overrides: Mapping[str, Any],
    origin: Origin,
    before: Scenario | None = None,
) -> S:
    if origin.stored and before is not None and "preset" in overrides:
        table = apply_overrides(table, dict.fromkeys(_as_preset_has_them(before)))
    try:
        scenario = kind.model_validate(apply_overrides(table, _displaced(overrides) | dict(overrides)))
    except ValidationError as error:
        raise InputError(describe(error, kind, origin.after(overrides).lead)) from None
    switched_off = set() if before is None else _cannot_act(scenario) - _cannot_act(before)
    scenario._origin = origin.after(overrides, switched_off)
    return scenario


def _cannot_act(scenario: Scenario) -> set[str]:
    # Until `record` is chosen, the scenario may yet be scored, by `fmie run` or by a fit.
    return set(settings_without_object(scenario, "run" if "record" in scenario.model_fields_set else "fit"))


def _displaced(overrides: Mapping[str, Any]) -> dict[str, None]:
    """An override of `rate` takes away the `per_memory` beside it, and the other way round."""
    places = [key.rpartition(".") for key, value in overrides.items() if value is not None]
    return {
        f"{holder}.{other}": None
        for holder, _, last in places
        if last in PACES and holder.startswith(("meetings", "interventions."))
        for other in PACES
        if other != last
    }


def _as_preset_has_them(scenario: Scenario) -> list[str]:
    """The keys that a stored scenario spells out at its preset's values, which yield to a new preset."""
    keys = {
        f"{name}.{key}" for preset in PRESETS.values() for name, values in preset.items() for key in values
    }
    keys |= {f"meetings.{key}" for key in PACES}
    return [key for key in keys if _has_default(scenario, key)]


def _has_default(scenario: Scenario, key: str) -> bool:
    value = attrgetter(key)(scenario)
    # An array would be compared cell by cell.
    return not hasattr(value, "shape") and value == attrgetter(key)(_defaults(scenario.preset))


@cache
def _defaults(preset: str) -> Keys:
    return Keys(preset=preset)
