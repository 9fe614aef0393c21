"""The refusal of idle keys: those that were given a value other than their default, and cannot act.

Whoever knows a set of keys says which cannot act, as a table from key to reason. A reason is a clause, then
perhaps a remedy: "there is no walk. Set uses.environment to 'walk'".
"""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from fmie.support.errors import InputError

type Idle = dict[str, str]
"""For each idle key, the sentences that refuse it."""


def idle_among(options: BaseModel, reasons: Mapping[str, str], prefix: str = "") -> Idle:
    """The keys of `reasons` whose value in `options` is not their default."""
    fields = type(options).model_fields
    return {
        prefix + key: idle_message(prefix + key, reason)
        for key, reason in reasons.items()
        if getattr(options, key) != fields[key].default
    }


def idle_message(key: str, reason: str) -> str:
    """Name the key, the cause and the remedies."""
    reason = reason.removesuffix(".")
    removal = ", or leave the key out." if ". " in reason else ". Leave it out."
    return f"{key} has no effect, because {reason}{removal}"


def idle_in_all(runs: Iterable[Idle]) -> Idle:
    """The keys that none of several runs uses. One that is at its default in some runs counts as used."""
    first, *others = runs
    return {key: message for key, message in first.items() if all(key in idle for idle in others)}


def refuse_idle(idle: Idle) -> None:
    """Raise an InputError with a line for each key, if there are any."""
    if idle:
        raise InputError("\n".join(idle.values()))
