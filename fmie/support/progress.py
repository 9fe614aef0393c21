"""How long work reports where it is."""

import math
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic

from fmie.support.checks import plain, refusal

type Progress = Callable[[str, float], None]
"""Called with the name of the stage and the fraction of it that is done."""
type ProgressChoice = Progress | bool | None
"""What users pass as `progress`."""
type Done = Callable[[float], None]
"""The Progress of one stage, `partial(progress, stage)`: called with the fraction that is done."""

SECONDS_BETWEEN_UPDATES = 0.2


def no_progress(stage: str, done: float) -> None:
    """The Progress of a caller who does not watch."""


def unwatched(fraction: float) -> None:
    """The Done of a caller who does not watch."""


@contextmanager
def reporting(progress: ProgressChoice) -> Iterator[Progress]:
    """The Progress that a user asked for: none, their own function or, for True, a line on standard error."""
    if callable(progress):
        yield progress
    elif progress is None or plain(progress) is False:
        yield no_progress
    elif plain(progress) is True:
        line, ending = _Line(), "Stopped after"
        try:
            yield line.update
            ending = "Done in"
        finally:
            line.close(ending)
    else:
        raise refusal("progress", "True, False or a function of the stage and the fraction done", progress)


def part_of(done: Done, start: float, share: float) -> Done:
    """Report a step that makes up `share` of a stage, of which `start` was done before it."""
    return lambda fraction: done(start + share * fraction)


def watched[T](items: Iterable[T], count: int, done: Done) -> Iterator[T]:
    """Pass on `count` items, and report each as it arrives."""
    for number, item in enumerate(items, 1):
        done(number / count)
        yield item


class _Line:
    """A line that rewrites itself by a carriage return, which terminals and notebooks both honour."""

    def __init__(self) -> None:
        self._started, self._due, self._width = monotonic(), -math.inf, 0
        self._lock = threading.Lock()

    def update(self, stage: str, done: float) -> None:
        with self._lock:
            if (now := monotonic()) >= self._due:
                self._due = now + SECONDS_BETWEEN_UPDATES
                self._write(f"{stage}: {done:.0%}", "")

    def close(self, ending: str) -> None:
        with self._lock:
            self._due = math.inf  # the threads of an interrupted job may still report
            if self._width:
                self._write(f"{ending} {monotonic() - self._started:.1f} s", "\n")

    def _write(self, text: str, end: str) -> None:
        self._width = max(self._width, len(text))
        print(f"\r{text:<{self._width}}", end=end, file=sys.stderr, flush=True)
