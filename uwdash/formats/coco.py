"""COCO with videos, as mmtracking, TAO, kwcoco and CVAT write it."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from uwdash.boxes import Stated
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Request
from uwdash.formats.core.numbered import first_number, split_number
from uwdash.formats.core.rows import RowList, Rows, corners_of, stated_size
from uwdash.frames import FrameRanges


def recognises(file: File) -> bool:
    return isinstance(file.json, dict) and {"images", "annotations"} <= file.json.keys()


def read(file: File, request: Request) -> Rows:
    document, notes = file.json, list[str]()
    with RowList(lambda at: f"{file.name}, {at[0]} {at[1]}", ("under", "categories")) as rows:
        species = {entry["id"]: entry["name"] for entry in document.get("categories", [])}
        rows.at = "under", "images"
        images = request.choose(file.name, _videos(document))
        frames, first_frame = _frames(images, request, notes)
        known = {image["id"] for image in document["images"]}
        size = stated_size(images[0].get("width"), images[0].get("height")) if images else None
        stated = Stated(FrameRanges.of(list(frames.values())), size)
        for number, entry in enumerate(document["annotations"], 1):
            rows.at = "annotation", number
            if entry["image_id"] in frames:
                _add(rows, entry, frames[entry["image_id"]], species)
            elif entry["image_id"] not in known:
                raise KeyError(f"image {entry['image_id']}")
    return rows.rows(first_frame=first_frame, stated=stated, notes=notes)


def _videos(document: Any) -> dict[str, list[Any]]:
    titles = {v["id"]: v.get("name", v.get("file_name")) for v in document.get("videos") or []}
    images = defaultdict(list)
    for image in document["images"]:
        images[image.get("video_id")].append(image)
    names = [str(titles.get(id) or id) for id in images]
    if len(set(names)) < len(names):
        names = [f"{name} ({id})" for name, id in zip(names, images, strict=True)]
    return dict(zip(names, images.values(), strict=True)) or {"": []}


def _frames(images: list[Any], request: Request, notes: list[str]) -> tuple[dict[Any, int], int]:
    """Each image's frame number, and the number of the video's first frame."""
    for key in ("frame_index", "frame_id"):
        if images and key in images[0]:
            frames = {image["id"]: int(image[key]) for image in images}
            # mmtracking counts frame_id from 0, and the MOTChallenge converters from 1.
            return frames, int(key == "frame_id" and min(frames.values()) == 1)
    found = [split_number(PurePosixPath(image.get("file_name", "")).stem) for image in images]
    numbers = [pair[1] for pair in found if pair]
    if len(set(numbers)) < len(images) or len({pair[0] for pair in found if pair}) > 1:
        notes.append("The images have no frame numbers, so they were counted in the file's order.")
        numbers = list(range(1, len(images) + 1))
    frames = {image["id"]: number for image, number in zip(images, numbers, strict=True)}
    return frames, first_number(numbers, request, notes)


def _add(rows: RowList, entry: Any, frame: int, species: dict[Any, str]) -> None:
    if not entry.get("bbox"):
        rows.ignored["with no box"] += 1
        return
    id = entry.get("track_id", entry.get("instance_id"))
    if id is None and isinstance(entry.get("attributes"), dict):
        id = entry["attributes"].get("track_id")
    is_ignored = entry.get("ignore") or entry.get("iscrowd")
    score = 0 if is_ignored else entry.get("score", entry.get("conf"))
    category = entry.get("category_id")
    name = species.get(category, None if category is None else f"class {category}")
    rows.add(frame, corners_of(*map(float, entry["bbox"])), id, score, name)


FORMATS = (Format("coco", "COCO video", ".json", recognises, read, rank=-1),)
