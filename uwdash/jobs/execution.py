"""One job from start to end, in the process that owns it."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator

from uwdash.jobs.status import JobProgress, job_folder, set_status, write_progress
from uwdash.jobs.tasks import Schedule, Work, Workers
from uwdash.workspace import Workspace
from uwdash.workspace.records import Job, Record, Run, Video, VideoRecord

SAVE_SECONDS = 0.5

Watcher = Callable[[JobProgress], None]


def see_through(
    workspace: Workspace,
    job: Job,
    work: Work,
    workers: Workers,
    closing: threading.Event,
    watch: Watcher | None = None,
) -> None:
    """Run the tasks and set the job's last status. Once `closing`, leave it to be resumed."""
    folder = job_folder(workspace, job.id)
    folder.mkdir(parents=True, exist_ok=True)
    schedule = Schedule(work.tasks, workers, folder)
    schedule.records += work.records
    try:
        for seconds in _checkpoints(schedule, closing):
            save(workspace, schedule.records)
            progress = write_progress(folder, schedule.fraction, seconds, schedule.label)
            if watch:
                watch(progress)
            if workspace.catalog.get(Job, job.id).status == "cancelling":
                set_status(workspace, job.id, "cancelled")
                return
    finally:
        schedule.stop()
        shutil.rmtree(folder, ignore_errors=True)
    if closing.is_set():
        return
    save(workspace, schedule.records)
    error = work.error() or next((task.error for task in work.tasks if task.error), None)
    set_status(workspace, job.id, "failed" if error else "done", error=error, result=work.result())


def _checkpoints(schedule: Schedule, closing: threading.Event) -> Iterator[float]:
    """Step the schedule to its end, and now and then yield the seconds so far."""
    started, last = time.monotonic(), float("-inf")
    while not schedule.finished:
        schedule.step()
        if closing.is_set():
            return
        if time.monotonic() - last >= SAVE_SECONDS:
            yield time.monotonic() - started
            last = time.monotonic()


def save(workspace: Workspace, records: list[Record]) -> None:
    """Move the records from the list to the catalog."""
    if not records:
        return
    with workspace.catalog.lock:
        workspace.catalog.commit(record for record in records if _is_news(workspace, record))
    records.clear()


def _is_news(workspace: Workspace, record: Record) -> bool:
    """Meanwhile, the video may have been deleted, or another process have finished the run.

    All that can change in a finished run is that a search marks it.
    """
    catalog = workspace.catalog
    if isinstance(record, VideoRecord) and record.video_id not in catalog.all(Video):
        return False
    if isinstance(record, Run) and (known := catalog.all(Run).get(record.id)) and known.done:
        return record.done and record.tuned_on_video and not known.tuned_on_video
    return True
