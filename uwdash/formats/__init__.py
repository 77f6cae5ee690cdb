"""Annotation files in and out."""

from pathlib import Path

import numpy as np

from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.species import UNLABELLED


def read_boxes(path: str | Path, *, role: str | None = None) -> Boxes:
    """The boxes of a MOT text file."""
    path = Path(path)
    if not path.stat().st_size:
        return Boxes.empty()
    rows = np.loadtxt(path, delimiter=",", ndmin=2)
    labels = path.with_name("labels.txt")
    named = rows.shape[1] == 9 and labels.is_file()
    confidence = rows[:, 6] if rows.shape[1] > 6 else np.ones(len(rows))
    return Boxes.of(
        rows[:, 0],
        np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]),
        -1 if role == "detections" else rows[:, 1],
        np.where(confidence == -1, 1, confidence),
        rows[:, 7] - 1 if named else 0,
        labels.read_text("utf-8-sig").splitlines() if named else [UNLABELLED],
    )


def write_boxes(
    boxes: Boxes, path: str | Path, format: str | None = None, footage: Footage | None = None
) -> None:
    """Write MOT text, with labels.txt beside it when there are species."""
    named = boxes.species_names != (UNLABELLED,)
    sides = boxes.xyxy[:, 2:] - boxes.xyxy[:, :2]
    tail = [boxes.species + 1, np.ones(len(boxes))] if named else [np.full((len(boxes), 3), -1)]
    columns = [boxes.frame, boxes.id, boxes.xyxy[:, :2], sides, boxes.confidence, *tail]
    np.savetxt(path, np.column_stack(columns), "%.15g", ",")
    if named:
        Path(path).with_name("labels.txt").write_text(
            "\n".join(boxes.species_names) + "\n", "utf-8"
        )
