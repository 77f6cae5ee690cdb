"""Reading any annotation file: recognise it, check it, and fit it to its footage."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from uwdash import limits
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.formats.core.checks import checked_boxes
from uwdash.formats.core.containers import files_in
from uwdash.formats.core.files import File, named, shared_folders
from uwdash.formats.core.format import Format, Request, Role, check_footage, formats
from uwdash.formats.core.garbage import collection_paused
from uwdash.formats.core.labels import LABEL_FILES, read_labels
from uwdash.formats.core.moves import rescaled, retimed
from uwdash.formats.core.rows import Rows

_NEVER_EMPTY = r".*\.(xml|json|zip|parquet|xls.?|ods)"
_USUAL_NAME = {"truth": "gt.txt", "detections": "det.txt"}
_SAME_RATE = 1.0002
"""Files round 29.97002997 to 29.97."""


@dataclass(frozen=True)
class Imported:
    boxes: Boxes
    format: str
    """A key of `formats()`."""
    read: int
    """The rows that were kept and those that were ignored."""
    converted: int = 0
    ignored: int = 0
    notes: tuple[str, ...] = ()
    blank: bool = False
    """The file holds nothing at all: right when nothing was found, but also a failed copy."""


def read_boxes(path: str | Path, footage: Footage | None = None, **options: Any) -> Boxes:
    """The boxes of a file in any format. The options are those of `read_annotations`."""
    return read_annotations(path, footage, **options).boxes


@collection_paused()
def read_annotations(
    path: str | Path,
    footage: Footage | None = None,
    *,
    role: Role | None = None,
    part: str | None = None,
    labels: str | Path | Sequence[str] | None = None,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    first_frame: int | None = None,
) -> Imported:
    """Read a file, a folder or a zip archive, and say what was done to it.

    `part` picks one video or sheet of several. `labels` are the class names, or a file of them.
    `size` and `fps` are the video's, for when there is no `footage`. `first_frame` is the number
    that the file gives to the video's first frame, where that is not the format's usual one.
    """
    path = Path(path)
    check_footage(footage)
    if footage:
        size = size or footage.size
        # For a folder of images, a file's rate is only the speed at which they were shown.
        fps = fps or (None if footage.video and footage.video.is_dir() else footage.fps)
    _check_options(role, size, fps, first_frame)
    try:
        if isinstance(labels, str | Path):
            labels = read_labels(File.on_disk(Path(labels)))
        count = footage.frame_count if footage else None
        request = Request(role, part, labels, size, fps, count, first_frame)
        with ExitStack() as archives, np.errstate(over="ignore", invalid="ignore"):
            return _import(str(path), files_in(path, archives), request)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename or path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def _check_options(
    role: str | None, size: tuple[int, int] | None, fps: float | None, first_frame: int | None
) -> None:
    if role is not None and role not in get_args(Role):
        raise InputError(f"The role is {role!r}. Choose from: {', '.join(get_args(Role))}.")
    if size is not None and not (len(size) == 2 and all(0 < side < np.inf for side in size)):
        raise InputError(f"The image size is {size}. Give a width and a height above 0.")
    if fps is not None and not 0 < fps < np.inf:
        raise InputError(f"The frame rate is {fps}. It must be above 0.")
    if first_frame is not None and abs(first_frame) > limits.LAST_FRAME:
        raise InputError(f"The first frame is {first_frame}, past the limit for frame numbers.")


def _import(source: str, content: list[File] | File, request: Request) -> Imported:
    if isinstance(content, list):
        format, files = _find_annotations(source, content, request)
    elif _is_blank(content):
        if named(_NEVER_EMPTY, source):
            raise InputError(f"{source} is empty.")
        return Imported(Boxes.empty(), "mot", 0, notes=("The file is empty.",), blank=True)
    else:
        format, files = _format_of(content) or _refuse(source, content), [content]
    if format.read_folder:
        rows = format.read_folder(files, request)
    else:
        assert format.read
        rows = format.read(files[0], request)
    boxes = _fitted(source, checked_boxes(source, rows, request), rows, request)
    if request.role == "detections" and boxes.stated.is_sampled and boxes.stated.step > 1:
        rows.notes.append(
            f"The detector saw one frame in {boxes.stated.step}, so strides are raised to a "
            "multiple of that."
        )
    counts = [f"Converted, {why}: {count:,}." for why, count in (+rows.converted).items()]
    counts += [f"Ignored, {why}: {count:,}." for why, count in (+rows.ignored).items()]
    ignored = rows.ignored.total()
    converted = min(rows.converted.total(), len(boxes))
    notes = (*counts, *rows.notes)
    return Imported(boxes, format.name, len(boxes) + ignored, converted, ignored, notes)


def _is_blank(file: File) -> bool:
    return file.size == len(file.start) and not file.head.strip(" \t\r\n,;")


def _format_of(file: File) -> Format | None:
    return next((format for format in formats().values() if format.recognises(file)), None)


def _refuse(source: str, file: File | None = None) -> Format:
    known = ", ".join(f.title for f in formats().values() if f.read or f.read_folder)
    if file and file.sheet.above:
        line, cells = file.sheet.above[0]
        source = f"{source}, line {line}: {' '.join(cells)[:60]!r} is not a row of boxes. The file"
    raise InputError(f"{source} holds no annotations in a known format: {known}.")


def _find_annotations(
    source: str, files: list[File], request: Request
) -> tuple[Format, list[File]]:
    """Pick the annotations out of a container, which may hold notes and settings too."""
    parts: dict[str, tuple[Format, list[File]]] = {}
    per_frame: dict[str, tuple[Format, list[File]]] = {}
    problems: list[InputError] = []
    files = [file for file in files if not named(LABEL_FILES, file.path.name)]
    root = shared_folders(files)
    for file in files:
        if file.path.suffix.lower() in per_frame:
            continue
        try:
            format = _format_of(file)
        except InputError as problem:
            problems.append(problem)
            continue
        if format and format.read_folder and file.path.suffix.lower() == format.suffix:
            alike = [other for other in files if other.path.suffix.lower() == format.suffix]
            parts[format.name] = per_frame[format.suffix] = format, alike
        elif format or (_is_blank(file) and file.path.name.lower() in _USUAL_NAME.values()):
            parts["/".join(file.path.parts[root:])] = format or formats()["mot"], [file]
    if problems and not parts:
        raise problems[0]
    if not parts:
        _refuse(source)
    if request.part is None and request.role in _USUAL_NAME:
        parts = {name: parts[name] for name in _names_for(source, list(parts), request.role)}
    return request.choose(source, parts)


def _names_for(source: str, names: list[str], role: str) -> list[str]:
    """In the MOTChallenge layout, a file's name says whether it is truth or detections."""
    base = {name: name.rpartition("/")[2].lower() for name in names}
    fitting = [name for name in names if base[name] == _USUAL_NAME[role]]
    # CVAT calls any boxes gt.txt, but det.txt is never truth.
    fitting = fitting or [name for name in names if base[name] != _USUAL_NAME["detections"]]
    if not fitting:
        raise InputError(f"{source} holds {names[0]}, but no {role}.")
    return fitting


