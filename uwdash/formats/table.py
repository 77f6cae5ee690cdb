"""A CSV file or an Excel sheet whose header names its columns."""

import re

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.formats.core.arrow import csv_rows, from_codes, table_of
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Output, Request
from uwdash.formats.core.header import has_other_unit, plain, positions
from uwdash.formats.core.labels import labels_beside, name_classes
from uwdash.formats.core.numerals import is_number
from uwdash.formats.core.rows import Rows, are_fractions, corners_of
from uwdash.formats.core.sheet import Columns, Sheet
from uwdash.formats.spreadsheet import BYTE_ORDER_MARK, as_text, from_text

_CORNERS = ("left", "top", "right", "bottom")
_SIDES = ("left", "top", "width", "height")
_CENTRE = ("centre x", "centre y", "width", "height")
_TEXTS = ("id", "species", "video", "ignored")


def _header(sheet: Sheet) -> tuple[int, list[str]] | None:
    header = max(reversed(sheet.above), key=lambda row: len(positions(row[1])), default=None)
    known = positions(header[1]).keys() if header else set()
    return header if len(known) >= 3 and known & {"frame", "left", "centre x"} else None


def read(file: File, request: Request) -> Rows:
    line, header = _header(file.sheet) or (1, [])
    at = positions(header, file.sheet.sample)
    layout = _layout(f"{file.name}, line {line}", header, at)
    numbers = {key: at[key] for key in ("frame", *layout, "confidence") if key in at}
    texts: dict[str, int] = {key: at[key] for key in _TEXTS if key in at}
    _check_width(file.sheet, header)
    whole = file.sheet.columns(_first_row(file.sheet, line), numbers, texts, len(header))
    listed = _one_video(whole, request)
    columns = _with_boxes(listed, layout)
    xyxy = _corners(layout, *(columns.numbers[key] for key in layout))
    rows = Rows(columns.place, columns.numbers["frame"], xyxy, normalised=are_fractions(xyxy))
    rows.ignored["with no box"] = len(listed.lines) - len(xyxy)
    rows.confidence = _confidences(columns)
    if (listed.numbers["frame"] == 0).any() and request.first_frame is None:
        rows.first_frame = 0
        rows.notes.append("The table has a frame 0, which was taken as the video's first frame.")
    coded = {
        key: (codes, [from_text(text.strip()) for text in cells])
        for key, (codes, cells) in columns.texts.items()
    }
    rows.id, rows.species = coded.get("id"), coded.get("species")
    if rows.species and plain(header[at["species"]]) != "species":
        codes, names = rows.species
        if all(re.fullmatch(r"-?[0-9]{1,6}(\.0)?|", name) for name in names):
            classes = np.array([float(name or -1) for name in names])[codes]
            first = 0 if (classes == 0).any() else 1
            name_classes(rows, classes, labels_beside(file, request), first)
    return rows


def _with_boxes(columns: Columns, layout: tuple[str, ...]) -> Columns:
    """Trackers list an empty frame as a row with no coordinates. With none at all, it is damage."""
    is_empty = np.logical_and.reduce([np.isnan(columns.numbers[key]) for key in layout])
    return columns.kept(~is_empty) if 0 < is_empty.sum() < len(is_empty) else columns


def _confidences(columns: Columns) -> NDArray[np.float64] | None:
    scores = columns.numbers.get("confidence")
    if "ignored" not in columns.texts:
        return scores
    codes, flags = columns.texts["ignored"]
    is_set = np.array([flag.strip().lower() in ("1", "1.0", "true", "yes") for flag in flags], bool)
    return np.where(is_set[codes], 0, np.nan if scores is None else scores)


def _first_row(sheet: Sheet, header_line: int) -> int:
    """The line after the header, or after a row of units under it."""
    below = [(line, cells) for line, cells in sheet.above if line > header_line]
    has_units = sheet.sample and below and not any(map(is_number, below[0][1]))
    return below[0][0] + 1 if has_units else header_line + 1


def _layout(place: str, header: list[str], at: dict[str, int]) -> tuple[str, ...]:
    layouts = [keys for keys in (_CORNERS, _SIDES, _CENTRE) if all(key in at for key in keys)]
    if layouts and "frame" in at:
        for name in filter(has_other_unit, (header[at[key]] for key in layouts[0])):
            raise InputError(f"{place}: {name[:60]!r} must be in pixels or fractions of the image.")
        return layouts[0]
    wanted = "a column named frame" if layouts else "columns x1, y1, x2, y2 or x, y, width, height"
    raise InputError(f"{place}: the header needs {wanted}. It has: {', '.join(header)[:200]}.")


def _check_width(sheet: Sheet, header: list[str]) -> None:
    """Unquoted decimal commas, or R's row names, would put every value under the wrong name."""
    # MOT files often get a header for their first columns only, and end in -1s.
    extra = sheet.sample[0][len(header) :] if sheet.sample else []
    if any(cell != "-1" for cell in extra):
        raise InputError(
            f"{sheet.name}, line {sheet.first_line}: the row has {len(sheet.sample[0])} cells, but "
            f"the header names {len(header)} columns."
        )


def _corners(layout: tuple[str, ...], *values: NDArray[np.float64]) -> NDArray[np.float64]:
    x, y, width, height = values
    if layout == _CENTRE:
        x, y = x - width / 2, y - height / 2
    return np.column_stack(values if layout == _CORNERS else corners_of(x, y, width, height))


def _one_video(columns: Columns, request: Request) -> Columns:
    codes, videos = columns.texts.get("video", (np.empty(0, np.int32), []))
    if len(videos) < 2:
        return columns
    nameless = np.array([not name.strip() for name in videos])[codes]
    if nameless.any():
        place = columns.place(int(nameless.argmax()))
        raise InputError(f"{place}: the row names no video, as others do. Fill the column in.")
    parts = {name: code for code, name in enumerate(videos)}
    return columns.kept(codes == request.choose(columns.source, parts))


def write(boxes: Boxes, output: Output) -> bytes:
    ids = boxes.id
    if boxes.id_names:
        numbers, codes = np.unique(boxes.id, return_inverse=True)
        names = [as_text(boxes.id_name(id)) if id != -1 else "" for id in numbers.tolist()]
        ids = from_codes(codes, names)
    columns = {
        "frame": boxes.frame,
        "id": ids,
        **dict(zip(("x1", "y1", "x2", "y2"), boxes.xyxy.T, strict=True)),
        "confidence": boxes.confidence,
        "species": from_codes(boxes.species, [as_text(name) for name in boxes.species_names]),
    }
    return BYTE_ORDER_MARK + f"{','.join(columns)}\n".encode() + csv_rows(table_of(columns))


FORMATS = (
    Format(
        "csv",
        "CSV or Excel with named columns",
        ".csv",
        lambda file: _header(file.sheet) is not None,
        read,
        write=write,
        rank=1,
    ),
)
