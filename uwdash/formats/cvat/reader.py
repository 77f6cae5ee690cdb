"""Reading CVAT's tracks and shapes. Frames count from 0, and interpolated boxes are written out."""

import math
from dataclasses import replace
from xml.etree.ElementTree import Element

from uwdash.formats.core.files import File
from uwdash.formats.core.format import Request
from uwdash.formats.core.markup import xml_elements, xml_place
from uwdash.formats.core.numerals import is_number
from uwdash.formats.core.rows import RowList, Rows, corners_of, enclosing, stated_size
from uwdash.formats.cvat.tasks import Task, tasks_in
from uwdash.frames import FrameRanges

_SECTIONS = ("meta", "track", "image")
_SPECIES_ATTRIBUTES = (
    "species",
    "species name",
    "species_name",
    "scientific name",
    "scientific_name",
    "taxon",
    "concept",
)
_NOT_CHOSEN = ("", "__undefined__")
_WITH_AREA = ("box", "polygon", "ellipse", "mask")


def read(file: File, request: Request) -> Rows:
    task, has_meta, images, size = Task(), False, [], None
    with RowList(lambda at: xml_place(file, _SECTIONS, *at)) as rows:
        for index, section in enumerate(xml_elements(file, _SECTIONS)):
            rows.at = (index,)
            if section.tag == "meta":
                task, has_meta = request.choose(file.name, tasks_in(section)), True
            elif task.id is None or section.attrib["task_id"] == task.id:
                if section.tag == "image":
                    images.append(int(section.attrib["id"]) - task.offset)
                    size = size or stated_size(section.get("width"), section.get("height"))
                for child, shape in enumerate(section):
                    rows.at = index, child
                    _add(rows, section, shape, task.offset)
        frames = task.stated.frames if has_meta else FrameRanges.of(images)
    stated = replace(task.stated, frames=frames, size=task.stated.size or size)
    return rows.rows(first_frame=0, stated=stated)


def _add(rows: RowList, section: Element, shape: Element, offset: int) -> None:
    values = shape.attrib
    if values.get("outside") == "1":
        rows.ignored["marked as outside the picture"] += 1
        return
    if shape.tag not in _WITH_AREA:
        rows.ignored[f"not a box or an outline ({shape.tag})"] += 1
        return
    attributes = {entry.get("name", "").lower(): entry.text or "" for entry in shape}
    id: str | None
    if section.tag == "track":
        frame, id, label = values["frame"], section.attrib["id"], section.get("label")
    else:
        frame, id, label = section.attrib["id"], attributes.get("track_id"), values.get("label")
    score: str | int | None = None
    if attributes:
        label = _species(attributes) or label
        score = attributes.get("score") if is_number(attributes.get("score", "")) else None
        if attributes.get("ignored", attributes.get("ignore", "")).lower() in ("true", "1", "yes"):
            score = 0
    rows.add(int(frame) - offset, _corners(rows, shape), id, score, label)


def _species(attributes: dict[str, str]) -> str | None:
    """Labs often have one label, such as fish, and choose the species from a list."""
    for name in _SPECIES_ATTRIBUTES:
        if attributes.get(name, "").strip() not in _NOT_CHOSEN:
            return attributes[name]
    return None


def _corners(rows: RowList, shape: Element) -> tuple[float, ...]:
    values = shape.attrib
    angle = math.radians(float(values.get("rotation", 0)))
    if shape.tag == "box":
        x1, y1 = float(values["xtl"]), float(values["ytl"])
        x2, y2 = float(values["xbr"]), float(values["ybr"])
        if not angle:
            return x1, y1, x2, y2
    kind = "rotated box" if shape.tag == "box" else shape.tag
    rows.converted[f"from {'an' if kind == 'ellipse' else 'a'} {kind} to its enclosing box"] += 1
    if shape.tag == "polygon":
        numbers = [float(number) for number in values["points"].replace(";", ",").split(",")]
        return enclosing(numbers[::2], numbers[1::2])
    if shape.tag == "mask":
        return corners_of(*(float(values[key]) for key in ("left", "top", "width", "height")))
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    if shape.tag == "ellipse":
        x, y, a, b = (float(values[key]) for key in ("cx", "cy", "rx", "ry"))
        reach_x, reach_y = math.hypot(a * cos, b * sin), math.hypot(a * sin, b * cos)
    else:
        x, y, a, b = (x1 + x2) / 2, (y1 + y2) / 2, (x2 - x1) / 2, (y2 - y1) / 2
        reach_x, reach_y = a * cos + b * sin, a * sin + b * cos
    return x - reach_x, y - reach_y, x + reach_x, y + reach_y
