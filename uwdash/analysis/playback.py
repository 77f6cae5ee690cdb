"""What the player draws on the frames, a window of them at a time."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pyarrow.parquet import read_metadata

from uwdash.analysis.counting import image_size
from uwdash.analysis.entries import Result
from uwdash.analysis.events import ask, events_file
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Kind
from uwdash.workspace.records import Video
from uwdash.workspace.results import truth_of
from uwdash.workspace.video_files import checked_footage

NO_VIDEO = "This sequence has no video."

# Ids are text, since a browser's numbers cannot hold a large one exactly.
_COLUMNS = {
    "frame": "frame",
    "kind": "kind",
    "animal": "animal::TEXT",
    "track": "track::TEXT",
    "animal_name": "animal_name",
    "track_name": "track_name",
    "species": "species",
    "named": "nullif(predicted_species, species)",
    "cause": "cause",
    "iou": "round(iou, 2)",
    "confidence": "round(confidence, 2)",
    "previous": "coalesce(previous_track_name, previous_track::TEXT)",
} | {
    f"{side}_{corner}": f"round({side}_{corner}, 1)"
    for side in ("truth", "track")
    for corner in ("x1", "y1", "x2", "y2")
}


def source_file(workspace: Workspace, video: Video) -> tuple[Path | None, str | None]:
    """The footage to show, or else why there is none."""
    if video.path is None:
        return None, NO_VIDEO
    try:
        return checked_footage(workspace, video).video, None
    except InputError as error:
        return None, str(error)


@lru_cache(256)
def frame_size(workspace: Workspace, result: Result) -> tuple[int, int]:
    """The image's size, or where that is not known, enough to hold the tracks and the truth."""
    width, height = image_size(workspace, result)
    if not result.video.width and (truth := truth_of(workspace, result.basis)):
        width, height = np.ceil(np.maximum(truth.xyxy[:, 2:].max(0), (width, height)))
    return int(width), int(height)


def box_window(workspace: Workspace, result: Result, first: int, last: int) -> dict[str, Any]:
    """These frames' `events` by column, the boxes that no event covers, and what is `scored`.

    Those other boxes are `tracks` and `truth` off the scored frames, ignored, or of other taxa.
    """
    artifacts, basis = workspace.artifacts, result.basis
    events: dict[str, list[Any]] = {name: [] for name in _COLUMNS}
    frames = np.arange(first, last + 1)
    if result.score:
        columns = ", ".join(f"{sql} AS {name}" for name, sql in _COLUMNS.items())
        query = f"SELECT {columns} FROM events WHERE frame BETWEEN $first AND $last"
        events = ask(events_file(workspace, result), query, first=first, last=last).to_pydict()

    def unscored(kind: Kind, key: str | None, role: str, count: str) -> list[dict[str, Any]]:
        scored = result.score.metrics[count] if result.score else 0
        # Mostly every box is scored, and a long video then opens without reading them all.
        if not key or read_metadata(artifacts.path(kind, key, ".parquet")).num_rows == scored:
            return []
        covered = set(zip(events["frame"], events[role], strict=True))
        boxes = basis.prepare(artifacts.boxes(kind, key).between(first, last))
        return list(_uncovered(boxes, covered))

    return {
        "events": events,
        "tracks": unscored("tracks", result.run.tracks, "track", "track_boxes"),
        "truth": unscored("inputs", basis.truth, "animal", "truth_boxes"),
        "scored": frames[basis.scored_frames.contains(frames) & bool(result.score)].tolist(),
    }


def _uncovered(boxes: Boxes, covered: set[tuple[int, str]]) -> Iterator[dict[str, Any]]:
    for row, (frame, id) in enumerate(zip(boxes.frame.tolist(), boxes.id.tolist(), strict=True)):
        if (frame, str(id)) not in covered:
            yield {
                "frame": frame,
                "id": str(id),
                "name": boxes.id_names.get(id),
                "species": boxes.species_names[boxes.species[row]],
                "confidence": round(float(boxes.confidence[row]), 2),
                "box": boxes.xyxy[row].round(1).tolist(),
            }
