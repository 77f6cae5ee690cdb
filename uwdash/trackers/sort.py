"""SORT (Bewley et al., 2016): a Kalman filter for each track, matched to detections by IoU."""

import numpy as np

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.association import (
    assign,
    rows_between,
    seen_since,
    shown_tracks,
    steps_and_starts,
    with_new_tracks,
)
from uwdash.trackers.core.kalman import new_filters
from uwdash.trackers.core.motion import box_xysr, corners, correct_xysr, predict_xysr, start_xysr
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.tracker import (
    Tracker,
    TrackerInput,
    TrackerParameters,
    parameter,
    patience,
)


class SortParameters(TrackerParameters):
    max_age: int = patience(1)
    min_hits: int = parameter(
        3,
        "A track shows only after this many matches in a row.",
        ge=0,
        le=1000,
        tune=(0, 5),
        steps=True,
    )
    iou_threshold: float = parameter(
        0.3, "The least IoU of a match. Lower is looser.", ge=0, le=1, tune=(0.01, 0.6)
    )


def run(given: TrackerInput, parameters: SortParameters) -> Boxes:
    detections = given.detections
    step_of, starts = steps_and_starts(given)
    filters = new_filters(len(detections))
    owner, boxes = _track(
        starts, detections.xyxy, parameters.iou_threshold, parameters.max_age, filters
    )
    return shown_tracks(detections, established(owner, step_of, parameters.min_hits), boxes)


@kernel
def _track(
    starts: Ints, boxes: Floats, least: float, max_age: int, filters: Floats
) -> tuple[Ints, Floats]:
    count = len(boxes)
    owner, latest = np.full(count, -1, np.int64), np.empty(count, np.int64)
    expected, shown = np.empty((count, 4)), np.empty((count, 4))
    live: Ints = np.empty(0, np.int64)
    for step in range(len(starts) - 1):
        for track in live:
            predict_xysr(filters, track)
            box_xysr(filters, track, expected, track)
        if starts[step] < starts[step + 1]:
            rows = rows_between(starts[step], starts[step + 1])
            assign(overlapping_pairs(expected, live, boxes, rows, least), live, rows, owner, latest)
            live = with_new_tracks(live, rows, owner, latest)
            for row in rows:
                if owner[row] == row:
                    start_xysr(filters, row, corners(boxes, row))
                else:
                    correct_xysr(filters, owner[row], corners(boxes, row))
                box_xysr(filters, owner[row], shown, row)
        if len(live):
            live = seen_since(step - max_age, live, latest, starts)
    return owner, shown


@kernel
def established(owner: Ints, step_of: Ints, min_hits: int) -> Ints:
    """`owner`, with -1 where the track has too few matches in a row. The first steps all show."""
    ids = np.empty(len(owner), np.int64)
    streak, last_step = np.empty(len(owner), np.int64), np.empty(len(owner), np.int64)
    for row in range(len(owner)):
        track, step = owner[row], step_of[row]
        if track == row:
            streak[track] = 0
        else:
            streak[track] = streak[track] + 1 if last_step[track] == step - 1 else 1
        last_step[track] = step
        ids[row] = track if streak[track] >= min_hits or step < min_hits else -1
    return ids


TRACKERS = (
    Tracker(
        "sort",
        "SORT",
        "The baseline: constant velocity and overlap, with almost no memory.",
        SortParameters,
        run,
    ),
)
