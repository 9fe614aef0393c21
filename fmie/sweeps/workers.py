"""Hand points to threads, processes or a cluster, a few at a time, and collect what comes back."""

import os
import signal
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby, islice
from operator import attrgetter
from queue import Empty, SimpleQueue
from typing import Any, Protocol

import loky
import psutil

from fmie.sweeps.plan import Task, package_versions
from fmie.sweeps.point import (
    BATCH_SECONDS,
    Outcome,
    parcel,
    run_elsewhere,
    run_point,
    with_objects,
)

type Outcomes = Generator[tuple[Task, Outcome] | None]


class Workers(Protocol):
    largest_batch: int

    def submit(self, batch: list[Task]) -> Any:
        """A future that gives an Outcome for each task, or for the first few. They share their inputs."""

    def room(self) -> int:
        """How many batches to have under way."""

    def close(self) -> None:
        """Stop all work."""


def outcomes(workers: Workers, tasks: Iterator[Task]) -> Outcomes:
    """Each task with its outcome, in the order of finishing, and None for each second that brings none."""
    size = 1
    handed_back: list[Task] = []
    suspects: list[Task] = []

    def batches() -> Iterator[list[Task]]:
        for _, alike in groupby(tasks, attrgetter("inputs")):
            while batch := list(islice(alike, size)):
                yield batch

    def start(batch: list[Task]) -> None:
        future = workers.submit(batch)
        under_way[future] = batch
        future.add_done_callback(finished.put)

    waiting, alone = batches(), False
    under_way: dict[Any, list[Task]] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    while True:
        room = workers.room()
        # When a worker dies, any of the points under way may have killed it. Each gets one run on its own.
        if not under_way and (alone := bool(suspects)):
            start([suspects.pop()])
        while not (alone or suspects) and len(under_way) < room:
            if not (batch := [handed_back.pop()] if handed_back else next(waiting, [])):
                break
            start(batch)
        if not under_way:
            return
        try:
            future = finished.get(timeout=1)
        except Empty:
            yield None
            continue
        batch = under_way.pop(future)
        try:
            done = future.result()
        except Exception as error:
            if not alone:
                suspects += batch
                continue
            done = [Outcome.of_failure(error)]
        handed_back += batch[len(done) :]
        slowest = max(1e-6, *(outcome.seconds for outcome in done))
        size = max(1, int(min(2 * size, workers.largest_batch, BATCH_SECONDS / slowest)))
        yield from zip(batch, done, strict=False)


class _Stopped(Exception):
    pass


class Threads:
    """They start at once and share the graph, but take turns at the Python around each run."""

    largest_batch = 1

    def __init__(self, keep: tuple[str, ...], jobs: int, at_once: int) -> None:
        self._keep, self._count = keep, min(jobs, at_once)
        self._pool = ThreadPoolExecutor(self._count)
        self._jobs_each = -(-jobs // self._count)
        self._stopping = threading.Event()

    def submit(self, batch: list[Task]) -> Any:
        return self._pool.submit(self._run, batch)

    def room(self) -> int:
        return self._count

    def close(self) -> None:
        self._stopping.set()
        self._pool.shutdown(cancel_futures=True)

    def _run(self, batch: list[Task]) -> list[Outcome]:
        return [run_point(task.setup, self._keep, self._jobs_each, self._check) for task in batch]

    def _check(self, stage: str, done: float) -> None:
        if self._stopping.is_set():
            raise _Stopped


class Sender:
    """The arguments of `run_elsewhere` for a batch. `place` puts a parcel where workers can get it."""

    def __init__(self, keep: tuple[str, ...], place: Any = bytes) -> None:
        self._keep, self._place = keep, place
        self._inputs, self._shared = "", None

    def arguments(self, batch: list[Task]) -> tuple[Any, ...]:
        if batch[0].inputs != self._inputs:
            self._inputs, self._shared = batch[0].inputs, self._place(parcel(batch[0].setup))
        scenarios = [with_objects(task.setup.scenario, None, None) for task in batch]
        return self._shared, scenarios, self._keep, package_versions()


class Processes:
    """They take a second or two to start, and then leave each other alone."""

    largest_batch = 32

    def __init__(self, keep: tuple[str, ...], jobs: int) -> None:
        self._sender, self._jobs = Sender(keep), jobs
        self._pool = self._new_pool()

    def submit(self, batch: list[Task]) -> Any:
        arguments = self._sender.arguments(batch)
        try:
            return self._pool.submit(run_elsewhere, *arguments)
        except loky.BrokenProcessPool:
            self.close()
            self._pool = self._new_pool()
            return self._pool.submit(run_elsewhere, *arguments)

    def room(self) -> int:
        return 2 * self._jobs

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _new_pool(self) -> loky.ProcessPoolExecutor:
        return loky.ProcessPoolExecutor(self._jobs, initializer=_follow, initargs=(os.getpid(),))


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
