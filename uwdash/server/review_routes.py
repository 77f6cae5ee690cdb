"""What the player and the gallery load. These serve our own pages, and are no part of the API."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import Field, FiniteFloat

import uwdash.ui
from uwdash.analysis.entries import Result
from uwdash.analysis.playback import box_window, source_file
from uwdash.analysis.timelines import Role, next_errors, story
from uwdash.errors import InputError, NotFoundError
from uwdash.server.lookups import RunInPath, VideoInPath
from uwdash.ui.site import site
from uwdash.workspace.records import Score
from uwdash.workspace.results import require_done

router = APIRouter(prefix="/review", include_in_schema=False)

LONGEST_WINDOW = 1000
CROP_SIDE = 256
MOST_CROPS = 48
_PLAYER = Path(uwdash.ui.__file__).parent / "components" / "player"
_MODULES = {file.name: file for file in _PLAYER.glob("modules/*.js")}

Frame = Annotated[int, Query(ge=1, lt=2**63)]
Id = Annotated[int, Query(ge=-(2**63), lt=2**63)]
Frames = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]], Query(max_length=MOST_CROPS)]
Pixels = Annotated[list[FiniteFloat], Query()]


def _result(of: RunInPath, score: str = "") -> Result:
    found = site().workspace.catalog.get(Score, score) if score else None
    if found and (found.run_id, found.basis_id) != (of.run.id, of.basis.id):
        raise InputError(f"Score {score} belongs to another run or truth.")
    return Result(of.video, of.basis, require_done(of.run), found)


ResultInPath = Annotated[Result, Depends(_result)]


@router.get("/modules/{name}")
def player_module(name: str) -> Response:
    if name not in _MODULES:
        raise NotFoundError(f"The player has no module {name!r}.")
    return FileResponse(_MODULES[name], media_type="text/javascript")


@router.get("/runs/{run_id}/boxes")
def boxes(result: ResultInPath, first: Frame, last: Frame) -> Response:
    if not first <= last < first + LONGEST_WINDOW:
        raise InputError(f"A window runs upwards, over at most {LONGEST_WINDOW:,} frames.")
    return JSONResponse(box_window(site().workspace, result, first, last))


@router.get("/runs/{run_id}/errors")
def errors(
    result: ResultInPath,
    frame: Frame,
    kinds: str,
    backwards: bool = False,
    role: Role | None = None,
    id: Id = 0,
) -> list[dict[str, Any]]:
    only = (role, id) if role else None
    return next_errors(site().workspace, result, frame, backwards, kinds.split(","), only)


@router.get("/runs/{run_id}/story")
def individual(result: ResultInPath, role: Role, id: Id) -> Response:
    return JSONResponse(story(site().workspace, result, role, id))


@router.get("/videos/{video}/times")
def times(video: VideoInPath, first: Frame, last: Frame) -> list[float]:
    """In the source, whose rate may vary where that of its preview does not."""
    from uwdash.video import frame_times

    return frame_times(_source(video))[first - 1 : last][:LONGEST_WINDOW].round(3).tolist()


@router.get("/videos/{video}/crop")
def crop(
    video: VideoInPath,
    frame: Frames,
    x1: Pixels,
    y1: Pixels,
    x2: Pixels,
    y2: Pixels,
    index: int = 0,
) -> Response:
    """One of these boxes. The others are cut in the same pass, and kept for their own requests."""
    if {len(x1), len(y1), len(x2), len(y2)} != {len(frame)} or not 0 <= index < len(frame):
        raise InputError("Each frame needs one box, and the index must point to one of them.")
    boxes = tuple(zip(x1, y1, x2, y2, strict=True))
    if any(right < left or bottom < top for left, top, right, bottom in boxes):
        raise InputError("A box runs from its top left corner to its bottom right.")
    file, frames = _source(video), tuple(frame)
    with _turn(video.id, frames):
        picture = _pictures(video.id, file, frames, boxes)[index]
    # A video's id stands for its content.
    return Response(picture, 200, {"cache-control": "max-age=86400"}, "image/jpeg")


@lru_cache(256)
def _turn(*_: object) -> threading.Lock:
    return threading.Lock()


@lru_cache(256)
def _pictures(
    _video_id: str, file: Path, frames: tuple[int, ...], boxes: tuple[tuple[float, ...], ...]
) -> list[bytes]:
    from uwdash.video.crops import crops, jpeg

    return list(map(jpeg, crops(file, frames, boxes, padding=0.5, size=CROP_SIDE, outlined=True)))


def _source(video: VideoInPath) -> Path:
    file, problem = source_file(site().workspace, video)
    if file is None:
        raise NotFoundError(problem)
    return file
