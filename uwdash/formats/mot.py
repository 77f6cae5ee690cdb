"""MOTChallenge text: frame, id, left, top, width, height, confidence, class, visibility."""

import re
from pathlib import Path

import numpy as np

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.formats.core.arrow import csv_rows, table_of
from uwdash.formats.core.containers import zipped
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Output, Request
from uwdash.formats.core.labels import labels_beside, name_classes, read_labels
from uwdash.formats.core.numerals import is_number
from uwdash.formats.core.rows import Rows, are_fractions, corners_of
from uwdash.formats.core.sheet import Sheet
from uwdash.species import UNLABELLED, species_key

_BOX = ("left", "top", "width", "height")
_POSITIONS = {"frame": 0, "left": 2, "top": 3, "width": 4, "height": 5, "confidence": 6, "class": 7}
_MOST_COLUMNS = 10
_WIDTHS_WITH_CLASS = (8, 9)
"""In a file of 10 columns, columns 8 to 10 are a position in the world."""


def _width(sheet: Sheet) -> int:
    return max(map(len, sheet.sample), default=6)


def read(file: File, request: Request) -> Rows:
    sheet, width = file.sheet, _width(file.sheet)
    _check_layout(sheet)
    used = width if width in _WIDTHS_WITH_CLASS else min(width, 7)
    numbers = {name: position for name, position in _POSITIONS.items() if position < used}
    # pandas numbers the columns of a table that has no names.
    has_header = sheet.sample[:1] == [[str(position) for position in range(width)]]
    columns = sheet.columns(sheet.first_line + has_header, numbers, {"id": 1}, _MOST_COLUMNS)
    values = columns.numbers
    xyxy = np.column_stack(corners_of(*(values[name] for name in _BOX)))
    rows = Rows(columns.place, values["frame"], xyxy, columns.texts["id"], values.get("confidence"))
    rows.normalised = are_fractions(xyxy)
    if "class" in values:
        name_classes(rows, values["class"], labels_beside(file, request), first=1)
    if sheet.above:
        rows.notes.append(f"The text above line {sheet.first_line} was skipped.")
    return rows


def _check_layout(sheet: Sheet) -> None:
    """Other tables of numbers must not pass for boxes, nor a damaged first row for a title."""
    for line, cells in sheet.above:
        if is_number(cells[0]) and len(cells) > 1 and is_number(cells[1]):
            raise InputError(f"{sheet.name}, line {line}: the row holds no whole box.")
        is_header = len(cells) == _width(sheet) and not cells[0].startswith("#")
        if is_header and not all(re.fullmatch(r"\D*[0-9]+|\w", cell) for cell in cells):
            raise InputError(
                f"{sheet.name}, line {line}: the header needs columns frame, x1, y1, x2, y2 or "
                f"frame, x, y, width, height. It has: {', '.join(cells)[:200]}."
            )
    place = f"{sheet.name}, line {sheet.first_line}"
    if not 6 <= _width(sheet) <= _MOST_COLUMNS:
        raise InputError(
            f"{place}: the row has {_width(sheet)} columns. MOT text has 6 to 10 (frame, id, left, "
            "top, width, height, ...), and any other table needs a header that names its columns."
        )
    if sheet.sample and re.fullmatch(r"[0-9]*[.,]0*[1-9][0-9]*", sheet.sample[0][1]):
        raise InputError(f"{place}: column 2 is {sheet.sample[0][1]}, where MOT text has an id.")


def write(boxes: Boxes, output: Output) -> bytes:
    boxes = boxes.renamed()
    names = [_one_line(name) for name in boxes.species_names]
    used = [names[code] for code in np.flatnonzero(np.bincount(boxes.species))]
    if output.path is None or all(species_key(name) == UNLABELLED for name in used):
        return _text(boxes, None)
    labels = _extend_labels(_labels_path(output.path), used)
    lines = {species_key(name): line for line, name in reversed(list(enumerate(labels, 1)))}
    return _text(boxes, [lines.get(species_key(name), -1) for name in names])


def write_zip(boxes: Boxes, output: Output) -> bytes:
    """The archive that CVAT calls MOT 1.1."""
    boxes = boxes.renamed()
    text = _text(boxes, list(range(1, len(boxes.species_names) + 1)))
    labels = "".join(f"{_one_line(name)}\n" for name in boxes.species_names)
    return zipped({"gt/gt.txt": text, "gt/labels.txt": labels.encode()})


def _text(boxes: Boxes, classes: list[int] | None) -> bytes:
    # Rounding removes what the subtraction adds, as in 59.980000000000004.
    box = np.round(np.hstack([boxes.xyxy[:, :2], boxes.xyxy[:, 2:] - boxes.xyxy[:, :2]]), 8)
    columns = {"frame": boxes.frame, "id": boxes.id, **dict(zip(_BOX, box.T, strict=True))}
    columns["confidence"] = boxes.confidence
    if classes is None:
        columns |= dict.fromkeys("xyz", np.full(len(boxes), -1))
    else:
        columns |= {"class": np.array(classes)[boxes.species], "seen": np.ones(len(boxes), int)}
    return csv_rows(table_of(columns))


def _one_line(name: str) -> str:
    return " ".join(name.splitlines())


def _labels_path(path: Path) -> Path:
    """labels.txt, unless using it would put wrong names on the classes of the folder's files."""
    if path.name.lower().endswith("labels.txt") and path.stem.lower().split(".")[-1] == "labels":
        raise InputError(f"{path}: this name is kept for the list of species. Choose another.")
    own, shared = path.with_name(f"{path.stem}.labels.txt"), path.with_name("labels.txt")
    if own.exists():
        return own
    if shared.exists():
        return shared if "\ufffd" not in shared.read_bytes().decode(errors="replace") else own
    others = (other for other in path.parent.glob("*.[tc][xs][tv]") if other != path)
    return own if any(other.is_file() and _has_classes(other) for other in others) else shared


def _has_classes(path: Path) -> bool:
    sheet = Sheet(str(path), File.on_disk(path).head)
    return _width(sheet) in _WIDTHS_WITH_CLASS and all(map(is_number, sheet.sample[0][2:]))


def _extend_labels(path: Path, names: list[str]) -> list[str]:
    """Append the names that are new. No line ever moves, even with several writers at once."""
    with path.open("a+b", buffering=0) as stream:
        file = File.on_disk(path)
        known = {species_key(name) for name in read_labels(file) if name}
        new = "".join(f"{name}\n" for name in names if species_key(name) not in known)
        is_open_ended = new and file.read()[-1:] not in (b"", b"\n")
        stream.write(("\n" + new if is_open_ended else new).encode())
    return read_labels(File.on_disk(path))


FORMATS = (
    # Any table of numbers looks like MOT text, so every other format is asked first.
    Format("mot", "MOT text", ".txt", lambda f: bool(f.sheet.sample), read, write=write, rank=9),
    Format("mot-zip", "MOT text with labels.txt, zipped", ".zip", write=write_zip, rank=9),
)
