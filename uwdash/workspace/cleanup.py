"""Deleting from a workspace, and freeing what can be computed again."""

import shutil
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from uwdash.detect import scratch
from uwdash.detect.models import model_folder
from uwdash.hashing import LENGTH
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Kind
from uwdash.workspace.records import Basis, Detections, Flag, Job, Record, Run, Score, Video
from uwdash.workspace.video_files import own_folder, own_folders

RECOMPUTABLE: tuple[Kind, ...] = ("cues", "previews", "overlays")
ABANDONED_SECONDS = 24 * 3600
"""After this long, a draft or an upload that no video uses is no longer being worked on."""


@dataclass(frozen=True)
class Deletion:
    """What would go. Show `summary`, and call `delete` once the user agrees."""

    records: tuple[Record, ...]
    folder: Path | None = None

    @property
    def summary(self) -> str:
        counts = Counter(type(record) for record in self.records)
        truths = {r.truth for r in self.records if isinstance(r, Basis) and r.truth}
        parts = [
            (counts[Video], "video", "videos"),
            (len(truths), "version of the truth", "versions of the truth"),
            (counts[Detections], "set of detections", "sets of detections"),
            (counts[Run], "run", "runs"),
            (counts[Flag], "flag", "flags"),
        ]
        listed = ", ".join(f"{n:,} {one if n == 1 else many}" for n, one, many in parts if n)
        files = "The workspace's copy of the footage goes too." if self.folder else ""
        return (
            f"This deletes {listed}, and links to them stop working. {files} "
            "Files outside the workspace are not touched."
        ).replace("  ", " ")


def video_deletion(workspace: Workspace, video: Video) -> Deletion:
    kinds = (Basis, Detections, Run, Score, Flag)
    records = [record for kind in kinds for record in workspace.catalog.of_video(kind, video.id)]
    others = {own_folder(workspace, other) for other in workspace.videos if other.id != video.id}
    folder = own_folder(workspace, video)
    return Deletion((video, *records), None if folder in others else folder)


def run_deletion(workspace: Workspace, runs: Iterable[Run]) -> Deletion:
    chosen = {run.id: run for run in runs}
    scores = [score for score in workspace.catalog.all(Score).values() if score.run_id in chosen]
    flags = [flag for flag in workspace.catalog.all(Flag).values() if flag.run_id in chosen]
    return Deletion((*chosen.values(), *scores, *flags))


def delete(workspace: Workspace, deletion: Deletion) -> None:
    with workspace.catalog.lock:
        # Asked again, since runs may have finished while the user was deciding.
        videos = [record for record in deletion.records if isinstance(record, Video)]
        late = [record for video in videos for record in video_deletion(workspace, video).records]
        workspace.catalog.commit(delete=[*deletion.records, *late])
        if deletion.folder:
            shutil.rmtree(deletion.folder, ignore_errors=True)
        _remove(_unused_artifacts(workspace))


def disk_use(workspace: Workspace) -> dict[str, int]:
    """Bytes by kind of content. `freeable` is the part of them that `free_space` removes."""
    kinds = {kind: _size([workspace.artifacts.folder(kind)]) for kind in get_args(Kind)}
    leftovers = _size(scratch.abandoned(model_folder()))
    return {
        "catalog": _size([workspace.catalog.file]),
        "videos": _size(own_folders(workspace)),
        **kinds,
        "trainings": leftovers,
        "freeable": _size(_freeable(workspace)) + leftovers,
    }


def free_space(workspace: Workspace, detector_output: bool = False) -> int:
    """Remove what can be computed again, and return the bytes freed. No result changes."""
    with workspace.catalog.lock:
        paths = _freeable(workspace)
        if detector_output and not _is_busy(workspace):
            paths += workspace.artifacts.files("detections")
        freed = _size(paths)
        _remove(paths)
    freed += _size(scratch.abandoned(model_folder()))
    scratch.remove_abandoned(model_folder())
    return freed


def _is_busy(workspace: Workspace) -> bool:
    return any(job.active for job in workspace.catalog.all(Job).values())


def _freeable(workspace: Workspace) -> list[Path]:
    artifacts = workspace.artifacts
    kinds = () if _is_busy(workspace) else RECOMPUTABLE
    used = {own_folder(workspace, video) for video in workspace.videos}
    uploads = [path for path in own_folders(workspace) if path not in used]
    drafts = [path for kind in get_args(Kind) for path in artifacts.folder(kind).glob("drafts/*")]
    deadline = time.time() - ABANDONED_SECONDS
    return [
        *(path for kind in kinds for path in artifacts.files(kind)),
        *(path for path in uploads + drafts if path.stat().st_mtime < deadline),
        *_unused_artifacts(workspace),
    ]


def _unused_artifacts(workspace: Workspace) -> list[Path]:
    # A running job writes its artifacts before their records.
    if _is_busy(workspace):
        return []
    catalog = workspace.catalog
    footage = {video.content_hash for video in workspace.videos}
    used: dict[Kind, set[str | None]] = {
        "inputs": {basis.truth for basis in catalog.all(Basis).values()}
        | {found.boxes for found in catalog.all(Detections).values()},
        "tracks": {run.tracks for run in catalog.all(Run).values()},
        "scores": {score.artifact for score in catalog.all(Score).values()},
        # Their names begin with the hash of the footage that they show.
        "previews": footage,
        "overlays": footage,
    }
    return [
        path
        for kind, keys in used.items()
        for path in workspace.artifacts.files(kind)
        if path.name[:LENGTH] not in keys
    ]


def _size(paths: Iterable[Path]) -> int:
    total = 0
    for path in set(paths):
        for file in path.rglob("*") if path.is_dir() else [path]:
            with suppress(FileNotFoundError):
                total += file.stat().st_size if file.is_file() else 0
    return total


def _remove(paths: Iterable[Path]) -> None:
    # Summaries go first: a stage that is half removed must not look complete.
    for path in sorted(paths, key=lambda path: path.suffix != ".json"):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
