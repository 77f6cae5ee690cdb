"""ByteTrack (Zhang et al., 2022): weak detections may continue a track, but never start one."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.association import (
    match_overlaps,
    rows_where,
    seen_since,
    shown_tracks,
    steps_and_starts,
    unclaimed,
    unmatched,
    with_new_tracks,
    within,
)
from uwdash.trackers.core.kalman import VELOCITY, new_filters
from uwdash.trackers.core.motion import (
    HEIGHT,
    box_xyah,
    corners,
    correct_xyah,
    predict_xyah,
    start_xyah,
)
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.tracker import (
    Tracker,
    TrackerInput,
    TrackerParameters,
    parameter,
    patience,
    threshold,
)

WEAK_IOU, CONFIRMING_IOU, DUPLICATE_IOU = 0.5, 0.3, 0.85
USUAL_THRESHOLD = 0.45


class ByteTrackParameters(TrackerParameters):
    start_thresholds: ClassVar[tuple[str, ...]] = ("track_thresh",)

    track_thresh: float = threshold(
        USUAL_THRESHOLD,
        "Detections from this score up can start a track. Weaker ones, down to min_confidence, "
        "only continue one.",
    )
    match_thresh: float = parameter(
        0.8, "The largest 1 - IoU x score of a match. Higher is looser.", ge=0, le=1, tune=(0.5, 1)
    )
    track_buffer: int = patience(25)
    frame_rate: float = parameter(
        30.0, "Scales track_buffer by frame_rate / 30, as published.", gt=0, le=10_000
    )


def run(given: TrackerInput, parameters: ByteTrackParameters) -> Boxes:
    detections = given.detections
    strong = detections.confidence >= parameters.track_thresh
    # Matching multiplies IoU by the score. Without a floor, the detections that a low
    # track_thresh lets in could start tracks but never match one.
    weights = np.where(strong, np.maximum(detections.confidence, USUAL_THRESHOLD), 1.0)
    ids, boxes = _track(
        *steps_and_starts(given),
        detections.xyxy,
        strong,
        ~strong,
        np.minimum(weights, 1.0),
        1 - parameters.match_thresh,
        # The authors' code, and so every published result, waits one step more than its buffer.
        int(parameters.frame_rate / 30 * parameters.track_buffer) + 1,
        new_filters(len(detections)),
    )
    return shown_tracks(detections, ids, boxes)


@kernel
def _track(
    step_of: Ints,
    starts: Ints,
    boxes: Floats,
    is_strong: NDArray[np.bool_],
    is_weak: NDArray[np.bool_],
    weights: Floats,
    least: float,
    buffer: int,
    filters: Floats,
) -> tuple[Ints, Floats]:
    count = len(boxes)
    owner, ids = np.full(count, -1, np.int64), np.full(count, -1, np.int64)
    latest = np.empty(count, np.int64)
    expected, shown = np.empty((count, 4)), np.empty((count, 4))
    live: Ints = np.empty(0, np.int64)
    for step in range(len(starts) - 1):
        first, end, previous = starts[step], starts[step + 1], starts[max(step - 1, 0)]
        if first == end and not len(live):
            continue
        strong, weak = rows_where(is_strong, first, end), rows_where(is_weak, first, end)
        # A track is on trial for its second step, unless it was there from the start. Its first
        # row is its own number, so `owner` tells how old it is.
        on_trial_from = previous if step > 1 else first
        confirmed = unmatched(live, owner, on_trial_from)
        on_trial = within(live, owner, on_trial_from, first)
        for track in confirmed:
            if latest[track] < previous:
                filters[track, HEIGHT, VELOCITY] = 0.0
            predict_xyah(filters, track)
            box_xyah(filters, track, expected, track)

        match_overlaps(expected, confirmed, boxes, strong, weights, least, owner, latest)
        just_missed = within(confirmed, latest, previous, first)
        match_overlaps(expected, just_missed, boxes, weak, weights, WEAK_IOU, owner, latest)
        spare = unclaimed(strong, owner)
        match_overlaps(expected, on_trial, boxes, spare, weights, CONFIRMING_IOU, owner, latest)

        live = with_new_tracks(live, spare, owner, latest)
        for row in range(first, end):
            track = owner[row]
            if track == row:
                start_xyah(filters, track, corners(boxes, row))
            elif track >= 0:
                correct_xyah(filters, track, corners(boxes, row), 1.0)
            if track >= 0:
                box_xyah(filters, track, expected, track)
        for track in on_trial:
            if latest[track] < first:
                latest[track] = -1
        live = seen_since(step - buffer, live, latest, starts)
        _end_duplicates(live, expected, latest, step_of, first, end)
        for track in live:
            if latest[track] >= first and (track < first or step == 0):
                ids[latest[track]] = track
                box_xyah(filters, track, shown, latest[track])
        live = seen_since(step - buffer, live, latest, starts)
    return ids, shown


@kernel
def _end_duplicates(
    live: Ints, boxes: Floats, latest: Ints, step_of: Ints, first: int, end: int
) -> None:
    """Where a followed track and a lost one coincide, end the one with the shorter life."""
    lost = unmatched(live, latest, first)
    if not len(lost):
        return
    followed = within(live, latest, first, end)
    which, columns, _ = overlapping_pairs(boxes, lost, boxes, followed, DUPLICATE_IOU)
    for k in range(len(which)):
        a, b = lost[which[k]], followed[columns[k]]
        which[k] = a if step_of[latest[b]] - step_of[b] > step_of[latest[a]] - step_of[a] else b
    for track in which:
        latest[track] = -1


TRACKERS = (
    Tracker(
        "bytetrack",
        "ByteTrack",
        "Matches confident detections first, then lets weak ones keep a track alive.",
        ByteTrackParameters,
        run,
    ),
)
