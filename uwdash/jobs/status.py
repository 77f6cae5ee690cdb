"""Watching and cancelling jobs, from any process. Progress stays out of the catalog."""

from pathlib import Path
from typing import Any

from filelock import Timeout
from pydantic import ValidationError

from uwdash.config import Config
from uwdash.workspace import Workspace
from uwdash.workspace.records import Job, JobStatus

LIVE_FRAME = "live.jpg"


class JobProgress(Config):
    fraction: float = 0.0
    seconds_left: float | None = None
    label: str = ""


def job_folder(workspace: Workspace, job_id: str) -> Path:
    return workspace.folder / "progress" / job_id


def job_progress(workspace: Workspace, job: Job) -> JobProgress:
    if job.status == "done":
        return JobProgress(fraction=1.0, seconds_left=0.0)
    try:
        return JobProgress.model_validate_json((job_folder(workspace, job.id) / "all").read_bytes())
    except OSError, ValidationError:
        return JobProgress()


def live_frame(workspace: Workspace, job: Job) -> bytes | None:
    """A JPEG of the frame that the job's detector saw last, with its boxes drawn."""
    try:
        return (job_folder(workspace, job.id) / LIVE_FRAME).read_bytes()
    except OSError:
        return None


def write_progress(folder: Path, fraction: float, seconds: float, label: str) -> JobProgress:
    left = seconds * (1 - fraction) / fraction if fraction > 0.02 and seconds > 2 else None
    progress = JobProgress(fraction=min(fraction, 1.0), seconds_left=left, label=label)
    (folder / "all").write_text(progress.model_dump_json(), "utf-8")
    return progress


def cancel_job(workspace: Workspace, job_id: str) -> Job:
    """Finished runs of the job are kept."""
    job = set_status(workspace, job_id, "cancelled", when=("queued",))
    try:
        with workspace.artifacts.lock(job.id).acquire(blocking=False):
            return set_status(workspace, job_id, "cancelled")  # Its owner has gone.
    except Timeout:
        return set_status(workspace, job_id, "cancelling", when=("running",))


def set_status(
    workspace: Workspace,
    job_id: str,
    status: str,
    when: tuple[JobStatus, ...] = ("queued", "running", "cancelling"),
    error: str | None = None,
    **details: Any,
) -> Job:
    """Change the job's status if it is one of `when`, and return the job as it then is."""
    with workspace.catalog.lock:
        job = workspace.catalog.get(Job, job_id)
        if job.status in when:
            workspace.catalog.put(job := job.changed(status=status, error=error, **details))
    return job
