"""From any request to its work."""

from uwdash.jobs.learning import train_work, tune_work
from uwdash.jobs.media import overlay_work, preview_work
from uwdash.jobs.requests import (
    OverlayRequest,
    PreviewRequest,
    Request,
    RescoreRequest,
    RunRequest,
    TrainRequest,
    TuneRequest,
)
from uwdash.jobs.runs import run_work
from uwdash.jobs.scores import rescore_work
from uwdash.jobs.tasks import Work
from uwdash.workspace import Workspace


def pinned(workspace: Workspace, request: Request) -> Request:
    """The request with ids in place of video names, so that it survives a rename in the queue."""
    if isinstance(request, PreviewRequest):
        return request.model_copy(update={"video": workspace.video(request.video).id})
    if isinstance(request, RunRequest | TuneRequest | TrainRequest):
        ids = dict.fromkeys(workspace.video(name).id for name in request.videos)
        return request.model_copy(update={"videos": tuple(ids)})
    return request


def plan_work(workspace: Workspace, request: Request) -> Work:
    match request:
        case RunRequest():
            return run_work(workspace, request)
        case RescoreRequest():
            return rescore_work(workspace, request)
        case PreviewRequest():
            return preview_work(workspace, request)
        case OverlayRequest():
            return overlay_work(workspace, request)
        case TuneRequest():
            return tune_work(workspace, request)
        case TrainRequest():
            return train_work(workspace, request)
