"""What two memories do when they meet."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import carray, cfunc, njit, types
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from fmie.process.kernel.jit import call_address, inner, resume
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

type AgeRule = Callable[[float, float], tuple[float, float]]
"""A user's rule: from the ages of the caller and the callee to their new ages."""

MIN, PULL, VOTER, TOKEN, AVERAGE, COMPILED, PYTHON = range(7)
CODES = {"min": MIN, "pull": PULL, "voter": VOTER, "token": TOKEN, "average": AVERAGE}

CALLER_AGE, CALLEE_AGE, STATUS, CALLER, CALLEE, NOW = range(6)
"""The slots of `Rule.exchange`. CALLER and CALLEE hold the bits of integers."""
GO_ON, PAUSE, BAD_AGE = range(3)
"""Its statuses. The loop presets PAUSE, so it also stops if the external rule fails."""


class Rule(NamedTuple):
    code: int
    tolerance: float
    """How far values may differ and still count as one."""
    address: int
    """Of a COMPILED rule's C function or a PYTHON rule's generator. Both work on `exchange`."""
    exchange: Floats


def make_rule(rule: str | AgeRule, tolerance: float) -> Rule:
    if not isinstance(rule, str):
        return Rule(COMPILED, 0.0, _compile(rule).address, np.zeros(NOW + 1))
    return Rule(CODES[rule], tolerance if rule == "average" else 0.0, 0, np.zeros(NOW + 1))


def on_ages(rule: str | AgeRule) -> AgeRule:
    """Any rule as a plain function of ages."""
    if not isinstance(rule, str):
        return rule
    code, on_stamps = CODES[rule], outcome.py_func

    def apply(caller: float, callee: float) -> tuple[float, float]:
        first, second = on_stamps(code, -caller, -callee)
        return -first, -second

    return apply


@inner
def outcome(code: int, caller: float, callee: float) -> tuple[float, float]:
    """The timestamps after a meeting under a built-in rule. The later timestamp is the smaller age."""
    if code == MIN:
        return max(caller, callee), max(caller, callee)
    if code == PULL:
        return max(caller, callee), callee
    if code == VOTER:
        return callee, callee
    if code == TOKEN:
        return callee, caller
    return (caller + callee) / 2, (caller + callee) / 2


@inner
def rests_at_consensus(code: int) -> bool:
    """Whether meetings can change nothing once there is consensus."""
    return code < AVERAGE


@inner
def keeps_the_freshest(code: int) -> bool:
    """Whether a memory that holds the freshest value never gives it up."""
    return code <= PULL


@inner
def external_outcome(rule: Rule, stamps: Floats, caller: int, callee: int, now: float) -> tuple[float, float]:
    """The timestamps after a meeting under a user's rule, which speaks of ages."""
    exchange, first, second = rule.exchange, stamps[caller], stamps[callee]
    exchange[CALLER_AGE], exchange[CALLEE_AGE] = now - first, now - second
    exchange[CALLER], exchange[CALLEE] = np.int64(caller).view(np.float64), np.int64(callee).view(np.float64)
    exchange[NOW], exchange[STATUS] = now, PAUSE
    if rule.code == COMPILED:
        call_address(rule.address, exchange)
    else:
        resume(rule.address)
    if not (0 <= exchange[CALLER_AGE] < np.inf and 0 <= exchange[CALLEE_AGE] < np.inf):
        exchange[STATUS] = BAD_AGE
    if exchange[STATUS] != GO_ON:
        return first, second
    earlier, later = min(first, second), max(first, second)
    return _stamp(exchange[CALLER_AGE], now, earlier, later), _stamp(
        exchange[CALLEE_AGE], now, earlier, later
    )


@inner
def _stamp(age: float, now: float, earlier: float, later: float) -> float:
    """An age that is passed on keeps its exact timestamp, which subtracting twice would round."""
    if age == now - later:
        return later
    return earlier if age == now - earlier else now - age


@cache  # also keeps the machine code alive
def _compile(rule: AgeRule) -> Any:
    def apply(pointer: Any) -> None:
        exchange = carray(pointer, NOW + 1)
        exchange[STATUS] = BAD_AGE
        try:
            exchange[CALLER_AGE], exchange[CALLEE_AGE] = jitted(exchange[CALLER_AGE], exchange[CALLEE_AGE])
        except Exception:
            return
        exchange[STATUS] = GO_ON

    try:
        jitted = rule if is_jitted(rule) else njit(rule)
        return cfunc(types.void(types.CPointer(types.float64)))(apply)
    except (NumbaError, TypeError) as error:
        raise InputError(
            "meetings.rule must be a function that numba can compile, from two ages to two ages. "
            "For any other rule, override Memory.meet."
        ) from error
