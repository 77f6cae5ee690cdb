"""Pascal VOC: a folder with one XML file a frame, as MBARI's detectors write it."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from uwdash.boxes import Stated
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Request
from uwdash.formats.core.markup import xml_place, xml_tree
from uwdash.formats.core.numbered import first_number, numbered_files
from uwdash.formats.core.rows import RowList, Rows, stated_size
from uwdash.frames import FrameRanges


def read_folder(files: Sequence[File], request: Request) -> Rows:
    numbered, notes, size = numbered_files(files, request), list[str](), None
    with RowList(lambda at: xml_place(at[0], ["object"], at[1])) as rows:
        for frame, file in numbered.items():
            rows.at = file, -1
            root = xml_tree(file)
            if root.tag != "annotation":
                raise KeyError("annotation")
            own = stated_size(root.findtext("size/width"), root.findtext("size/height"))
            size = size or own
            scale = (size[0] / own[0], size[1] / own[1]) if size and own else (1.0, 1.0)
            for index, animal in enumerate(root.findall("object")):
                rows.at = file, index
                _add(rows, frame, animal, scale)
    return rows.rows(
        first_frame=first_number(list(numbered), request, notes),
        stated=Stated(FrameRanges.of(list(numbered)), size),
        notes=notes,
    )


def _add(rows: RowList, frame: int, animal: Element, scale: tuple[float, float]) -> None:
    box = animal.find("bndbox")
    if box is None:
        rows.ignored["with no box"] += 1
        return
    sides = {side.tag: side.text or "" for side in box}
    corners = [float(sides[key]) for key in ("xmin", "ymin", "xmax", "ymax")]
    fields = {field.tag: (field.text or "").strip() for field in animal}
    for attribute in animal.findall("attributes/attribute"):  # where CVAT puts the track
        fields[attribute.findtext("name", "")] = attribute.findtext("value", "")
    score = fields.get("confidence") or fields.get("score")
    rows.add(
        frame,
        [value * factor for value, factor in zip(corners, scale * 2, strict=True)],
        fields.get("track_id") or fields.get("trackid"),
        score or (0 if fields.get("difficult") == "1" else None),
        fields.get("name"),
    )


FORMATS = (
    Format(
        "voc",
        "Pascal VOC folder",
        ".xml",
        lambda file: file.xml_root == "annotation",
        read_folder=read_folder,
    ),
)
