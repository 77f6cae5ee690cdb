"""Frame JSON: `{"<frame>": [[[x1, y1], [x2, y2], "<id>"], ...], ...}`, with frames from 1."""

import json
from typing import Any

from uwdash.boxes import Boxes
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Output, Request
from uwdash.formats.core.rows import RowList, Rows


def frame_json(boxes: Boxes) -> dict[str, list[list[Any]]]:
    """The document as a dict. Frames with no animal are left out."""
    frames: dict[str, list[list[Any]]] = {}
    columns = boxes.frame.tolist(), boxes.id.tolist(), *boxes.xyxy.T.tolist()
    for frame, id, x1, y1, x2, y2 in zip(*columns, strict=True):
        frames.setdefault(str(frame), []).append([[x1, y1], [x2, y2], boxes.id_name(id)])
    return frames


def recognises(file: File) -> bool:
    document = file.json
    return isinstance(document, dict) and all(
        key.isdigit() and isinstance(boxes, list) for key, boxes in document.items()
    )


def read(file: File, request: Request) -> Rows:
    with RowList(lambda at: f"{file.name}, frame {at[0]}, box {at[1]}") as rows:
        for frame, boxes in file.json.items():
            for number, box in enumerate(boxes, 1):
                rows.at = frame, number
                (x1, y1), (x2, y2), id = box
                rows.add(frame, (x1, y1, x2, y2), id)
    return rows.rows()


def write(boxes: Boxes, output: Output) -> bytes:
    return json.dumps(frame_json(boxes), separators=(",", ":")).encode()


FORMATS = (Format("frame-json", "frame JSON", ".json", recognises, read, write=write),)
