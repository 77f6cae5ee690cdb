"""Starting runs, and watching, cancelling and retrying the jobs that compute them."""

from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import Field

from uwdash.detect.detector import DetectorConfig
from uwdash.jobs.grids import chosen_grid
from uwdash.jobs.reports import describe_job_runs
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.status import cancel_job, job_progress
from uwdash.scoring.config import ScoreConfig
from uwdash.server.problems import Body
from uwdash.server.waiting import wait_for
from uwdash.ui.site import site
from uwdash.workspace.allowed import check_models
from uwdash.workspace.records import Job

router = APIRouter(tags=["Jobs"])

Wait = Annotated[float, Query(ge=0, description="Seconds to wait for the job to finish.")]


class RunOrder(Body):
    """Each tracker runs at each stride and scale on each video."""

    videos: list[str] = Field(min_length=1, description="Names or ids.")
    trackers: list[str] = Field([], description="Default: the preset's.")
    preset: str | None = Field(None, description="One of `/api/presets`.")
    strides: list[int] = Field([], description="Default: the preset's, else 1.")
    scales: list[float] = Field([], description="Default: the preset's, else 1.")
    parameters: dict[str, Any] = Field(
        {}, description="`key` goes to every tracker that has it, and `tracker.key` to that one."
    )
    detections: str | None = Field(None, description="Needed if a video has several sets.")
    detector: DetectorConfig | None = Field(None, description="In place of `detections`.")
    frames: str | None = Field(None, description="Track and score only these, as in 1-600.")
    iou: float = Field(0.5, description="The overlap that makes a match.")
    protocol: Literal["trackeval", "motmetrics"] | None = Field(
        None, description="Default: the preset's, else trackeval."
    )
    match_species: bool = Field(False, description="A match needs the right name too.")
    overlay: bool = Field(False, description="Also draw each run's tracks on its video.")

    def request(self) -> RunRequest:
        choices = self.model_dump(include={"trackers", "strides", "scales", "protocol"})
        grid = chosen_grid(site().workspace, self.preset, self.parameters, **choices)
        configs = grid.configs()
        check_models(configs, self.detector)
        scoring = ScoreConfig.checked(
            iou=self.iou, protocol=grid.protocol, match_species=self.match_species
        )
        rest = self.model_dump(include={"videos", "detections", "detector", "frames", "overlay"})
        return RunRequest.checked(configs=configs, scoring=scoring, **rest)


def describe_job(job: Job, with_runs: bool = True) -> dict[str, Any]:
    workspace, kind = site().workspace, job.request["kind"]
    facts = job.model_dump(include={"id", "title", "status", "error", "created"})
    facts |= {"kind": kind, "progress": job_progress(workspace, job).model_dump()}
    return facts | (
        {"runs": describe_job_runs(workspace, job)} if with_runs and kind == "run" else {}
    )


@router.post("/runs", status_code=202)
async def start_runs(
    request: Request, response: Response, order: RunOrder, wait: Wait = 0
) -> dict[str, Any]:
    """Start a grid of runs, and return their job: 202 while it is under way, else 200."""
    job = await to_thread.run_sync(lambda: site().runner.submit(order.request()))
    job = await wait_for(request, job, wait)
    response.status_code = 202 if job.active else 200
    return await to_thread.run_sync(describe_job, job)


@router.get("/jobs")
def list_jobs() -> list[dict[str, Any]]:
    """The workspace's jobs, oldest first, whoever started them."""
    jobs = site().workspace.catalog.all(Job).values()
    return [describe_job(job, with_runs=False) for job in jobs]


@router.get("/jobs/{job_id}")
async def get_job(request: Request, job_id: str, wait: Wait = 0) -> dict[str, Any]:
    """A job's status and progress. Once it has finished, `runs` holds each run and its metrics."""
    job = await to_thread.run_sync(site().workspace.catalog.get, Job, job_id)
    return await to_thread.run_sync(describe_job, await wait_for(request, job, wait))


@router.post("/jobs/{job_id}/cancel")
def cancel(job_id: str) -> dict[str, Any]:
    """Stop a job. The runs that it has finished are kept."""
    return describe_job(cancel_job(site().workspace, job_id))


@router.post("/jobs/{job_id}/retry", status_code=202)
def retry(job_id: str) -> dict[str, Any]:
    """Queue a failed or cancelled job again. What it had finished is not computed again."""
    status = site().workspace.catalog.get(Job, job_id).status
    if status not in ("failed", "cancelled"):
        raise HTTPException(409, f"This job is {status}, and so cannot be retried.")
    return describe_job(site().runner.retry(job_id))
