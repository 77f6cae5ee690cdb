"""Runs as the CLI prints them and the API returns them."""

from typing import Any

from uwdash.jobs.requests import RunRequest
from uwdash.scoring.config import ScoreConfig
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Job, Run
from uwdash.workspace.results import find_score, run_seconds


def describe_run(
    workspace: Workspace, run: Run, basis: Basis, scoring: ScoreConfig
) -> dict[str, Any]:
    score = find_score(workspace, run, basis, scoring)
    details = {"tracker", "stride", "scale", "parameters", "detections", "appearance", "simulated"}
    details |= {"uses_future", "trained_on_video", "tuned_on_video", "box_count", "error", "note"}
    return {
        "run_id": run.id,
        "video": workspace.video(run.video_id).name,
        **run.model_dump(mode="json", include=details),
        "seconds": run_seconds(workspace, run),
        "truth_version": basis.truth_version or None,
        "frames": basis.frames,
        **scoring.model_dump(),
        "metrics": score.metrics if score else None,
    }


def describe_job_runs(workspace: Workspace, job: Job) -> list[dict[str, Any]]:
    """The runs of a finished run job, each with whether it was `cached`."""
    scoring = RunRequest.model_validate(job.request).scoring
    runs, bases = workspace.catalog.all(Run), workspace.catalog.all(Basis)
    return [
        describe_run(workspace, run, bases[entry["basis_id"]], scoring)
        | {"cached": entry["cached"] and run.done}
        for entry in job.result.get("runs", ())
        if (run := runs.get(entry["run_id"])) and entry["basis_id"] in bases
    ]
