"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

import psutil
from pebble import ProcessExpired, ProcessPool


class LocalWorkers:
    """A pool for each worker: they start only when needed, and one's death touches no other."""

    died: tuple[type[BaseException], ...] = (ProcessExpired, BrokenProcessPool)

    def __init__(self) -> None:
        process = psutil.Process()
        allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else None
        self.cores = int(os.environ.get("UWDASH_CORES") or allowed or os.cpu_count() or 1)
        self._lock = threading.Lock()
        self._idle: list[ProcessPool] = []
        self._busy: dict[Future[Any], tuple[ProcessPool, int]] = {}

    def has_room(self) -> bool:
        with self._lock:
            self._release_finished()
            return sum(cores for _, cores in self._busy.values()) < self.cores

    def submit(self, function: Callable[[], Any], all_cores: bool) -> Future[Any]:
        with self._lock:
            self._release_finished()
            pool = self._idle.pop() if self._idle else _new_pool()
            try:
                future = _schedule(pool, function)
            except RuntimeError:  # Its worker died while it was idle.
                _retire(pool)
                pool = _new_pool()
                future = _schedule(pool, function)
            self._busy[future] = pool, self.cores if all_cores else 1
        return future

    def has_lost(self, future: Future[Any]) -> bool:
        """A pool that breaks just as it is given a task never answers."""
        with self._lock:
            return future in self._busy and not (future.done() or self._busy[future][0].active)

    def end(self, future: Future[Any]) -> None:
        with self._lock:
            if future in self._busy and not future.done():
                _retire(self._busy.pop(future)[0])

    def close(self) -> None:
        with self._lock:
            pools = self._idle + [pool for pool, _ in self._busy.values()]
            self._idle, self._busy = [], {}
        for ending in [_retire(pool) for pool in pools]:
            ending.join()

    def _release_finished(self) -> None:
        for future in [future for future in self._busy if future.done()]:
            pool, _ = self._busy.pop(future)
            if isinstance(future.exception(), self.died) or len(self._idle) >= self.cores:
                _retire(pool)
            else:
                self._idle.append(pool)


def _schedule(pool: ProcessPool, function: Callable[[], Any]) -> Future[Any]:
    with _interrupts_held():
        return pool.schedule(function)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker that starts in here inherits this, so Ctrl-C cannot catch it while it imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _retire(pool: ProcessPool) -> threading.Thread:
    """It is `join` that ends the worker, and that can take seconds if the worker hangs."""
    pool.stop()
    ending = threading.Thread(target=pool.join)
    ending.start()
    return ending


def _new_pool() -> ProcessPool:
    context: Any = multiprocessing.get_context("spawn")
    return ProcessPool(1, initializer=_prepare_worker, context=context)


def _prepare_worker() -> None:
    # Libraries print, and stdout may be carrying JSON.
    os.dup2(2, 1)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
