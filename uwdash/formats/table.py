"""A CSV file or an Excel sheet whose header names its columns."""

import re

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.formats.core.arrow import csv_rows, from_codes, table_of
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Output, Request
from uwdash.formats.core.labels import labels_beside, name_classes
from uwdash.formats.core.numerals import is_number
from uwdash.formats.core.rows import Rows, corners_of
from uwdash.formats.core.sheet import Columns, Sheet
from uwdash.formats.spreadsheet import BYTE_ORDER_MARK, as_text, from_text

# The names that each column goes by, the most telling first.
_NAMES = {
    "frame": "frame framenumber frameno framenum framenr frameid frameindex frameidx",
    "id": "trackid trackerid track tracknumber animalid fishid individualid individual objectid "
    "objid instanceid targetid identity id uuid",
    "species": "species speciesname scientificname taxon concept classname label labelname "
    "category class cls classid categoryid name",
    "confidence": "confidence conf score confidencescore probability prob notignored",
    "video": "video videoname videofile videopath videoid sequence clip",
    "left": "x1 xmin xtl tlx left bbleft bboxleft bboxx bbx boxx topleftx x",
    "top": "y1 ymin ytl tly top bbtop bboxtop bboxy bby boxy toplefty y",
    "right": "x2 xmax xbr brx right bottomrightx xx",
    "bottom": "y2 ymax ybr bry bottom bottomrighty xy yy",
    "width": "bbwidth bboxwidth bboxw bbw boxw boxwidth w width",
    "height": "bbheight bboxheight bboxh bbh boxh boxheight h height",
    "centre x": "cx xc xcenter xcentre centerx centrex",
    "centre y": "cy yc ycenter ycentre centery centrey",
}
_CORNERS = ("left", "top", "right", "bottom")
_SIDES = ("left", "top", "width", "height")
_CENTRE = ("centre x", "centre y", "width", "height")
_LARGEST_FRACTION = 1.25
"""Boxes given as fractions of the image may reach a little past its edge."""


def _plain(cell: str) -> str:
    """A column's name without its case, punctuation and unit."""
    return re.sub(r"\(.*|\[.*|[\W_]px$|[\W_]", "", cell.lower())


def _positions(cells: list[str]) -> dict[str, int]:
    plain = [_plain(cell) for cell in cells]
    found = {
        key: [plain.index(name) for name in names.split() if name in plain]
        for key, names in _NAMES.items()
    }
    return {key: positions[0] for key, positions in found.items() if positions}


def _header(sheet: Sheet) -> tuple[int, list[str]] | None:
    header = max(reversed(sheet.above), key=lambda row: len(_positions(row[1])), default=None)
    known = _positions(header[1]).keys() if header else set()
    return header if len(known) >= 3 and known & {"frame", "left", "centre x"} else None


def read(file: File, request: Request) -> Rows:
    line, header = _header(file.sheet) or (1, [])
    at = _positions(header)
    layout = _layout(f"{file.name}, line {line}", header, at)
    numbers = {key: at[key] for key in ("frame", *layout, "confidence") if key in at}
    texts: dict[str, int] = {key: at[key] for key in ("id", "species", "video") if key in at}
    _check_width(file.sheet, header)
    columns = _one_video(file.sheet.columns(_first_row(file.sheet, line), numbers, texts), request)
    xyxy = _corners(layout, *(columns.numbers[key] for key in layout))
    rows = Rows(columns.place, columns.numbers["frame"], xyxy)
    rows.confidence = columns.numbers.get("confidence")
    rows.normalised = bool((np.abs(xyxy) <= _LARGEST_FRACTION).all() and (xyxy % 1).any())
    if (rows.frame == 0).any() and request.first_frame is None:
        rows.first_frame = 0
        rows.notes.append("The table has a frame 0, which was taken as the video's first frame.")
    coded = {
        key: (codes, [from_text(text.strip()) for text in cells])
        for key, (codes, cells) in columns.texts.items()
    }
    rows.id, rows.species = coded.get("id"), coded.get("species")
    if rows.species and _plain(header[at["species"]]) != "species":
        codes, names = rows.species
        if all(re.fullmatch(r"-?[0-9]{1,6}(\.0)?|", name) for name in names):
            classes = np.array([float(name or -1) for name in names])[codes]
            first = 0 if (classes == 0).any() else 1
            name_classes(rows, classes, labels_beside(file, request), first)
    return rows


def _first_row(sheet: Sheet, header_line: int) -> int:
    """The line after the header, or after a row of units under it."""
    below = [(line, cells) for line, cells in sheet.above if line > header_line]
    has_units = sheet.sample and below and not any(map(is_number, below[0][1]))
    return below[0][0] + 1 if has_units else header_line + 1


def _layout(place: str, header: list[str], at: dict[str, int]) -> tuple[str, ...]:
    layouts = [keys for keys in (_CORNERS, _SIDES, _CENTRE) if all(key in at for key in keys)]
    if layouts and "frame" in at:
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
    codes, videos = columns.texts.get("video", (np.empty(0), []))
    if len(videos) < 2:
        return columns
    kept = codes == request.choose(columns.source, {name: n for n, name in enumerate(videos)})
    return Columns(
        columns.source,
        columns.lines[kept],
        {key: values[kept] for key, values in columns.numbers.items()},
        {key: (codes[kept], texts) for key, (codes, texts) in columns.texts.items()},
    )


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
