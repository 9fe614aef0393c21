"""Threads whose results are combined in a fixed order, so that their number never changes a digit."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from fmie.support.checks import as_whole


def ordered_map[Item, Value](
    function: Callable[[Item], Value], items: Iterable[Item], threads: int
) -> Iterator[Value]:
    """Like `map`. It works only a little ahead, and leaves without waiting if it is interrupted."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    started: deque[Future[Value]] = deque()
    try:
        for item in items:
            started.append(pool.submit(function, item))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Turns:
    """Tasks 0, 1, 2... all take the same series of turns. Each waits for the task before it."""

    def __init__(self) -> None:
        self._taken: dict[int, int] = {}
        self._changed = threading.Condition()
        self._cancelled = False

    @contextmanager
    def turn(self, task: int) -> Iterator[None]:
        """Hold the block back until the task before has taken this turn."""
        taken = self._taken.get(task, 0)
        with self._changed:
            self._changed.wait_for(
                lambda: self._cancelled or task == 0 or self._taken.get(task - 1, 0) > taken
            )
        self.check()
        yield
        with self._changed:
            self._taken[task] = taken + 1
            self._changed.notify_all()

    def retire(self, task: int) -> None:
        """`task` has taken all its turns."""
        self._taken.pop(task - 1, None)

    def cancel(self) -> None:
        """Make every task that waits, or asks later, raise CancelledError."""
        with self._changed:
            self._cancelled = True
            self._changed.notify_all()

    def check(self) -> None:
        """Raise CancelledError if the tasks were cancelled."""
        if self._cancelled:
            raise CancelledError


def slices(stop: int, step: int) -> Iterator[slice]:
    """Cut a range into tasks of `step` items, or of one if `step` is 0."""
    step = max(step, 1)
    return (slice(start, min(start + step, stop)) for start in range(0, stop, step))


def thread_count(jobs: int | None) -> int:
    """`jobs`, or one thread for each core that this process may use."""
    if jobs is None:
        process = psutil.Process()
        return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    return as_whole("jobs", jobs, least=1)
