"""VIAME CSV: nine fixed fields, then pairs of species and score, then attributes in brackets."""

import csv
import io
import re
from dataclasses import replace

import numpy as np

from uwdash.boxes import NO_ID, Boxes, Stated
from uwdash.errors import InputError
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Output, Request
from uwdash.formats.core.numerals import is_number
from uwdash.formats.core.rows import RowList, Rows
from uwdash.formats.core.sheet import Sheet
from uwdash.formats.spreadsheet import as_text, from_text
from uwdash.species import UNLABELLED

_FIXED = 9
_OWN_SPECIES = "(atr) box_species "
"""A track has one species in this format. Our attribute keeps a box's name where it differs."""
_MARK = re.compile(r"\((kp|atr|trk-atr|poly|hole|note|[+-]?poly)\)")
_NO_NAME = re.compile(r"[\W\d]+|nan", re.I)
"""What the tenth column of MOT text may hold besides a number."""
_HEADER = (
    "# 1: Detection or Track-id,2: Video or Image Identifier,3: Unique Frame Identifier,"
    "4-7: Img-bbox(TL_x,TL_y,BR_x,BR_y),8: Detection or Length Confidence,"
    "9: Target Length (0 or -1 if invalid),10-11+: Repeated Species,Confidence Pairs or Attributes"
)


def recognises(file: File) -> bool:
    sheet = file.sheet
    if any(re.match(r"#\s*(1: Detection|metadata)", cells[0], re.I) for _, cells in sheet.above):
        return True
    cells = sheet.sample[0] if sheet.sample else []
    if len(cells) < _FIXED or not all(map(is_number, [cells[0], *cells[2:7]])):
        return False
    if len(cells) > _FIXED:
        return not (is_number(cells[_FIXED]) or _NO_NAME.fullmatch(cells[_FIXED]))
    # Nine columns could be MOT text too, where column 2 is an id and not an image or a time.
    return not is_number(cells[1]) and bool(re.search(r"^$|[.:]", cells[1]))


def read(file: File, request: Request) -> Rows:
    sheet = file.sheet
    own_species = []
    with RowList(lambda line: f"{file.name}, line {line}") as found:
        for found.at, cells in sheet.rows(sheet.first_line if sheet.sample else 1):
            if cells[0].startswith("#"):
                continue
            if len(cells) < _FIXED:
                raise InputError(
                    f"{file.name}, line {found.at}: the row has {len(cells)} columns, and VIAME "
                    f"CSV has at least {_FIXED}. The file may be cut short."
                )
            numbers = cells[2:8]
            if sheet.separator != ",":
                numbers = [cell.replace(",", ".") for cell in numbers]
            species, is_own = _species(cells[_FIXED:])
            found.add(numbers[0], numbers[1:5], cells[0], numbers[5] or None, species)
            own_species.append(is_own)
    rows = found.rows(first_frame=0, stated=Stated(fps=_rate(sheet)))
    if rows.stated.fps is None:
        rows.notes.append("The file states no frame rate, so every frame of the video is counted.")
    if request.role == "detections":
        return rows
    return _named_by_last_row(rows, np.array(own_species, bool))


def _species(cells: list[str]) -> tuple[str, bool]:
    """The row's best name, and whether it is the box's own and not its track's."""
    best, best_score = "", -np.inf
    for at in range(0, len(cells), 2):
        name = cells[at].strip()
        if not name or (name[0] == "(" and _MARK.match(name)):
            own = [cell for cell in cells[at:] if cell.startswith(_OWN_SPECIES)]
            if own:
                return own[0].removeprefix(_OWN_SPECIES), True
            break
        if at + 1 == len(cells) and not best:
            raise KeyError(f"score of {name}")
        if at + 1 == len(cells) or not cells[at + 1]:
            return from_text(best or name), False
        if (score := float(cells[at + 1].replace(",", "."))) > best_score:
            best, best_score = name, score
    return from_text(best), False


def _named_by_last_row(rows: Rows, own_species: np.ndarray) -> Rows:
    assert rows.id and rows.species
    (track, ids), (species, names) = rows.id, rows.species
    # A row with no pairs says nothing about its track.
    named = np.flatnonzero(np.array([name != "" for name in names], bool)[species])
    last = np.full(len(ids), -1)
    np.maximum.at(last, track[named], named)
    is_track = np.array([id.strip() != str(NO_ID) for id in ids], bool) & (last >= 0)
    follows = is_track[track] & ~own_species
    return replace(rows, species=(np.where(follows, species[last[track]], species), names))


def _rate(sheet: Sheet) -> float | None:
    for line, cells in sheet.above:
        found = re.search(r"\bfps\W{0,3}[:=]\s*([^\s\"']*)", " ".join(cells), re.I)
        if found and found[1].lower() not in ("", "none", "null", "0", "-1"):
            rate = float(found[1].replace(",", ".")) if is_number(found[1]) else 0
            if not 1e-6 < rate < 1e6:
                raise InputError(f"{sheet.name}, line {line}: {found[1]!r} is not a frame rate.")
            return rate
    return None


def write(boxes: Boxes, output: Output) -> bytes:
    boxes = boxes.renamed()
    footage = output.footage
    fps = boxes.stated.fps or (footage.fps if footage else None)
    ids = boxes.id.copy()
    alone = ids == NO_ID
    ids[alone] = ids.max(initial=0) + 1 + np.arange(np.count_nonzero(alone))
    order = np.argsort(ids, kind="stable")
    ids, species = ids[order], boxes.species[order]
    track_species = species[np.searchsorted(ids, ids, "right") - 1]
    names = boxes.species_names
    cells = [as_text(name) for name in names]
    text = io.StringIO()
    text.write(f"{_HEADER}\r\n# metadata{f',fps: {float(fps)!r}' if fps else ''}\r\n")
    writer = csv.writer(text)
    columns = ids, boxes.frame[order], boxes.xyxy[order], boxes.confidence[order]
    for id, frame, corners, score, own, of_track in zip(
        *(column.tolist() for column in (*columns, species, track_species)), strict=True
    ):
        row = [id, "", frame - 1, *corners, score, -1]
        if names != (UNLABELLED,):
            row += [cells[of_track], score]
        writer.writerow(row if own == of_track else [*row, _OWN_SPECIES + names[own]])
    return text.getvalue().encode(errors="replace")


FORMATS = (Format("viame", "VIAME CSV", ".csv", recognises, read, write=write, rank=2),)
