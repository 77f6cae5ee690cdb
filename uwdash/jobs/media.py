"""The videos that uwdash writes: previews for the player, and overlays to download."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from uwdash.footage import Footage
from uwdash.hashing import hash_of
from uwdash.jobs.pulse import Pulse
from uwdash.jobs.requests import OverlayRequest, PreviewRequest
from uwdash.jobs.tasks import Task, Work
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts, Kind, atomic
from uwdash.workspace.records import Basis, Run, Video
from uwdash.workspace.results import require_done
from uwdash.workspace.video_files import checked_footage

VERSION = 1
ENCODE_COST = 0.01


def playable_file(workspace: Workspace, video: Video) -> Path | None:
    """What a browser can play frame by frame. None until a `PreviewRequest` has made it."""
    from uwdash.video.preview import plays_as_is

    source = checked_footage(workspace, video).video
    if (preview := _preview_path(workspace, video)).exists():
        return preview
    return source if source and plays_as_is(source) else None


def overlay_path(workspace: Workspace, run: Run, basis: Basis) -> Path:
    """It exists once an `OverlayRequest`, or a run with `overlay`, is done."""
    video = workspace.video(run.video_id)
    return _path(workspace, "overlays", video, run.tracks, basis.zones, basis.species_map)


def preview_work(workspace: Workspace, request: PreviewRequest) -> Work:
    video = workspace.video(request.video)
    title = f"Preparing {video.name} for playback"
    if playable_file(workspace, video):
        return Work(title, [])
    write = partial(_write_preview, workspace.footage(video))
    out = _preview_path(workspace, video)
    return Work(title, [Task(title, partial(_write_once, workspace.artifacts, out, write))])


def overlay_work(workspace: Workspace, request: OverlayRequest) -> Work:
    run = require_done(workspace.catalog.get(Run, request.run_id))
    tasks = overlay_tasks(workspace, run, workspace.catalog.get(Basis, request.basis_id))
    return Work(f"Drawing tracks on {workspace.video(run.video_id).name}", tasks)


def overlay_tasks(workspace: Workspace, run: Run, basis: Basis, *after: Task) -> list[Task]:
    if (out := overlay_path(workspace, run, basis)).exists():
        return []
    video = workspace.video(run.video_id)
    footage = checked_footage(workspace, video)
    write = partial(_write_overlay, workspace.artifacts, footage, run.tracks, basis)
    function = partial(_write_once, workspace.artifacts, out, write)
    weight = footage.frame_count * ENCODE_COST
    return [Task(f"Drawing tracks on {video.name}", function, weight, after)]


def _preview_path(workspace: Workspace, video: Video) -> Path:
    return _path(workspace, "previews", video)


def _path(workspace: Workspace, kind: Kind, video: Video, *inputs: object) -> Path:
    """The name begins with the footage's hash, so that the file can be deleted with it."""
    key = (video.content_hash or "") + hash_of(video.fps, inputs, VERSION)
    return workspace.artifacts.path(kind, key, ".mp4")


def _write_once(
    artifacts: Artifacts, out: Path, write: Callable[[Path, Pulse], None], pulse: Pulse
) -> None:
    with pulse.holding(artifacts.lock(out.stem)):
        if not out.exists():
            with atomic(out) as draft:
                write(draft, pulse)


def _write_preview(footage: Footage, out: Path, pulse: Pulse) -> None:
    from uwdash.video.preview import write_preview

    write_preview(footage, out, pulse)


def _write_overlay(
    artifacts: Artifacts, footage: Footage, tracks: str, basis: Basis, out: Path, pulse: Pulse
) -> None:
    from uwdash.video.overlay import write_overlay

    write_overlay(footage, basis.prepare(artifacts.boxes("tracks", tracks)), out, pulse)
