"""OC-SORT (Cao et al., 2023): SORT that trusts what it saw over what it predicted."""

from dataclasses import replace
from typing import ClassVar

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
    unclaimed,
    unmatched,
    with_new_tracks,
)
from uwdash.trackers.core.kalman import copy_filter, new_filters
from uwdash.trackers.core.motion import box_xysr, corners, correct_xysr, predict_xysr, start_xysr
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.tracker import Tracker, TrackerInput, parameter, patience, threshold
from uwdash.trackers.sort import SortParameters, established


class OcSortParameters(SortParameters):
    start_thresholds: ClassVar[tuple[str, ...]] = ("det_thresh",)

    max_age: int = patience(30)
    det_thresh: float = threshold(0.3, "Detections below this score are not used.")
    delta_t: int = parameter(
        3, "How far back a track's direction is measured.", ge=1, le=1000, tune=(1, 7), steps=True
    )
    inertia: float = parameter(
        0.2, "How much a match gains by keeping the track's direction.", ge=0, le=1, tune=(0, 0.5)
    )


def run(given: TrackerInput, parameters: OcSortParameters) -> Boxes:
    seen = given.detections[np.flatnonzero(given.detections.confidence >= parameters.det_thresh)]
    step_of, starts = steps_and_starts(replace(given, detections=seen))
    owner = _track(
        step_of,
        starts,
        seen.xyxy,
        parameters.inertia * np.minimum(seen.confidence, 1.0),
        parameters.iou_threshold,
        parameters.max_age,
        parameters.delta_t,
        new_filters(len(seen)),
        new_filters(len(seen)),
    )
    return shown_tracks(seen, established(owner, step_of, parameters.min_hits), seen.xyxy)


@kernel
def _track(
    step_of: Ints,
    starts: Ints,
    boxes: Floats,
    inertia: Floats,
    least: float,
    max_age: int,
    delta_t: int,
    filters: Floats,
    when_seen: Floats,
) -> Ints:
    """As published, a track's first box only starts its filter, and is not an observation."""
    count = len(boxes)
    owner, latest = np.full(count, -1, np.int64), np.empty(count, np.int64)
    observed = np.full(count, -1, np.int64)  # a track's last observation
    before = np.empty(count, np.int64)  # the observation before an observation
    origin = np.empty(count, np.int64)  # where a track was delta_t steps ago
    expected, heading = np.empty((count, 4)), np.zeros((count, 2))
    live: Ints = np.empty(0, np.int64)
    for step in range(len(starts) - 1):
        first, end = starts[step], starts[step + 1]
        if first == end and not len(live):
            continue
        for track in live:
            predict_xysr(filters, track)
            box_xysr(filters, track, expected, track)
            origin[track] = _earliest_since(step - delta_t, observed[track], before, step_of)

        # Momentum: among overlapping boxes, prefer the one that keeps the track's direction.
        rows = rows_between(first, end)
        which, columns, gains = overlapping_pairs(expected, live, boxes, rows, least)
        for k in range(len(gains)):
            track, row = live[which[k]], rows[columns[k]]
            if origin[track] >= 0:
                x, y = _direction(boxes, origin[track], row)
                turn = np.arccos(min(max(x * heading[track, 0] + y * heading[track, 1], -1.0), 1.0))
                gains[k] = max(gains[k] + inertia[row] * (0.5 - turn / np.pi), 1e-9)
        assign((which, columns, gains), live, rows, owner, latest)
        _recover(unmatched(live, latest, first), observed, boxes, rows, least, owner, latest)

        live = with_new_tracks(live, rows, owner, latest)
        for row in rows:
            track = owner[row]
            if track == row:
                start_xysr(filters, track, corners(boxes, row))
                continue
            last = observed[track]
            if last >= 0:
                heading[track, 0], heading[track, 1] = _direction(boxes, origin[track], row)
                if step - step_of[last] > 1:
                    copy_filter(when_seen, filters, track)
                    _re_update(filters, track, boxes, last, row, step - step_of[last])
            correct_xysr(filters, track, corners(boxes, row))
            copy_filter(filters, when_seen, track)
            before[row], observed[track] = last, row
        live = seen_since(step - max_age, live, latest, starts)
    return owner


@kernel
def _earliest_since(step: int, row: int, before: Ints, step_of: Ints) -> int:
    """A track's first observation from `step` on or, without one, its last, which is `row`."""
    while row >= 0 and before[row] >= 0 and step_of[before[row]] >= step:
        row = before[row]
    return row


@kernel
def _direction(boxes: Floats, start: int, end: int) -> tuple[float, float]:
    x = (boxes[end, 0] + boxes[end, 2] - boxes[start, 0] - boxes[start, 2]) / 2
    y = (boxes[end, 1] + boxes[end, 3] - boxes[start, 1] - boxes[start, 3]) / 2
    length = np.sqrt(x * x + y * y) + 1e-6
    return x / length, y / length


@kernel
def _recover(
    lost: Ints, observed: Ints, boxes: Floats, rows: Ints, least: float, owner: Ints, latest: Ints
) -> None:
    """Recovery: look for lost tracks where they were last seen."""
    spare = unclaimed(rows, owner)
    if not len(spare):
        return
    last_seen, count = np.empty(len(lost), np.int64), 0
    for track in lost:
        lost[count], last_seen[count] = track, observed[track]
        count += observed[track] >= 0
    pairs = overlapping_pairs(boxes, last_seen[:count], boxes, spare, least)
    assign(pairs, lost, spare, owner, latest)


@kernel
def _re_update(filters: Floats, track: int, boxes: Floats, last: int, row: int, gap: int) -> None:
    """Re-update: run the filter along a straight path from the last observation to the new one.

    The usual update follows, so the new observation counts twice, as in the authors' code.
    """
    a, b = corners(boxes, last), corners(boxes, row)
    for k in range(1, gap + 1):
        share = k / gap
        x1, y1 = a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
        x2, y2 = a[2] + (b[2] - a[2]) * share, a[3] + (b[3] - a[3]) * share
        predict_xysr(filters, track)
        correct_xysr(filters, track, (x1, y1, x2, y2))


TRACKERS = (
    Tracker(
        "ocsort",
        "OC-SORT",
        "Repairs its motion estimate after an occlusion, and favours a steady direction.",
        OcSortParameters,
        run,
    ),
)
