"""Footage and annotations on their way in: read, checked and corrected before they are stored."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from uwdash.alignment import Correction, Suggestion, check_alignment
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.formats import Imported, Role, read_annotations
from uwdash.formats.sequence import Source
from uwdash.frames import FrameRanges
from uwdash.hashing import file_stamp
from uwdash.sequences import Sequence, footage_of_boxes, stated_footage
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_sequence, unused_video_name
from uwdash.workspace.records import Video
from uwdash.workspace.video_files import (
    checked_footage,
    describe_file,
    is_own_folder,
    new_video_folder,
)


@dataclass(frozen=True)
class Reading:
    """An annotation file, and everything that the user has said about it."""

    path: Path
    role: Role
    part: str | None = None
    labels: tuple[str, ...] | None = None
    corrections: tuple[Correction, ...] = ()
    may_be_empty: bool = False

    def read(self, footage: Footage | None, source: Source | None = None) -> Imported:
        """Without footage, the `source` can still give the image's size and the rate."""
        known = (source.size, source.fps) if source and not footage else (None, None)
        read = _read(self, footage, *known, file_stamp(self.path))
        if read.blank and not self.may_be_empty:
            raise EmptyFileError(f"{self.path.name} is empty.")
        return read


class EmptyFileError(InputError):
    """Right when nothing was found, but more often a copy that failed."""


@dataclass(frozen=True)
class Draft:
    source: Source
    """Its own truth and detections are not used: the readings say what is."""
    truth: Reading | None = None
    detections: Reading | None = None
    files: tuple[Path, ...] = ()
    """The annotation files that can be chosen for it."""
    name: str = ""
    """Unless the user gives one, it takes the source's, with a number if that is taken."""
    frames: str = ""
    made_from: str | None = None
    simulated_detections: bool = False

    def sequence(self) -> Sequence:
        source, footage = self.source, stated_footage(self.source)
        truth = self.truth.read(footage, source) if self.truth else None
        sets = {}
        if self.detections:
            sets[self.detections.path.stem] = self.detections.read(footage, source)
        tables = [read.boxes for read in (truth, *sets.values()) if read]
        return Sequence(
            self.name.strip() or source.name,
            footage or footage_of_boxes(source, tables),
            truth,
            sets,
            source.simulated,
            self.simulated_detections,
            own_truth=self.truth is not None and self.truth.path == source.truth,
        )


@lru_cache(8)
def doubts(boxes: Boxes, footage: Footage, reference: Boxes | None) -> list[Suggestion]:
    return check_alignment(boxes, footage, reference)


@lru_cache(4096)
def problem_of(draft: Draft) -> str | None:
    """The first thing that its import check would show to be wrong or doubtful."""
    if not (draft.truth or draft.detections):
        return None
    try:
        sequence = draft.sequence()
    except (InputError, OSError) as error:
        return str(error)
    truth = sequence.truth.boxes if sequence.truth else None
    found = list(doubts(truth, sequence.footage, None)) if truth else []
    for read in sequence.detections.values():
        found += doubts(read.boxes, sequence.footage, truth)
    return found[0].message if found else None


def add_draft(workspace: Workspace, draft: Draft) -> Video:
    """Footage that comes again finds its earlier self, and so its cached runs."""
    sequence = draft.sequence()
    frames = FrameRanges.parse(draft.frames) if draft.frames.strip() else None
    footage, name = sequence.footage, sequence.name
    if known := known_video(workspace, sequence, exactly=bool(draft.name.strip())):
        name = known.name
        with suppress(InputError):  # Its file has gone, and this one takes its place.
            footage = checked_footage(workspace, known)
    elif not draft.name.strip():
        name = unused_video_name(workspace, name)
    sent = footage.video if footage.video == draft.source.video else None
    # An upload moves to a folder of its own, so that it goes when its video is deleted.
    if sent and _is_upload(workspace, sent):
        footage = replace(footage, video=sent.rename(new_video_folder(workspace) / sent.name))
    try:
        ready = replace(sequence, name=name, footage=footage)
        return add_sequence(workspace, ready, frames, draft.made_from)
    except BaseException:
        if sent and footage.video and footage.video != sent:
            footage.video.rename(sent)
            footage.video.parent.rmdir()
        raise


def known_video(workspace: Workspace, sequence: Sequence, exactly: bool) -> Video | None:
    """The same footage under this name or, unless `exactly`, under this name and a number."""
    footage, name = sequence.footage, re.escape(sequence.name.strip())
    pattern = name if exactly or not footage.video else rf"{name}(-\d+)?"

    def is_likely(video: Video) -> bool:
        same_file = (
            footage.video and not exactly and workspace.footage(video).video == footage.video
        )
        named = same_file or re.fullmatch(pattern, video.name, re.IGNORECASE)
        return bool(named) and video.frame_count == footage.frame_count

    if not (likely := list(filter(is_likely, workspace.videos))):
        return None
    content = describe_file(workspace, footage.video)["content_hash"] if footage.video else None
    return next((video for video in likely if video.content_hash == content), None)


def _is_upload(workspace: Workspace, file: Path) -> bool:
    in_use = any(workspace.footage(video).video == file for video in workspace.videos)
    return any(is_own_folder(workspace, folder) for folder in file.parents) and not in_use


@lru_cache(8)
def _read(
    reading: Reading,
    footage: Footage | None,
    size: tuple[int, int] | None,
    fps: float | None,
    stamp: str,
) -> Imported:
    if reading.corrections:
        *earlier, last = reading.corrections
        read = _read(replace(reading, corrections=tuple(earlier)), footage, size, fps, stamp)
        return replace(read, boxes=last.apply(read.boxes))
    role, part, labels = reading.role, reading.part, reading.labels
    return read_annotations(
        reading.path, footage, role=role, part=part, labels=labels, size=size, fps=fps
    )
