"""The workers of a Dask cluster."""

import time
from typing import Any
from weakref import WeakSet

from fmie.support.errors import InputError
from fmie.sweeps.plan import Task, package_versions
from fmie.sweeps.point import check_versions, run_elsewhere
from fmie.sweeps.workers import Sender

SECONDS_TO_CONNECT = 10


class Cluster:
    """`scheduler` is an address, or a client that stays the caller's to close."""

    largest_batch = 32

    def __init__(self, keep: tuple[str, ...], scheduler: Any) -> None:
        try:
            import distributed
        except ModuleNotFoundError:
            raise InputError("A scheduler needs Dask. Install fmie with its extra: fmie[dask].") from None
        self._own = not isinstance(scheduler, distributed.Client)
        try:
            self._client = (
                distributed.Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
                if self._own
                else scheduler
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler} ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from None
        self._futures: WeakSet[Any] = WeakSet()
        self._sender = Sender(keep, self._place)
        self.threads, self._counted = 0, -float("inf")
        try:
            self._client.run(check_versions, package_versions())
        except ImportError as error:
            self.close()
            raise InputError(f"A worker cannot load fmie ({error}). Install it on every worker.") from None
        except BaseException:
            self.close()
            raise

    def submit(self, batch: list[Task]) -> Any:
        self._check_connection()
        future = self._client.submit(run_elsewhere, *self._sender.arguments(batch), pure=False)
        self._futures.add(future)
        return future

    def room(self) -> int:
        self._check_connection()
        if time.monotonic() > self._counted + 2:
            self.threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        # A backlog is also what tells an adaptive cluster to grow.
        return 3 * self.threads + 4

    def close(self) -> None:
        if self._own:
            self._client.close()
        elif self._client.status == "running":
            self._client.cancel(list(self._futures))

    def _place(self, shared: bytes) -> Any:
        import dask

        # Scattered data dies with its worker. As a task it stays with the scheduler, however large it is.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self._client.submit(bytes, shared, pure=False)

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise InputError("The Dask scheduler was lost. Start it again, and then the sweep, to resume.")
