"""Counts the CPU time of decoding apart from the work that is done on the frames."""

import threading
import time
from collections.abc import Iterator

_lock = threading.Lock()
_seconds = 0.0


def decode_seconds() -> float:
    """CPU seconds that this process has spent decoding so far."""
    return _seconds


def timed[Item](items: Iterator[Item], threaded: bool) -> Iterator[Item]:
    """Charge the making of each item to decoding.

    A decoder's threads work ahead while the caller holds a frame. So `threaded` decoding is
    charged all of the process's time but the calling thread's own between frames.
    """
    global _seconds
    clock = time.process_time if threaded else time.thread_time
    mark = clock()
    while True:
        item = next(items, None)
        now, handed_over = clock(), time.thread_time()
        with _lock:
            _seconds += max(0.0, now - mark)
        if item is None:
            return
        yield item
        mark = now + time.thread_time() - handed_over if threaded else clock()
