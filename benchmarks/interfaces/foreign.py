"""Input files in the formats that uwdash reads and does not write."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from uwdash.boxes import Boxes

Size = tuple[int, int]


class _Box(NamedTuple):
    frame: int
    id: int
    kind: int
    species: str
    x: float
    y: float
    width: float
    height: float


def write_foreign(boxes: Boxes, file: Path, format: str, size: Size) -> None:
    columns = (boxes.frame, boxes.id, boxes.species, boxes.xyxy)
    rows = [
        _Box(frame, id, kind, boxes.species_names[kind], x, y, right - x, bottom - y)
        for frame, id, kind, (x, y, right, bottom) in zip(
            *(c.tolist() for c in columns), strict=True
        )
    ]
    if format in _DOCUMENTS:
        file.write_text(json.dumps(_DOCUMENTS[format](rows)), "utf-8")
        return
    by_frame = defaultdict(list)
    for box in rows:
        by_frame[box.frame].append(box)
    with ZipFile(file.with_suffix(".zip"), "w") as archive:
        for frame, own in by_frame.items():
            archive.writestr(f"frame_{frame:06}{file.suffix}", _FRAME_FILES[format](own, size))


def _coco(rows: list[_Box]) -> dict[str, Any]:
    return {
        "images": [{"id": n, "frame_index": n - 1} for n in range(1, rows[-1].frame + 1)],
        "categories": [{"id": k, "name": n} for k, n in {(b.kind, b.species) for b in rows}],
        "annotations": [
            {"image_id": b.frame, "track_id": b.id, "category_id": b.kind, "bbox": b[4:]}
            for b in rows
        ],
    }


def _dive(rows: list[_Box]) -> dict[str, Any]:
    tracks: dict[int, Any] = {}
    for b in rows:
        track = tracks.setdefault(b.id, {"confidencePairs": [[b.species, 1]], "features": []})
        bounds = [b.x, b.y, b.x + b.width, b.y + b.height]
        track["features"].append({"frame": b.frame - 1, "bounds": bounds})
    return {"version": 2, "tracks": tracks}


def _voc(rows: list[_Box], size: Size) -> str:
    objects = (
        f"<object><name>{b.species}</name><track_id>{b.id}</track_id><bndbox><xmin>{b.x}</xmin>"
        f"<ymin>{b.y}</ymin><xmax>{b.x + b.width}</xmax><ymax>{b.y + b.height}</ymax></bndbox>"
        "</object>"
        for b in rows
    )
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation>{sides}{''.join(objects)}</annotation>"


def _yolo(rows: list[_Box], size: Size) -> str:
    width, height = size
    return "".join(
        f"{b.kind} {(b.x + b.width / 2) / width:.6f} {(b.y + b.height / 2) / height:.6f} "
        f"{b.width / width:.6f} {b.height / height:.6f} {b.id}\n"
        for b in rows
    )


def _deepsea_track(rows: list[_Box], _: Size) -> str:
    events = (
        {"frame_num": b.frame, "uuid": str(b.id), "class_name": b.species}
        | {"bounding_box": dict(zip(b._fields[4:], b[4:], strict=True))}
        for b in rows
    )
    return json.dumps(["visualevents", [["visualevent", event] for event in events]])


_DOCUMENTS = {"coco": _coco, "dive": _dive}
_FRAME_FILES: dict[str, Callable[[list[_Box], Size], str]] = {
    "voc": _voc,
    "yolo": _yolo,
    "deepsea-track": _deepsea_track,
}
