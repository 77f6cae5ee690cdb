"""Videos, and the truth, detections and results that belong to them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field

from uwdash import limits
from uwdash.boxes import Boxes
from uwdash.errors import InputError, NotFoundError
from uwdash.formats import Role, read_annotations
from uwdash.frames import FrameRanges
from uwdash.server import intake
from uwdash.server.downloads import boxes_download
from uwdash.server.lookups import VideoInPath
from uwdash.server.problems import Body
from uwdash.server.receiving import FILE_BODY, receive_body
from uwdash.ui.site import site
from uwdash.workspace import cleanup, library
from uwdash.workspace.allowed import list_sources
from uwdash.workspace.records import Video
from uwdash.workspace.results import truth_of

router = APIRouter(tags=["Videos"])

Json = dict[str, Any]
Name = Annotated[
    str | None, Query(min_length=1, max_length=200, description="Default: the file's.")
]


class FolderSource(Body):
    path: str = Field(description="A video, a folder of images or a MOTChallenge folder.")
    name: str | None = Field(None, description="Default: the source's own.")


class VideoChange(Body):
    name: str | None = None
    tags: list[str] | None = None


class AnnotationFile:
    """The body of a request, as a file of boxes."""

    def __init__(
        self,
        request: Request,
        video: VideoInPath,
        filename: Annotated[str, Query(description="Used in messages and names.")] = "upload",
        part: Annotated[
            str | None, Query(description="The video or sheet to read, if it holds several.")
        ] = None,
    ) -> None:
        self.request, self.video, self.filename, self.part = request, video, filename, part
        self.stem = Path(filename).stem

    async def store(self, role: Role, keep: Callable[[Boxes], Json]) -> Json:
        """Read the file, pass its boxes to `keep`, and add the import check to what that gives."""
        file = await receive_body(self.request, self.filename, limits.ANNOTATION_FILE_BYTES)
        return await to_thread.run_sync(self._read, file, role, keep)

    def _read(self, file: Path, role: Role, keep: Callable[[Boxes], Json]) -> Json:
        from uwdash.alignment import check_alignment

        workspace = site().workspace
        footage = workspace.footage(self.video)
        with intake.consumed(file):
            read = read_annotations(file, footage, role=role, part=self.part)
        if read.blank:
            raise InputError("The request holds no file, or an empty one.")
        truth = None if role == "truth" else truth_of(workspace, workspace.basis(self.video))
        doubts = [doubt.message for doubt in check_alignment(read.boxes, footage, truth)]
        counts = {"read": read.read, "converted": read.converted, "ignored": read.ignored}
        check = {"format": read.format, **counts, "notes": read.notes, "doubts": doubts}
        return keep(read.boxes) | {"import": check}


Annotations = Annotated[AnnotationFile, Depends()]


def describe_video(video: Video) -> Json:
    workspace = site().workspace
    basis, sets = workspace.basis(video), workspace.detection_sets(video)
    return {
        **video.model_dump(exclude={"path", "stamp", "content_hash"}),
        "has_video": video.path is not None,
        "truth_version": basis.truth_version or None,
        "scored_frames": basis.frames,
        "detections": [
            found.model_dump(include={"name", "box_count", "simulated"}) for found in sets
        ],
    }


@router.get("/videos")
def list_videos() -> list[Json]:
    """Every video of the workspace."""
    return list(map(describe_video, site().workspace.videos))


@router.post("/videos", status_code=201, openapi_extra=FILE_BODY)
async def upload_video(
    request: Request,
    filename: Annotated[str, Query(description="Such as dive-12.mp4.")] = "video",
    name: Name = None,
) -> Json:
    """Upload a video. It is streamed to disk, so it can be of any size up to the limit."""
    file = await receive_body(request, filename)
    return await to_thread.run_sync(lambda: describe_video(intake.add_upload(file, name)))


@router.get("/folders")
def list_folder_sources() -> list[Path]:
    """The footage in the folders that the operator has allowed."""
    return list_sources(site().video_folders)


@router.post("/videos/from-folder", status_code=201)
def add_video_from_folder(source: FolderSource) -> Json:
    """Add footage from an allowed folder, with no copy. A sequence brings its own boxes."""
    return describe_video(intake.add_from_folder(source.path, source.name))


@router.get("/videos/{video}")
def get_video(video: VideoInPath) -> Json:
    """One video, with its truth version and sets of detections."""
    return describe_video(video)


@router.patch("/videos/{video}")
def change_video(video: VideoInPath, change: VideoChange) -> Json:
    """Rename a video, or set its tags."""
    return describe_video(library.change_video(site().workspace, video, change.name, change.tags))


@router.delete("/videos/{video}")
def delete_video(
    video: VideoInPath,
    dry_run: Annotated[bool, Query(description="Only say what would go.")] = False,
) -> Json:
    """Delete a video with its truth, detections and runs. No file outside the workspace goes."""
    deletion = cleanup.video_deletion(site().workspace, video)
    if not dry_run:
        cleanup.delete(site().workspace, deletion)
    return {"deleted": not dry_run, "summary": deletion.summary}


@router.get("/videos/{video}/truth", response_class=Response)
def download_truth(video: VideoInPath, format: str = "csv") -> Response:
    """The newest truth as it is scored, in any of `/api/formats`."""
    truth = truth_of(site().workspace, site().workspace.basis(video))
    if truth is None:
        raise NotFoundError(f"{video.name} has no truth.")
    return boxes_download(truth, video, f"{video.name}-truth", format)


@router.post("/videos/{video}/truth", status_code=201, openapi_extra=FILE_BODY)
async def upload_truth(
    file: Annotations,
    frames: Annotated[str | None, Query(description="The annotated ones, as in 1-600.")] = None,
    made_from: Annotated[str | None, Query(description="The tracker that it began as.")] = None,
) -> Json:
    """Add a new version of the truth, in any format. Earlier versions stay for their links."""
    annotated = FrameRanges.parse(frames) if frames else None

    def keep(boxes: Boxes) -> Json:
        video = library.set_truth(site().workspace, file.video, boxes, annotated, made_from)
        return describe_video(video)

    return await file.store("truth", keep)


@router.post("/videos/{video}/detections", status_code=201, openapi_extra=FILE_BODY)
async def upload_detections(
    file: Annotations,
    name: Name = None,
    frames_per_second: Annotated[
        float | None, Query(gt=0, allow_inf_nan=False, description="The detector's rate.")
    ] = None,
) -> Json:
    """Add a named set of detections, in any format."""

    def keep(boxes: Boxes) -> Json:
        added = library.add_detections(
            site().workspace, file.video, name or file.stem, boxes, frames_per_second
        )
        return added.model_dump(include={"name", "box_count"})

    return await file.store("detections", keep)


@router.post("/videos/{video}/results", status_code=201, openapi_extra=FILE_BODY)
async def upload_results(file: Annotations, name: Name = None) -> Json:
    """Add another program's tracks as a run, to score and rank beside the others."""

    def keep(boxes: Boxes) -> Json:
        run = library.add_results(site().workspace, file.video, name or file.stem, boxes)
        return {"run_id": run.id, "tracker": run.tracker, "box_count": run.box_count}

    return await file.store("tracks", keep)
