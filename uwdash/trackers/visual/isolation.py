"""Runs plans in a process of their own, and keeps one run's crash or hang from the others.

It is a plain subprocess: `multiprocessing` would import the caller's script again, and refuses to
start children from a daemonic worker.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, Queue
from tempfile import TemporaryFile
from typing import IO

from uwdash import limits
from uwdash.errors import InputError
from uwdash.progress import Progress
from uwdash.trackers.visual.plan import Outcome, Plan, Pulse
from uwdash.video.reading import Video

_RUNS_AT_ONCE = 128
"""Bounds memory and open files. Decoding is a small part of the work long before this."""

_SECONDS_TO_START = 120.0
"""Allowed before the first pulse, on top of a step's limit: kernels may have to be compiled."""

_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Frames and trackers' buffers are reused, not fetched anew from the system at every step.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}

Message = Outcome | Pulse | InputError | None
"""None: the process has ended."""


class _Stopped(Exception):
    """The process gave up without saying which run was at fault."""


def run_isolated(
    video: Video, plans: Sequence[Plan], progress: Progress, cores: int
) -> Iterator[Outcome]:
    """One outcome for each plan, in any order. After a crash, the suspects run again apart."""
    plans = sorted(plans, key=lambda plan: (plan.follower.__name__, plan.scale))
    groups = [plans[n : n + _RUNS_AT_ONCE] for n in range(0, len(plans), _RUNS_AT_ONCE)]
    settled, shown = 0, 0.0

    def report(share: int, fraction: float) -> None:
        nonlocal shown
        shown = max(shown, (settled + share * fraction) / len(plans))
        progress(shown)

    while groups:
        group = groups.pop()
        left = {plan.index: plan for plan in group}
        try:
            for outcome in _attempt(video, group, partial(report, len(group)), cores):
                del left[outcome.index]
                yield outcome
            groups += [list(left.values())] if left else []
        except (_Stopped, InputError) as error:
            if isinstance(error, _Stopped) and len(left) > 1:
                groups += _halves(list(left.values()))
            else:
                yield from (Outcome(index, error=str(error)) for index in left)
                left = {}
        settled += len(group) - len(left)
    progress(1.0)


def _halves(plans: list[Plan]) -> list[list[Plan]]:
    """Split between trackers where there are several, since a fault tends to be one tracker's."""
    cut = sum(plan.follower is plans[0].follower for plan in plans) % len(plans) or len(plans) // 2
    return [plans[:cut], plans[cut:]]


def _attempt(video: Video, plans: list[Plan], progress: Progress, cores: int) -> Iterator[Outcome]:
    """The outcomes that one process gives. When a tracker hangs, only its runs get one."""
    left = {plan.index for plan in plans}
    pulse, idle = Pulse(0.0, 0, frozenset()), -_SECONDS_TO_START
    with _worker((video, plans, cores)) as (messages, last_words):
        while left and idle < limits.TRACKER_STEP_SECONDS:
            progress(pulse.fraction)
            start = time.monotonic()
            try:
                message = messages.get(timeout=1)
            except Empty:
                # Silence: whoever was busy at the last pulse may be innocent.
                idle, pulse = idle + 1, pulse._replace(busy=frozenset())
                continue
            idle += min(1.0, time.monotonic() - start)  # a laptop's sleep does not count
            if message is None:
                raise _Stopped(f"The tracker crashed ({last_words()}).")
            if isinstance(message, InputError):
                raise message
            if isinstance(message, Pulse):
                # With no tracker busy the decoder is, and it may have far to go.
                is_stuck = message.busy and message.steps == pulse.steps
                idle, pulse = (idle if is_stuck else 0.0), message
            else:
                left.remove(message.index)
                idle = 0.0
                yield message
    hung = f"The tracker hung: one step took over {limits.TRACKER_STEP_SECONDS} seconds."
    if left and not pulse.busy & left:
        raise _Stopped(hung)
    yield from (Outcome(index, error=hung) for index in pulse.busy & left)


@contextmanager
def _worker(work: object) -> Iterator[tuple[Queue[Message], Callable[[], str]]]:
    """A started process's messages, and a function that says how it ended."""
    command = [sys.executable, "-P", "-m", "uwdash.trackers.visual.worker"]
    environment = os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    pipe = subprocess.PIPE
    messages: Queue[Message] = Queue(maxsize=1)
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, env=environment) as process,
    ):
        exchange = threading.Thread(
            target=_exchange, args=(work, process.stdin, process.stdout, messages), daemon=True
        )
        exchange.start()

        def last_words() -> str:
            process.kill()
            code = process.wait()
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
            return ": ".join([f"exit code {code}", *lines[-1:]])

        try:
            yield messages, last_words
        finally:
            process.kill()
            while exchange.is_alive():
                with suppress(Empty):
                    messages.get(timeout=0.005)
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()


def _exchange(work: object, to: IO[bytes], answers: IO[bytes], messages: Queue[Message]) -> None:
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            pickle.dump(work, to, pickle.HIGHEST_PROTOCOL)
            to.flush()
            while True:
                messages.put(pickle.load(answers))
    finally:
        messages.put(None)
