"""Digests of what a point is run on, by which a resumed sweep knows that nothing has changed."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from fmie.process.setup import Setup

_TRIAL_MEETINGS = 20_000


def digest(*parts: object) -> str:
    """The SHA-256 of some arrays and plain values."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(np.ascontiguousarray(part) if isinstance(part, np.ndarray) else repr(part).encode())
        hashed.update(b"\0")
    return hashed.hexdigest()


def inputs_digest(setup: Setup) -> str:
    """The graph, log, prior and rule by content, so that files may move and objects from Python count too."""
    topology, log, rule = setup.topology, setup.log, setup.scenario.meetings.rule
    parts: list[object] = [tuple(topology.names), topology.pagerank]
    for matrix in (topology.connectivity, topology.links):
        parts += [matrix.indptr, matrix.indices, matrix.data]
    if setup.has_matrix:
        parts.append("the links are N")
    if log is not None:
        parts += [log.memory, log.time, log.span, log.unit]
    if setup.prior_weights is not None:
        parts.append(setup.prior_weights)
    if setup.start is not None:
        parts += ["start", setup.start]
    if callable(rule):
        parts.append(_answers(rule))
    return digest(*parts)


@lru_cache(maxsize=16)
def _answers(rule: Callable[[float, float], Any]) -> str:
    """A function is known by what it does to a fixed set of ages, however it is written."""
    # Multiples of irrational numbers spread the ages evenly over 2⁻²⁰ to 2³⁰, the same on any machine.
    spread = np.sqrt([[2], [3]]) * np.arange(_TRIAL_MEETINGS) % 1 * 50 - 20
    one, other = np.ldexp(1 + spread % 1, np.floor(spread).astype(int))
    callers, callees = np.r_[one, one + other, 0, 0, 1, 1], np.r_[one + other, one, 0, 1, 0, 1]
    answers = np.full((len(callers), 2), np.nan)
    with np.errstate(all="ignore"):
        for trial, ages in enumerate(zip(callers, callees, strict=True)):
            with suppress(Exception):  # ages that no run may ever meet
                answers[trial] = rule(*ages)
    return digest(answers)