def _fitted(source: str, boxes: Boxes, rows: Rows, request: Request) -> Boxes:
    """Convert to the video's pixels and frames, where the file says what its own are."""
    size, own_size, own_fps = request.size, boxes.stated.size, boxes.stated.fps
    if rows.normalised and len(boxes):
        if not size:
            raise InputError(
                f"{source} gives its boxes as fractions of the image. Give the video, or its size."
            )
        rows.converted[f"from fractions of the image to {size[0]}x{size[1]} pixels"] = len(boxes)
        boxes = rescaled(boxes, *size)
        boxes = replace(boxes, stated=replace(boxes.stated, size=(size[0], size[1])))
    elif size and own_size and tuple(size) not in (own_size, own_size[::-1]):
        change = f"from the file's {own_size[0]}x{own_size[1]} to the video's {size[0]}x{size[1]}"
        rows.converted[change] = len(boxes)
        boxes = rescaled(boxes, size[0] / own_size[0], size[1] / own_size[1])
    elif size and own_size and tuple(size) != own_size:
        rows.notes.append("The file's image is turned by 90 degrees against the video.")
    elif own_size and not size:
        boxes = replace(boxes, stated=replace(boxes.stated, size_unchecked=True))
    if own_fps and request.fps and request.fps / own_fps > _SAME_RATE:
        rows.converted[f"from {own_fps:g} frames a second to {request.fps:g}"] = len(boxes)
        return retimed(boxes, request.fps / own_fps, request.frame_count)
    if own_fps and not request.fps and not request.frame_count:
        rows.notes.append(
            f"The file counts {own_fps:g} frames a second. If the video has more, give the video "
            "or its rate."
        )
        return replace(boxes, stated=replace(boxes.stated, fps_unchecked=True))
    return boxes
