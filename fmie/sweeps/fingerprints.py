"""Digests of what a point is run on, by which a resumed sweep knows that nothing has changed."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from fmie.process.setup import Setup


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(np.ascontiguousarray(part) if isinstance(part, np.ndarray) else repr(part).encode())
        hashed.update(b"\0")
    return hashed.hexdigest()


def inputs_digest(setup: Setup) -> str:
    """By content, so that files may move, and a graph from Python is covered as a file is."""
    topology, log, rule = setup.topology, setup.log, setup.scenario.meetings.rule
    parts: list[object] = [tuple(topology.names), topology.pagerank]
    for matrix in (topology.connectivity, topology.links):
        parts += [matrix.indptr, matrix.indices, matrix.data]
    if log is not None:
        parts += [log.memory, log.time, log.span, log.unit]
    return digest(*parts, *(_workings(rule, set()) if callable(rule) else ()))


def _workings(function: Callable[..., Any], seen: set[int]) -> Iterator[object]:
    """A rule's code, and the values and functions that it refers to."""
    function = inspect.unwrap(function)
    if id(function) in seen or not inspect.isfunction(function):
        return
    seen.add(id(function))
    yield from _code(function.__code__)
    referred = inspect.getclosurevars(function)
    for value in (*(function.__defaults__ or ()), *referred.nonlocals.values(), *referred.globals.values()):
        if callable(value):
            yield from _workings(value, seen)
        elif not inspect.ismodule(value):
            yield value


def _code(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        yield from _code(constant) if isinstance(constant, CodeType) else [constant]
