"""One call that takes a link to a video and returns its tracks."""

from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from pydantic import Json

from uwdash.detect.detector import DetectorConfig
from uwdash.detect.models import MOTION
from uwdash.errors import InputError
from uwdash.formats import encode_boxes
from uwdash.jobs import one_video
from uwdash.jobs.grids import Grid
from uwdash.jobs.requests import RunRequest
from uwdash.server.intake import linked_video
from uwdash.server.waiting import finish
from uwdash.ui.site import site
from uwdash.workspace.allowed import check_models
from uwdash.workspace.records import Basis, Job, Run, Video
from uwdash.workspace.results import tracks_of

router = APIRouter(tags=["One call"])


@router.get("/run", response_class=Response)
async def track_a_video(
    request: Request,
    video_link: Annotated[
        str,
        Query(
            min_length=1,
            description="A video of the workspace, a path in an allowed folder, or a URL on a "
            "listed host.",
        ),
    ],
    tracker: Annotated[str, Query(description="One of `/api/trackers`.")] = one_video.TRACKER,
    stride: Annotated[int, Query(description="Use every Nth frame's detections.")] = 1,
    scale: Annotated[float, Query(description="The size of the tracker's image.")] = 1.0,
    parameters: Annotated[
        Json[Any], Query(description='The tracker\'s, as in {"min_length": 5}.')
    ] = None,
    detections: Annotated[str | None, Query(description="The name of a set.")] = None,
    detector: Annotated[
        str | None, Query(description="Default: the video's only set of detections, else motion.")
    ] = None,
    min_size: Annotated[
        float | None, Query(description="For a detector: the shortest animal, in pixels.")
    ] = None,
) -> Response:
    """Track a video, wait, and return `{"<frame>": [[[x1, y1], [x2, y2], "<id>"], ...], ...}`.

    Frames count from 1, and those with no animal are left out. The header `X-Run-Id` names the
    run, and `X-Simulated` says whether it rests on simulated data. It needs the edit key.
    """
    if not isinstance(parameters, dict | None):
        raise InputError('parameters: give a JSON object, such as {"min_length": 5}.')
    finder = DetectorConfig.checked(model=detector or MOTION, min_size=min_size or 0)
    grid = Grid([tracker], [stride], [scale], parameters or {})
    # Checked first, so that a mistake costs no download.
    [config] = await to_thread.run_sync(grid.configs)
    await to_thread.run_sync(check_models, [config], finder)

    def submit(video: Video) -> Job:
        needed = not detections and one_video.needs_detector(
            len(site().workspace.detection_sets(video))
        )
        chosen = finder if needed or detector or min_size is not None else None
        configs = (one_video.with_defaults(config, chosen),)
        order = RunRequest(
            videos=(video.id,), configs=configs, detections=detections, detector=chosen
        )
        return site().runner.submit(order)

    job = await to_thread.run_sync(submit, await linked_video(video_link))
    return await to_thread.run_sync(_frame_json, await finish(request, job))


def _frame_json(job: Job) -> Response:
    workspace, [entry] = site().workspace, job.result["runs"]
    run = workspace.catalog.get(Run, entry["run_id"])
    tracks = tracks_of(workspace, run, workspace.catalog.get(Basis, entry["basis_id"]))
    headers = {"x-run-id": run.id, "x-simulated": str(run.simulated).lower()}
    return Response(encode_boxes(tracks, "frame-json"), 200, headers, "application/json")
