"""Pictures and video. Files are sent from disk in pieces, and browsers can seek in them."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from uwdash.errors import NotFoundError
from uwdash.jobs.media import overlay_path, playable_file
from uwdash.jobs.requests import OverlayRequest, PreviewRequest
from uwdash.server.downloads import attachment
from uwdash.server.lookups import RunInPath, VideoInPath
from uwdash.server.waiting import finish_chore
from uwdash.ui.site import site
from uwdash.workspace.video_files import checked_footage

router = APIRouter(tags=["Media"])


class VideoResponse(FileResponse):
    chunk_size = 2**20


@router.get("/videos/{video}/playback", response_class=Response)
async def playback(request: Request, video: VideoInPath) -> Response:
    """The video as H.264 that a browser plays, with one frame for each of the source's."""
    workspace = site().workspace
    while not (file := await to_thread.run_sync(playable_file, workspace, video)):
        await finish_chore(request, PreviewRequest(video=video.id))
    return VideoResponse(file, media_type="video/mp4")


@router.get("/videos/{video}/frames/{number}", response_class=Response)
def frame(
    video: VideoInPath, number: int, scale: Annotated[float, Query(gt=0, le=1)] = 1.0
) -> Response:
    """One frame as a JPEG. Frames count from 1."""
    from uwdash.video import read_frames
    from uwdash.video.crops import jpeg

    if not 1 <= number <= video.frame_count:
        raise NotFoundError(f"{video.name} has frames 1 to {video.frame_count:,}.")
    footage = checked_footage(site().workspace, video)
    assert footage.video
    [(_, image)] = read_frames(footage.video, [number], scale)
    return Response(jpeg(image), media_type="image/jpeg")


@router.get("/runs/{run_id}/overlay", response_class=Response)
async def overlay(request: Request, of: RunInPath) -> Response:
    """The video with the run's boxes and ids drawn on it. The first call waits while it is made."""
    file = await to_thread.run_sync(overlay_path, site().workspace, of.run, of.basis)
    if not file.exists():
        await finish_chore(request, OverlayRequest(run_id=of.run.id, basis_id=of.basis.id))
    return VideoResponse(file, media_type="video/mp4", headers=attachment(f"{of.file_stem}.mp4"))
