"""Workers on a Dask cluster that shares this machine's file system."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from uwdash.errors import InputError

CONNECT_SECONDS = 10
BACKLOG = 16
"""Tasks sent beyond what the workers can start, so that an adaptive cluster sees the demand."""


class DaskWorkers:
    cores = 1

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise InputError(
                '--scheduler needs the cluster extra: pip install ".[cluster]"'
            ) from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise InputError(f"No Dask scheduler answers at {address}.") from None
        self.died: tuple[type[BaseException], ...] = (KilledWorker,)
        self._remote: dict[Future[Any], Any] = {}

    def has_room(self) -> bool:
        return len(self._remote) < 2 * sum(self._client.nthreads().values()) + BACKLOG

    def submit(self, function: Callable[[], Any], all_cores: bool) -> Future[Any]:
        future: Future[Any] = Future()
        remote = self._remote[future] = self._client.submit(function, pure=False)
        remote.add_done_callback(lambda _: self._deliver(future))
        return future

    def has_lost(self, future: Future[Any]) -> bool:
        """Dask itself gives a dead worker's task to another."""
        return False

    def end(self, future: Future[Any]) -> None:
        if (remote := self._remote.pop(future, None)) is None:
            return
        busy = [
            worker for worker, keys in self._client.call_stack(keys=[remote.key]).items() if keys
        ]
        remote.cancel()
        # Dask cannot interrupt a task, only restart its worker. The other tasks there run again.
        with suppress(ValueError, OSError):
            self._client.restart_workers(busy, timeout=30, raise_for_error=False)

    def close(self) -> None:
        self._client.close()

    def _deliver(self, future: Future[Any]) -> None:
        if (remote := self._remote.pop(future, None)) is None:
            return
        try:
            future.set_result(remote.result())
        except Exception as error:
            future.set_exception(error)
