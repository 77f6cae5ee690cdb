"""A source read whole: its footage, truth and detections."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import DEFAULT_FPS, Footage
from uwdash.formats import Imported, Role, read_annotations
from uwdash.formats.sequence import Source, read_source


@dataclass(frozen=True)
class Sequence:
    """A source that has been read and checked, and is in no workspace yet."""

    name: str
    footage: Footage
    truth: Imported | None = None
    detections: dict[str, Imported] = field(default_factory=dict)
    simulated: bool = False
    simulated_detections: bool = False
    own_truth: bool = False
    """The truth lay in the source's folder, and was not asked for by name."""


def read_sequence(
    source: Path | Source,
    truth: Path | None = None,
    detections: Path | None = None,
    part: str | None = None,
    allow_empty: bool = False,
    least_length: int = 0,
) -> Sequence:
    """Read a video, a folder of images or a MOTChallenge folder. Given files replace its own.

    A sequence that states no length ends at its last box, or at `least_length` if that is later.
    """
    found = source if isinstance(source, Source) else read_source(source)
    footage = stated_footage(found)
    truth_file, detections_file = truth or found.truth, detections or found.detections

    def read(file: Path, role: Role) -> Imported:
        imported = read_annotations(file, footage, role=role, part=part)
        # Empty water is valid, but a file that was named and is blank is more often a failed copy.
        if imported.blank and file in (truth, detections) and not allow_empty:
            raise InputError(f"{file} is empty. If the video shows no animal, add --allow-empty.")
        return imported

    read_truth = read(truth_file, "truth") if truth_file else None
    sets = {detections_file.stem: read(detections_file, "detections")} if detections_file else {}
    tables = [each.boxes for each in (read_truth, *sets.values()) if each]
    footage = footage or footage_of_boxes(found, tables, least_length)
    simulated_detections = found.simulated and detections is None
    return Sequence(
        found.name, footage, read_truth, sets, found.simulated, simulated_detections, truth is None
    )


def stated_footage(source: Source) -> Footage | None:
    if source.video:
        from uwdash.video import probe

        footage = probe(source.video)
        # Images have no rate of their own.
        return replace(footage, fps=source.fps) if source.fps and source.video.is_dir() else footage
    if source.frame_count:
        return Footage(source.frame_count, source.size, source.fps or DEFAULT_FPS)
    return None


def footage_of_boxes(source: Source, tables: list[Boxes], least_length: int = 0) -> Footage:
    stated = [table.stated for table in tables]
    ends = [table.last_frame for table in tables] + [s.frames.last for s in stated if s.frames]
    ends.append(least_length)
    if not any(ends):
        raise InputError(f"{source.name} has no video, no boxes and no stated length.")
    size = source.size or next((s.size for s in stated if s.size), None)
    fps = source.fps or next((s.fps for s in stated if s.fps), DEFAULT_FPS)
    return Footage(max(ends), size, fps)


def check_fit(boxes: Boxes, name: str, frame_count: int, what: str) -> None:
    if boxes.last_frame > frame_count:
        raise InputError(
            f"The last box of the {what} is on frame {boxes.last_frame:,}, but {name} ends at "
            f"frame {frame_count:,}. Do they belong together?"
        )
