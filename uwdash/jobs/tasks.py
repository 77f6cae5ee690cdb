"""A job's work as a graph of tasks, and the loop that sees them through the workers."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from uwdash.errors import explain
from uwdash.jobs.pulse import INTERVAL, Pulse, read_pulse
from uwdash.workspace.records import Record

ATTEMPTS = 3
STALL_SECONDS = 900


@dataclass(eq=False)
class Task:
    label: str
    function: Callable[[Pulse], Any]
    """Runs in a worker, so it must pickle. It writes artifacts, and never the catalog."""
    weight: float = 1.0
    """A rough guess at its seconds, for the time left."""
    after: Sequence[Task] = ()
    all_cores: bool = False
    records: Callable[[Any], Iterable[Record]] = lambda result: ()
    """What to put in the catalog when it is done."""
    failure_records: Callable[[str], Iterable[Record]] = lambda error: ()
    finished: bool = False
    result: Any = None
    error: str | None = None
    attempts: int = 0


@dataclass
class Work:
    title: str
    tasks: list[Task]
    records: list[Record] = field(default_factory=list)
    """Put in the catalog before the tasks start."""
    result: Callable[[], dict[str, Any]] = dict
    """The job's result, asked for when the tasks have finished."""
    error: Callable[[], str | None] = lambda: None
    """A failure that no task raised."""


class Workers(Protocol):
    cores: int
    """The cores that one task can use."""
    died: tuple[type[BaseException], ...]
    """What a task raises when its worker dies."""

    def has_room(self) -> bool: ...

    def submit(self, function: Callable[[], Any], all_cores: bool) -> Future[Any]: ...

    def has_lost(self, future: Future[Any]) -> bool:
        """Whether the task's worker has died and its future will never say so."""

    def end(self, future: Future[Any]) -> None:
        """Stop a task, even one that hangs."""

    def close(self) -> None: ...


@dataclass
class _Running:
    task: Task
    pulse: Pulse
    mark: str | None = None
    seen: float = 0.0


class Schedule:
    """Call `step` until `finished`. A failed task costs only the tasks that come after it."""

    def __init__(self, tasks: list[Task], workers: Workers, pulses: Path) -> None:
        self.tasks, self.workers, self.pulses = tasks, workers, pulses
        self.waiting = dict.fromkeys(tasks)
        self.running: dict[Future[Any], _Running] = {}
        self.records: list[Record] = []
        self.stall_seconds = float(os.environ.get("UWDASH_STALL_SECONDS", STALL_SECONDS))
        self._started = 0

    @property
    def finished(self) -> bool:
        return not (self.waiting or self.running)

    @property
    def fraction(self) -> float:
        done = sum(task.weight for task in self.tasks if task.finished)
        done += sum(run.task.weight * run.pulse.fraction for run in self.running.values())
        return done / sum(task.weight for task in self.tasks)

    @property
    def label(self) -> str:
        return "; ".join(dict.fromkeys(run.task.label for run in list(self.running.values())[:3]))

    def step(self) -> None:
        self._start_ready()
        for future in wait(self.running, INTERVAL, FIRST_COMPLETED).done:
            self._collect(future)
        for future, running in list(self.running.items()):
            if self.workers.has_lost(future):
                self.workers.end(future)
                self._try_again(self.running.pop(future).task)
            elif self._has_stalled(running):
                self.workers.end(future)
                error = f"The worker made no progress for {self.stall_seconds:g} s and was ended."
                self._fail(self.running.pop(future).task, error)

    def stop(self) -> None:
        for future in self.running:
            self.workers.end(future)

    def _start_ready(self) -> None:
        for task in list(self.waiting):
            # Each job may always run one task, so a short job never waits for a night's sweep.
            if self.running and not self.workers.has_room():
                return
            if not all(earlier.finished for earlier in task.after):
                continue
            del self.waiting[task]
            if error := next((earlier.error for earlier in task.after if earlier.error), None):
                self._fail(task, error)
                continue
            self._started += 1
            pulse = Pulse(self.pulses / str(self._started), self.workers.cores)
            future = self.workers.submit(_Call(task.function, pulse), task.all_cores)
            self.running[future] = _Running(task, pulse)

    def _collect(self, future: Future[Any]) -> None:
        task = self.running.pop(future).task
        error = future.exception()
        if error is None:
            task.finished, task.result = True, future.result()
            self.records += task.records(task.result)
        elif isinstance(error, self.workers.died):
            self._try_again(task)
        else:
            self._fail(task, explain(error))

    def _try_again(self, task: Task) -> None:
        task.attempts += 1
        if task.attempts < ATTEMPTS:
            self.waiting = {task: None} | self.waiting
        else:
            self._fail(task, "The worker died each time it tried. It may have run out of memory.")

    def _fail(self, task: Task, error: str) -> None:
        task.finished, task.error = True, error
        self.records += task.failure_records(error)

    def _has_stalled(self, running: _Running) -> bool:
        if beat := read_pulse(running.pulse.file):
            running.pulse.fraction = beat[0]
            if beat[1] != running.mark:
                running.mark, running.seen = beat[1], time.monotonic()
        return running.mark is not None and time.monotonic() - running.seen > self.stall_seconds


@dataclass
class _Call:
    function: Callable[[Pulse], Any]
    pulse: Pulse

    def __call__(self) -> Any:
        self.pulse(0.0)
        return self.function(self.pulse)
