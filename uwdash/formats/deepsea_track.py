"""The output of MBARI's deepsea-track: a folder with one JSON file of visual events a frame."""

from collections.abc import Sequence
from dataclasses import replace

from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Request
from uwdash.formats.core.numbered import first_number, numbered_files, split_number
from uwdash.formats.core.rows import RowList, Rows, corners_of


def recognises(file: File) -> bool:
    return isinstance(file.json, list) and file.json[:1] == ["visualevents"]


def read_folder(files: Sequence[File], request: Request) -> Rows:
    if any(split_number(file.path.stem) for file in files):
        files = list(numbered_files(files, request).values())
    frames, notes = set(), list[str]()
    with RowList(lambda at: f"{at[0]}, event {at[1]}") as rows:
        for file in files:
            rows.at = file.name, 1
            document = replace(file).json  # A copy, so that the parsed files do not pile up.
            if not document or document[0] != "visualevents":
                raise KeyError("visualevents")
            for number, (_, event) in enumerate(document[1], 1):
                rows.at = file.name, number
                box = event["bounding_box"]
                corners = corners_of(*(float(box[key]) for key in ("x", "y", "width", "height")))
                score = event.get("confidence")
                rows.add(event["frame_num"], corners, event["uuid"], score, event.get("class_name"))
                frames.add(int(event["frame_num"]))
    found = rows.rows(first_frame=first_number(sorted(frames), request, notes), notes=notes)
    if found.confidence is not None and (found.confidence > 1).any():
        found.confidence = found.confidence / 100
    return found


FORMATS = (
    Format("deepsea-track", "deepsea-track JSON", ".json", recognises, read_folder=read_folder),
)
