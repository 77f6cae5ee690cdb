"""Bundles: runs with their truth and scores in one zip, after which their links work elsewhere."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from pydantic import ValidationError

from uwdash import limits
from uwdash.config import Config
from uwdash.errors import InputError
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts, atomic
from uwdash.workspace.library import unused_video_name
from uwdash.workspace.records import (
    Basis,
    Detections,
    Flag,
    Record,
    Run,
    SavedView,
    Score,
    Selection,
    Video,
    VideoRecord,
)
from uwdash.workspace.results import table_file

MANIFEST = "uwdash-bundle.json"
MANIFEST_BYTES = 2**29


class Manifest(Config):
    format: Literal[1] = 1
    videos: list[Video]
    bases: list[Basis]
    detections: list[Detections]
    runs: list[Run]
    scores: list[Score]
    flags: list[Flag]
    selections: list[Selection]
    saved_views: list[SavedView]

    def video_records(self) -> list[VideoRecord]:
        return [*self.bases, *self.detections, *self.runs, *self.scores, *self.flags]

    def files(self, artifacts: Artifacts) -> Iterator[Path]:
        """Built from hashes alone: no name in an archive decides where anything is written."""
        inputs = [basis.truth for basis in self.bases] + [found.boxes for found in self.detections]
        yield from (artifacts.path("inputs", key, ".parquet") for key in inputs if key)
        for run in self.runs:
            if run.done:
                yield artifacts.path("tracks", run.tracks, ".parquet")
                yield artifacts.path("tracks", run.tracks, ".json")
        for score in self.scores:
            yield table_file(artifacts, score.artifact, "events")
            yield table_file(artifacts, score.artifact, "animals")
            yield artifacts.path("scores", score.artifact, ".json")


def export_bundle(workspace: Workspace, selection: Selection, out: Path | IO[bytes]) -> None:
    """Footage is left out, and so are this machine's paths."""
    manifest = _manifest(workspace, selection)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json())
        for file in dict.fromkeys(manifest.files(workspace.artifacts)):
            stored = zipfile.ZIP_STORED if file.suffix == ".parquet" else None
            archive.write(file, _member(workspace, file), stored)


def import_bundle(workspace: Workspace, file: Path) -> Manifest:
    """Add what the workspace lacks. Nothing that it already holds is changed."""
    try:
        with zipfile.ZipFile(file) as archive, workspace.catalog.lock:
            manifest = _read_manifest(archive)
            files = [
                f for f in dict.fromkeys(manifest.files(workspace.artifacts)) if not f.exists()
            ]
            members = [archive.getinfo(_member(workspace, path)) for path in files]
            if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
                raise InputError(f"{file.name} unpacks to over {limits.UNPACKED_BYTES >> 30} GiB.")
            _unpack(archive, dict(zip(files, members, strict=True)))
            workspace.catalog.commit(_new_records(workspace, manifest))
    except zipfile.BadZipFile, zlib.error, KeyError, ValidationError, NotImplementedError:
        raise InputError(
            f"{file.name} is not a whole uwdash bundle, or it comes from a newer uwdash."
        ) from None
    return manifest


def _manifest(workspace: Workspace, selection: Selection) -> Manifest:
    catalog = workspace.catalog
    runs = {id: catalog.get(Run, id) for id in selection.run_ids}
    chosen = [catalog.get(Basis, id) for id in selection.basis_ids]
    videos = [
        workspace.video(id) for id in dict.fromkeys(r.video_id for r in [*chosen, *runs.values()])
    ]
    bases = {basis.id: basis for video in videos for basis in workspace.bases(video)}
    selections = {
        pinned.id: pinned
        for pinned in (*catalog.all(Selection).values(), selection)
        if pinned.id
        and runs.keys() >= set(pinned.run_ids)
        and bases.keys() >= set(pinned.basis_ids)
    }
    return Manifest(
        videos=[_without_file(video) for video in videos],
        bases=list(bases.values()),
        detections=[found for video in videos for found in workspace.detection_sets(video)],
        runs=list(runs.values()),
        scores=[score for score in catalog.all(Score).values() if score.run_id in runs],
        flags=[flag for flag in catalog.all(Flag).values() if flag.run_id in runs],
        selections=list(selections.values()),
        saved_views=[
            view
            for view in catalog.all(SavedView).values()
            if any(id in view.model_dump_json() for id in selections)
        ],
    )


def _without_file(video: Video) -> Video:
    """Only the file's name stays, as a hint for whoever points to the footage again."""
    name = PurePosixPath((video.path or "").replace("\\", "/")).name.strip(".")
    return video.changed(path=f"elsewhere/{name or 'video'}" if video.path else None, stamp=None)


def _member(workspace: Workspace, file: Path) -> str:
    return file.relative_to(workspace.folder).as_posix()


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    if archive.getinfo(MANIFEST).file_size > MANIFEST_BYTES:
        raise zipfile.BadZipFile
    manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    videos, bases = {v.id for v in manifest.videos}, {basis.id for basis in manifest.bases}
    orphans = [record for record in manifest.video_records() if record.video_id not in videos]
    if orphans or any(video.basis_id not in bases for video in manifest.videos):
        raise zipfile.BadZipFile
    return manifest


def _unpack(archive: zipfile.ZipFile, members: dict[Path, zipfile.ZipInfo]) -> None:
    # Checked whole first, so that a damaged bundle leaves nothing behind.
    for member in members.values():
        with archive.open(member) as packed:
            while packed.read(2**20):
                pass
    for path, member in members.items():
        with atomic(path) as draft, archive.open(member) as packed, draft.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)


def _new_records(workspace: Workspace, manifest: Manifest) -> Iterator[Record]:
    local = {video.content_hash: video for video in workspace.videos if video.stamp}
    for video in manifest.videos:
        if video.id not in workspace.catalog.all(Video):
            same = local.get(video.content_hash)
            video = (
                video.changed(path=same.path, stamp=same.stamp) if same else _without_file(video)
            )
            yield video.changed(name=unused_video_name(workspace, video.name))
    for record in (*manifest.video_records(), *manifest.selections, *manifest.saved_views):
        known = workspace.catalog.all(type(record)).get(record.id)
        if known is None or (isinstance(known, Run) and not known.done):
            yield record
