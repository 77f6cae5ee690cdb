"""How a worker tells its job that it is alive and how far it is: by a file, on any machine."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, Timeout

from uwdash.progress import Progress

INTERVAL = 0.25


class AbandonedError(Exception):
    """The job has ended, so nobody wants this work any more."""


@dataclass
class Pulse:
    file: Path
    cores: int = 1
    """How many cores the task may use."""
    fraction: float = 0.0
    _sent: float = float("-inf")

    def __call__(self, fraction: float) -> None:
        self.fraction = fraction
        if time.monotonic() - self._sent < INTERVAL:
            return
        self._sent = time.monotonic()
        try:
            self.file.write_text(f"{fraction:.4f} {time.time()}")
        except FileNotFoundError:
            raise AbandonedError from None

    def part(self, index: int, count: int) -> Progress:
        """The progress of one of several equal parts of the task."""
        return lambda fraction: self((index + fraction) / count)

    @contextmanager
    def holding(self, lock: BaseFileLock) -> Iterator[None]:
        """Own a stage. While another process owns it, wait without looking stalled."""
        while not lock.is_locked:
            self(self.fraction)
            with suppress(Timeout):
                lock.acquire(timeout=1)
        try:
            yield
        finally:
            lock.release()


def read_pulse(file: Path) -> tuple[float, str] | None:
    """The fraction done and a mark that changes with each beat, once the task has started."""
    try:
        fraction, mark = file.read_text().split()
        return float(fraction), mark
    except OSError, ValueError:
        return None
