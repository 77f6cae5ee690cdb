"""How well two sets of boxes lie on each other."""

import numpy as np

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, iou


def sample(boxes: Boxes, count: int) -> Boxes:
    """At most so many boxes, the same each time, from those with the better scores."""
    sure = np.flatnonzero(boxes.confidence >= np.median(boxes.confidence))
    picked = np.random.default_rng(0).choice(sure, min(count, len(sure)), replace=False)
    return boxes[np.sort(picked)]


def nearest(frames: Ints, xyxy: Floats, others: Boxes) -> tuple[Floats, Ints]:
    """Each box's highest IoU with the others in its frame, and that box's row (or -1)."""
    starts = np.searchsorted(others.frame, frames)
    ends = np.searchsorted(others.frame, frames, "right")
    corners = np.require(others.xyxy, float, ["C", "W"])
    return _highest_overlaps(np.require(xyxy, float, ["C", "W"]), starts, ends, corners)


@kernel
def _highest_overlaps(
    xyxy: Floats, starts: Ints, ends: Ints, others: Floats
) -> tuple[Floats, Ints]:
    highest = np.zeros(len(xyxy))
    rows = np.full(len(xyxy), -1, np.int64)
    for i in range(len(xyxy)):
        for j in range(starts[i], ends[i]):
            overlap = iou(xyxy, i, others, j)
            if overlap > highest[i]:
                highest[i], rows[i] = overlap, j
    return highest, rows
