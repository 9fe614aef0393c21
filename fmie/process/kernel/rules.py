"""The meeting rules as the loop runs them: those of `fmie.scenario.rules`, and those that users write.

A user's rule speaks of ages, while the state is kept as timestamps, and going there and back rounds. So a new
age that is a rounding error away from a timestamp at hand is read as that very timestamp.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import carray, cfunc, from_dtype, njit, types
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from fmie.process.kernel.jit import call_address, inlined, inner, resume
from fmie.process.kernel.state import Records
from fmie.scenario.rules import DEFAULT_RULE, RULES, PairFunction, properties_of
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

type AgeRule = PairFunction
"""A user's rule: from the ages of the caller and the callee to their new ages."""

CODES = {name: code for code, name in enumerate(RULES)}
DEFAULT = CODES[DEFAULT_RULE]
COMPILED, PYTHON = len(RULES), len(RULES) + 1
"""The codes of a user's function, and of a generator that calls agents."""
GO_ON, PAUSE, BAD_AGE = range(3)
"""The statuses of an exchange. The loop presets PAUSE, so it also stops if the user's rule fails."""
_ROUNDING = 2.0**-48  # sixteen units in the last place, which allows for some arithmetic
_EXCHANGE = np.dtype(
    [(name, "f8") for name in ("caller_age", "callee_age", "now")]
    + [(name, "i8") for name in ("caller", "callee", "status")],
    align=True,
)


class Rule(NamedTuple):
    """A rule, with those of its properties that let the loop pass over meetings."""

    code: int
    monotone: bool
    rests_at_consensus: bool
    tolerance: float
    """How far values may differ and still count as one."""
    address: int | None
    """Of a COMPILED rule's C function or a PYTHON rule's generator. With None the loop has neither."""
    exchange: Records
    """One record, in which both of those are handed a meeting and hand back its outcome."""


def make_rule(rule: str | AgeRule, tolerance: float) -> Rule:
    """The loop's form of a value of `meetings.rule`. A function is compiled here, or refused."""
    known = properties_of(rule)
    code, address = (CODES[rule], None) if isinstance(rule, str) else (COMPILED, _compile(rule).address)
    tolerance = float(tolerance) if known.takes_tolerance else 0.0
    return Rule(code, known.monotone, known.rests_at_consensus, tolerance, address, np.zeros(1, _EXCHANGE))


def generator_rule(generator: object, tolerance: float, exchange: Records) -> Rule:
    """A rule that resumes `generator` for each meeting. The caller must keep that alive."""
    return Rule(PYTHON, False, False, float(tolerance), id(generator), exchange)


def on_ages(rule: str | AgeRule) -> AgeRule:
    """Any rule as a plain function of ages."""
    if not isinstance(rule, str):
        return rule
    on_stamps: Any = RULES[rule].on_stamps

    def apply(caller: float, callee: float) -> tuple[float, float]:
        first, second = on_stamps(-caller, -callee)
        return -first, -second

    return apply


def _switch(functions: Sequence[Any], code: int = 0) -> Any:
    """A chain of tests on the code, which the compiler flattens as if it had been written out."""
    this = inner(functions[code])
    if code == len(functions) - 1:
        return inner(lambda wanted, caller, callee: this(caller, callee))
    rest = _switch(functions, code + 1)
    return inner(
        lambda wanted, caller, callee: (
            this(caller, callee) if wanted == code else rest(wanted, caller, callee)
        )
    )


outcome = _switch([rule.on_stamps for rule in RULES.values()])
"""outcome(code, caller, callee) gives the timestamps after a meeting under a rule of the table."""


@inlined
def own_outcome(
    rule: Rule, stamps: Floats, latest: Floats, caller: int, callee: int, now: float
) -> tuple[float, float]:
    """The timestamps after a meeting under a user's rule."""
    meeting, first, second = rule.exchange[0], stamps[caller], stamps[callee]
    meeting["caller_age"], meeting["callee_age"] = now - first, now - second
    meeting["caller"], meeting["callee"], meeting["now"], meeting["status"] = caller, callee, now, PAUSE
    if rule.code == COMPILED:
        call_address(rule.address, rule.exchange)
    else:
        resume(rule.address)
    if not (0 <= meeting["caller_age"] < np.inf and 0 <= meeting["callee_age"] < np.inf):
        meeting["status"] = BAD_AGE
    if meeting["status"] != GO_ON:
        return first, second
    ages = meeting["caller_age"], meeting["callee_age"]
    earlier, later = min(first, second), max(first, second)
    # Most rules pass ages on as they are. That is quick to see if the two are equal or well apart, which
    # is put as one test because the processor could not foresee which of them holds.
    gap = later - earlier
    if gap * (gap - 2 * _ROUNDING * (abs(now) + abs(earlier))) >= 0:
        is_later = ages[0] == now - later, ages[1] == now - later
        if (is_later[0] | (ages[0] == now - earlier)) & (is_later[1] | (ages[1] == now - earlier)):
            return later if is_later[0] else earlier, later if is_later[1] else earlier
    return _stamp(ages[0], now, first, second, latest[caller]), _stamp(
        ages[1], now, second, first, latest[callee]
    )


@inner
def stands_for(age: float, now: float, stamp: float) -> bool:
    """Whether `age` is the age of `stamp`, but for rounding."""
    return abs(age - (now - stamp)) <= _ROUNDING * (abs(now) + abs(stamp))


@inner
def _stamp(age: float, now: float, own: float, other: float, latest: float) -> float:
    if stands_for(age, now, own):
        return own
    if stands_for(age, now, other):
        return other
    return latest if stands_for(age, now, latest) else now - age


@cache  # also keeps the machine code alive
def _compile(rule: AgeRule) -> Any:
    def apply(pointer: Any) -> None:
        meeting = carray(pointer, 1)[0]
        meeting["status"] = BAD_AGE
        try:
            meeting["caller_age"], meeting["callee_age"] = jitted(
                meeting["caller_age"], meeting["callee_age"]
            )
        except Exception:
            return
        meeting["status"] = GO_ON

    try:
        jitted = rule if is_jitted(rule) else njit(rule)
        return cfunc(types.void(types.CPointer(from_dtype(_EXCHANGE))))(apply)
    except (NumbaError, TypeError) as error:
        raise InputError(
            "meetings.rule must be a function that numba can compile, from two ages to two ages. "
            "For any other rule, override Memory.meet."
        ) from error
