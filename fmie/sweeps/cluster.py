"""The workers of a Dask cluster, each checked for the versions that the sweep was started with."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import Any

import cloudpickle

from fmie.results.provenance import versions
from fmie.support.errors import InputError
from fmie.sweeps.point import Inputs, Outcome, run_batch
from fmie.sweeps.workers import Workers

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_COUNTS = 2


class Cluster:
    """A connected Dask client, and the threads of the workers that it has now."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads: dict[str, int] = {}
        self._counted = -float("inf")
        self._room()

    @property
    def is_empty(self) -> bool:
        """Whether there is no worker to run a point."""
        return not self._threads

    @contextmanager
    def workers(self, keep: tuple[str, ...]) -> Iterator[Workers]:
        """The cluster as a place to run batches. Those still under way at the end are cancelled."""
        pool = self._client.get_executor(pure=False)
        try:
            yield Workers(partial(pool.submit, _run_checked, _versions(), keep), self._room, self._send)
        finally:
            if self._client.status == "running":
                pool.shutdown(wait=False)

    def _room(self) -> int:
        if self._client.status != "running":
            raise InputError("The Dask scheduler was lost. Start it again, and then the sweep, to resume.")
        if time.monotonic() > self._counted + SECONDS_BETWEEN_COUNTS:
            threads = self._client.nthreads()
            if newcomers := sorted(threads.keys() - self._threads.keys()):
                self._check(newcomers)
            self._threads, self._counted = threads, time.monotonic()
        # A backlog is also what tells an adaptive cluster to grow.
        return 3 * sum(self._threads.values()) + 4

    def _check(self, addresses: list[str]) -> None:
        answers = self._client.run(_check_versions, _versions(), workers=addresses, on_error="return")
        for address, answer in answers.items():
            if isinstance(answer, InputError):
                raise InputError(f"{address}: {answer}")
            if isinstance(answer, ImportError | AttributeError):
                raise InputError(f"{address}: A worker cannot load fmie ({answer}). Install it on every one.")

    def _send(self, inputs: Inputs) -> Any:
        import dask

        # Scattered data dies with its worker. As a task it stays with the scheduler, however large it is.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self._client.submit(bytes, cloudpickle.dumps(inputs), pure=False)


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """The cluster at an address, or that of a client, which stays the caller's to close."""
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError("A scheduler needs Dask. Install fmie with its extra: fmie[dask].") from None
    try:
        connection = (
            nullcontext(scheduler)
            if isinstance(scheduler, distributed.Client)
            else closing(distributed.Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False))
        )
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from None
    with connection as client:
        yield Cluster(client)


def _versions() -> dict[str, str]:
    """A function is sent as bytecode, which holds only within one minor version of Python."""
    return versions() | {"python": "{}.{}".format(*sys.version_info)}


def _check_versions(wanted: dict[str, str]) -> None:
    for name, version in _versions().items():
        if wanted.get(name) != version:
            raise InputError(
                f"A worker has {name} {version}, and the sweep was started with {wanted.get(name)}. "
                "Install the same versions everywhere, so that the numbers agree."
            )


def _run_checked(
    wanted: dict[str, str], keep: tuple[str, ...], inputs: bytes, scenarios: Any
) -> list[Outcome]:
    """A worker that has just joined may be given a batch before it has been asked for its versions."""
    _check_versions(wanted)
    return run_batch(inputs, scenarios, keep)
