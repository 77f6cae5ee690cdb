"""The CPU seconds that a run is charged."""

import sys
import time
from collections.abc import Callable

from numba.core import event

QUICK_SECONDS = 0.5


class _Compiling(event.Listener):
    """Compiling, or loading compiled code, is no part of what a tracker costs."""

    seconds = 0.0
    depth = 0

    def on_start(self, _: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.seconds -= time.process_time()

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.process_time()


_compiling = _Compiling()
event.register("numba:compiler_lock", _compiling)


class Stopwatch:
    """Splits the CPU time since it was made into decoding and the rest."""

    def __init__(self) -> None:
        self._start = self._now()

    def read(self) -> dict[str, float]:
        total, decode = (now - start for now, start in zip(self._now(), self._start, strict=True))
        return {"decode_seconds": decode, "work_seconds": max(total - decode, 0.0)}

    @staticmethod
    def _now() -> tuple[float, float]:
        # A run that needs no video should not pay for importing the decoder.
        video = sys.modules.get("uwdash.video")
        return time.process_time() - _compiling.seconds, video.decode_seconds() if video else 0.0


def timed_warm[Result](work: Callable[[], Result]) -> tuple[Result, dict[str, float]]:
    """Quick work that was the first of its kind in this process is timed a second time.

    Imports and set-up would otherwise outweigh a tracker that needs a few milliseconds.
    """
    before = _compiling.seconds, len(sys.modules)
    stopwatch = Stopwatch()
    result, seconds = work(), stopwatch.read()
    if (_compiling.seconds, len(sys.modules)) != before and sum(seconds.values()) < QUICK_SECONDS:
        stopwatch = Stopwatch()
        result, seconds = work(), stopwatch.read()
    return result, seconds
