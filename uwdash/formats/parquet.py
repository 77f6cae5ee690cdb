"""Parquet, which keeps everything in a box table. The workspace stores boxes this way too."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from uwdash.boxes import Boxes, Stated
from uwdash.errors import InputError
from uwdash.formats import table as named_columns
from uwdash.formats.core.arrow import csv_rows, from_codes, owned_copy, table_of, to_codes, to_numpy
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Output, Request
from uwdash.formats.core.rows import MALFORMED, Rows, check_box_count, stated_frames, stated_size
from uwdash.frames import FrameRanges

_DETAILS = b"uwdash"
_CORNERS = ("x1", "y1", "x2", "y2")
_COLUMNS = ["frame", "id", *_CORNERS, "confidence", "species"]
_DAMAGED = (pa.ArrowException, OSError, BufferError, *MALFORMED)


def read(path: str | Path) -> Boxes:
    """The boxes that `write` stored, exactly and with no further checks."""
    data = owned_copy(Path(path).read_bytes())
    try:
        return _boxes(_open(data).read(use_threads=False))
    except _DAMAGED:
        raise InputError(f"{path} is damaged or cut short.") from None


def write(boxes: Boxes, path: str | Path) -> None:
    Path(path).write_bytes(encode(boxes, Output()))


def encode(boxes: Boxes, output: Output) -> bytes:
    import pyarrow.parquet

    stated = boxes.stated
    details = {
        "species_names": boxes.species_names,
        "id_names": {int(id): name for id, name in boxes.id_names.items()},
        "frames": None if stated.frames is None else stated.frames.ranges,
        "size": stated.size,
        "fps": stated.fps,
    }
    species = from_codes(boxes.species, boxes.species_names)
    columns = [boxes.frame, boxes.id, *boxes.xyxy.T, boxes.confidence, species]
    table = table_of(dict(zip(_COLUMNS, columns, strict=True)))
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(
        table.replace_schema_metadata({_DETAILS: json.dumps(details, default=np.generic.item)}),
        sink,
        use_dictionary=["species"],
        write_page_checksum=True,
    )
    return sink.getvalue().to_pybytes()


def _open(data: pa.Buffer) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)


def _boxes(table: pa.Table) -> Boxes:
    details = json.loads(table.schema.metadata[_DETAILS])
    codes, used = to_codes(table["species"])
    position = {name: n for n, name in enumerate(details["species_names"])}
    frames, size = details["frames"], details["size"]
    return Boxes(
        frame=to_numpy(table["frame"].chunks, np.int64),
        id=to_numpy(table["id"].chunks, np.int64),
        xyxy=np.column_stack([to_numpy(table[name].chunks, float) for name in _CORNERS]),
        confidence=to_numpy(table["confidence"].chunks, float),
        species=np.array([position[name] for name in used], np.int32)[codes],
        species_names=tuple(details["species_names"]),
        id_names={int(id): name for id, name in details["id_names"].items()},
        stated=Stated(
            None if frames is None else FrameRanges(tuple(map(tuple, frames))),
            size and stated_size(*size),
            details["fps"],
        ),
    )


def _read_file(file: File, request: Request) -> Rows:
    data = owned_copy(file.read())
    try:
        stored = _open(data)
        check_box_count(file.name, stored.metadata.num_rows)
        table = stored.read()
        if _DETAILS in (table.schema.metadata or {}) and table.column_names == _COLUMNS:
            return _rows(file, _boxes(table))
        text = _as_csv(table)
    except InputError:
        raise
    except _DAMAGED:
        raise InputError(f"{file.name}: the Parquet file is damaged or cut short.") from None
    return named_columns.read(replace(file, size=len(text), load=lambda n: text[:n]), request)


def _as_csv(table: pa.Table) -> bytes:
    """Another program's Parquet file is a table with named columns like any other."""
    flat = table.select([n for n, f in enumerate(table.schema) if not pa.types.is_nested(f.type)])
    header = ",".join(name.replace(",", " ") for name in flat.column_names)
    return f"{header}\n".encode() + csv_rows(flat)


def _rows(file: File, boxes: Boxes) -> Rows:
    ids, codes = np.unique(boxes.id, return_inverse=True)
    frames, fps = boxes.stated.frames, boxes.stated.fps
    stated = replace(
        boxes.stated,
        frames=stated_frames(str(frames)) if frames else None,
        fps=fps if fps and fps > 0 else None,
    )
    return Rows(
        place=lambda row: f"{file.name}, row {row + 1}",
        frame=boxes.frame.astype(float),
        xyxy=boxes.xyxy,
        id=(codes, [boxes.id_name(id) for id in ids.tolist()]),
        confidence=boxes.confidence,
        species=(boxes.species, boxes.species_names),
        stated=stated,
    )


FORMATS = (
    Format(
        "parquet",
        "Parquet",
        ".parquet",
        lambda file: file.start.startswith(b"PAR1"),
        _read_file,
        write=encode,
        rank=-1,
    ),
)
