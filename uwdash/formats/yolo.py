"""YOLO labels: one file a frame, of `class cx cy width height [confidence] [id]` in fractions."""

from collections.abc import Sequence

import numpy as np

from uwdash.boxes import Stated
from uwdash.errors import InputError
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Request
from uwdash.formats.core.labels import LABEL_FILES, name_classes, read_labels
from uwdash.formats.core.numbered import first_number, numbered_files
from uwdash.formats.core.numerals import is_number
from uwdash.formats.core.rows import RowList, Rows, enclosing
from uwdash.frames import FrameRanges

_LARGEST_FRACTION = 1.5
_FILES_TO_SHOW_A_STEP = 8


def recognises(file: File) -> bool:
    cells = file.head.split("\n", 1)[0].split()
    if len(cells) < 5 or not cells[0].isdigit() or not all(map(is_number, cells)):
        return False
    box = [abs(float(cell.replace(",", "."))) for cell in cells[1:5]]
    return max(box) <= _LARGEST_FRACTION and any(value % 1 for value in box)


def read_folder(files: Sequence[File], request: Request) -> Rows:
    numbered, notes = numbered_files(files, request), list[str]()
    lines = [
        (file.name, line, frame, text)
        for frame, file in numbered.items()
        for line, text in enumerate(file.text().replace(",", ".").splitlines(), 1)
        if text.strip() and not text.startswith("#")
    ]
    sixth_is_id = _sixth_is_id([(frame, text) for *_, frame, text in lines])
    classes = []
    with RowList(lambda at: f"{at[0]}, line {at[1]}") as found:
        for found.at in lines:
            name, line, frame, text = found.at
            cells = text.split()
            if not (5 <= len(cells) <= 7 or (len(cells) > 7 and len(cells) % 2)):
                raise InputError(
                    f"{name}, line {line}: the row has {len(cells)} values. A YOLO label has a "
                    "class and four numbers, then perhaps a confidence and an id."
                )
            if len(cells) > 7 and max(map(float, cells[1:])) > _LARGEST_FRACTION:
                raise InputError(
                    f"{name}, line {line}: the row is no polygon in fractions of the image. Key "
                    "points, and outlines with an id, cannot be read: export boxes."
                )
            _add(found, frame, cells, sixth_is_id)
            classes.append(float(cells[0]))
    first_frame = first_number(list(numbered), request, notes)
    stated = Stated(_sampled_frames(list(numbered)))
    rows = found.rows(first_frame=first_frame, stated=stated, normalised=True, notes=notes)
    rows.refuse(
        np.abs(rows.xyxy).max(axis=1) > 2 * _LARGEST_FRACTION,
        lambda _: "the box is not in fractions of the image, as a YOLO label must be.",
    )
    labels = request.labels or _labels(next(iter(numbered.values())))
    name_classes(rows, np.array(classes), labels, first=0)
    return rows


def _add(rows: RowList, frame: int, cells: list[str], sixth_is_id: bool) -> None:
    if len(cells) > 7:
        outline = [float(cell) for cell in cells[1:]]
        rows.add(frame, enclosing(outline[::2], outline[1::2]))
        rows.converted["from a polygon to its enclosing box"] += 1
        return
    x, y, width, height = map(float, cells[1:5])
    sixth, seventh = [*cells[5:], None, None][:2]
    score, id = (None, sixth) if sixth_is_id else (sixth, seventh)
    rows.add(frame, (x - width / 2, y - height / 2, x + width / 2, y + height / 2), id, score)


def _sixth_is_id(lines: list[tuple[int, str]]) -> bool:
    """A tracker writes ids where a detector writes confidences. Only ids are whole numbers."""
    sixths = []
    for frame, text in lines:
        cells = text.split()
        if len(cells) == 7 or (len(cells) == 6 and not cells[5].removesuffix(".0").isdigit()):
            return False
        sixths += [(frame, cells[5])] if len(cells) == 6 else []
    all_certain = all(float(value) == 1 for _, value in sixths if value.isascii())
    return not (all_certain and len(set(sixths)) < len(sixths))


def _sampled_frames(numbers: list[int]) -> FrameRanges | None:
    """A frame with no file is empty water, unless the files show that only every nth was seen."""
    step = int(np.gcd.reduce(np.diff(numbers))) if len(numbers) >= _FILES_TO_SHOW_A_STEP else 1
    return FrameRanges.span(numbers[0], numbers[-1], step) if step > 1 else None


def _labels(file: File) -> list[str] | None:
    """The class names lie beside the labels, or at the top of their data set."""
    folders = [file.path.parent]
    for depth, folder in enumerate(file.path.parents[:2]):
        if folder.name.lower() in ("labels", "obj_train_data"):
            folders = list(file.path.parents[: depth + 2])
    for folder in folders:
        for found in file.near(folder, LABEL_FILES):
            if labels := read_labels(found):
                return labels
    return None


FORMATS = (Format("yolo", "YOLO label folder", ".txt", recognises, read_folder=read_folder),)
