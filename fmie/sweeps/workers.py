"""The one way in which points are handed out: in batches, a few at a time, as `concurrent.futures` futures.

Threads, processes and a cluster differ only in the `Workers` that they offer.
"""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby, islice
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import cloudpickle
import loky
import psutil

from fmie.scenario import Scenario
from fmie.support.errors import InputError
from fmie.sweeps.grid import Point
from fmie.sweeps.plan import Task
from fmie.sweeps.point import BATCH_SECONDS, Inputs, Outcome, run_batch

type Outcomes = Generator[tuple[Point, Outcome] | None]


class Workers(NamedTuple):
    """A place where batches run."""

    submit: Callable[[Any, list[Scenario]], Future[list[Outcome]]]
    """Starts `run_batch` on what `send` returned and some scenarios."""
    room: Callable[[], int]
    """How many batches to have under way."""
    send: Callable[[Inputs], Any] = cloudpickle.dumps
    """Puts inputs in the form in which they reach the workers."""
    largest_batch: int = 32


def outcomes(workers: Workers, tasks: Iterator[Task]) -> Outcomes:
    """Each point with its outcome, in the order of finishing, and None for each second that brings none."""
    size, alone = 1, False
    under_way: dict[Future[list[Outcome]], tuple[Any, list[Task]]] = {}
    finished: SimpleQueue[Future[list[Outcome]]] = SimpleQueue()
    handed_back: list[tuple[Any, list[Task]]] = []
    suspects: list[tuple[Any, list[Task]]] = []

    def batches() -> Iterator[tuple[Any, list[Task]]]:
        for _, alike in groupby(tasks, lambda task: (task.inputs.digest, task.inputs.rule)):
            sent = None
            while batch := list(islice(alike, size)):
                sent = workers.send(batch[0].inputs) if sent is None else sent
                yield sent, batch

    def start(sent: Any, batch: list[Task]) -> None:
        future = workers.submit(sent, [task.scenario for task in batch])
        under_way[future] = sent, batch
        future.add_done_callback(finished.put)

    waiting = batches()
    while True:
        room = workers.room()
        # When a worker dies, any of the points under way may have killed it. Each gets one run on its own.
        if not under_way and (alone := bool(suspects)):
            start(*suspects.pop())
        while not (alone or suspects) and len(under_way) < room:
            if not (work := handed_back.pop() if handed_back else next(waiting, None)):
                break
            start(*work)
        if not under_way:
            return
        try:
            future = finished.get(timeout=1)
        except Empty:
            yield None
            continue
        sent, batch = under_way.pop(future)
        try:
            done = future.result()
        except InputError:
            raise
        except Exception as error:
            if not alone:
                suspects += [(sent, [task]) for task in batch]
                continue
            done = [Outcome.of_failure(error)]
        handed_back += [(sent, [task]) for task in batch[len(done) :]]
        slowest = max(1e-6, *(outcome.seconds for outcome in done))
        size = max(1, int(min(2 * size, workers.largest_batch, BATCH_SECONDS / slowest)))
        yield from zip((task.point for task in batch), done, strict=False)


@contextmanager
def threads(keep: tuple[str, ...], count: int, jobs: int) -> Iterator[Workers]:
    """`count` threads, which share `jobs` cores. They start at once, but take turns at a run's Python."""
    pool, stopping = ThreadPoolExecutor(count), threading.Event()

    def stop_if_asked(stage: str, done: float) -> None:
        if stopping.is_set():
            raise CancelledError

    def submit(inputs: Inputs, scenarios: list[Scenario]) -> Future[list[Outcome]]:
        return pool.submit(run_batch, inputs, scenarios, keep, -(-jobs // count), stop_if_asked)

    try:
        yield Workers(submit, lambda: count, send=lambda inputs: inputs, largest_batch=1)
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def processes(keep: tuple[str, ...], count: int) -> Iterator[Workers]:
    """`count` processes. They take a second or two to start, and then leave each other alone."""
    new_pool = partial(loky.ProcessPoolExecutor, count, initializer=_follow, initargs=(os.getpid(),))
    pool = new_pool()

    def submit(inputs: bytes, scenarios: list[Scenario]) -> Future[list[Outcome]]:
        nonlocal pool
        try:
            return pool.submit(run_batch, inputs, scenarios, keep)
        except BrokenExecutor:
            pool.shutdown(kill_workers=True)
            pool = new_pool()
            return pool.submit(run_batch, inputs, scenarios, keep)

    try:
        yield Workers(submit, lambda: 2 * count)
    finally:
        pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
