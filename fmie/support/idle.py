"""The refusal of idle keys: those that were given a value other than their default, and cannot act.

Whoever knows a set of keys says which cannot act, as a table from key to reason. A reason is a clause, then
perhaps a remedy: "there is no walk. Set uses.environment to 'walk'".
"""

from collections.abc import Mapping

from pydantic import BaseModel

from fmie.support.errors import InputError

type Idle = dict[str, str]
"""For each key that cannot act, the sentences that refuse it, or "" if it does no harm, as at its default."""


def idle_among(options: BaseModel, reasons: Mapping[str, str]) -> Idle:
    """Hold against `options` each key of `reasons` that is not at its default."""
    fields = type(options).model_fields
    return {
        key: "" if getattr(options, key) == fields[key].default else idle_message(key, reason)
        for key, reason in reasons.items()
    }


def idle_message(key: str, reason: str) -> str:
    """Name the key, the cause and the remedies."""
    reason = reason.removesuffix(".")
    removal = ", or leave the key out." if ". " in reason else ". Leave it out."
    return f"{key} has no effect, because {reason}{removal}"


def idle_in_both(first: Idle, second: Idle) -> Idle:
    """The keys that neither of two runs can use. A sweep folds its runs together with this."""
    return {key: message or second[key] for key, message in first.items() if key in second}


def refuse_idle(idle: Idle) -> None:
    """Raise an InputError with a line for each key that is held against the input, if there are any."""
    if lines := [message for message in idle.values() if message]:
        raise InputError("\n".join(lines))
