"""Tables on stdout; progress and notes on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from uwdash.errors import InputError

if TYPE_CHECKING:
    from uwdash.jobs.requests import Request
    from uwdash.workspace import Workspace
    from uwdash.workspace.records import Job

LOG_SECONDS = 10


def note(text: str) -> None:
    print(text, file=sys.stderr)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Never cut to the terminal's width: a number with digits missing would be a wrong one."""
    lines = [list(columns), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(n) for cell, n in zip(line, widths, strict=True)).rstrip())


def _cell(value: Any) -> str:
    text = "n/a" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """A callback for the fraction done. In a log it prints a line now and then, not a bar."""
    if not sys.stderr.isatty():
        yield _progress_log(title)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=1)
        yield lambda fraction, label="": bar.update(
            task, completed=fraction, description=escape(label or title)
        )


def _progress_log(title: str) -> Callable[..., None]:
    from time import monotonic

    printed = monotonic()

    def log(fraction: float, label: str = "") -> None:
        nonlocal printed
        if monotonic() - printed > LOG_SECONDS:
            printed = monotonic()
            note(f"{fraction:4.0%} {label or title}")

    return log


def run_job(workspace: Workspace, request: Request, scheduler: str | None = None) -> Job:
    from uwdash.jobs.runner import Runner

    with Runner(workspace, scheduler) as runner, progress_bar("Starting") as show:
        return runner.run(request, lambda progress: show(progress.fraction, progress.label))


def require_success(job: Job) -> Job:
    if job.status != "done":
        raise InputError(job.error or "The job was cancelled.")
    return job
