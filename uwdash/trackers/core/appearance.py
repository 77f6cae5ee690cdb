"""DeepSORT's loop, which StrongSORT keeps and refines: match by appearance first, then by IoU."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.detect.models import COLOUR_TEXTURE
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.association import (
    assign,
    match_overlaps,
    rows_between,
    seen_since,
    shown_tracks,
    steps_and_starts,
    unclaimed,
    with_new_tracks,
    within,
)
from uwdash.trackers.core.kalman import VALUE, new_filters
from uwdash.trackers.core.motion import (
    box_xyah,
    corners,
    correct_xyah,
    mahalanobis_xyah,
    predict_xyah,
    spread_xyah,
    start_xyah,
    warp_xyah,
)
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.tracker import TrackerInput, TrackerParameters, parameter

Vectors = NDArray[np.float32]


class AppearanceParameters(TrackerParameters):
    appearance: str = parameter(
        COLOUR_TEXTURE,
        "What describes a detection: colour-texture, a timm model's name, or an ONNX file.",
        min_length=1,
    )
    n_init: int = parameter(
        3, "Detections in a row that confirm a track.", ge=1, le=1000, tune=(1, 6), steps=True
    )
    nn_budget: int = parameter(100, "Appearances that a track remembers.", ge=1, le=10_000)
    gating_threshold: float = parameter(
        9.4877,
        "The largest squared Mahalanobis distance of an appearance match.",
        gt=0,
        le=1000,
        tune=(4, 60),
        log=True,
    )

    def appearance_model(self) -> str:
        return self.appearance


def cosine_limit() -> float:
    description = "The largest cosine distance of an appearance match. Higher is looser."
    return parameter(0.2, description, ge=0, le=2, tune=(0.02, 0.6))


def iou_limit() -> float:
    description = "The largest 1 - IoU of a match by overlap. Higher is looser."
    return parameter(0.7, description, ge=0, le=1, tune=(0.5, 0.99))


class Rules(NamedTuple):
    """The defaults are DeepSORT's."""

    max_distance: float
    least_iou: float
    max_age: int
    n_init: int
    gallery: int
    gate: float
    cascade: bool = True
    motion_weight: float = 0.0
    memory: float = 0.0
    """The share of the track's old appearance in its new one."""
    trust_scores: bool = False
    """The NSA filter: the higher a detection's score, the less noise it is taken to have."""
    self_updates: int = 0


def track_by_appearance(given: TrackerInput, rules: Rules) -> Boxes:
    detections = given.detections
    if not len(detections):
        return detections
    assert given.embeddings is not None, "The pipeline supplies them wherever there is a video."
    warps = np.empty((0, 2, 3)) if given.camera_motion is None else given.camera_motion
    ids, boxes = _track(
        *steps_and_starts(given),
        detections.xyxy,
        1 - np.minimum(detections.confidence, 1) * rules.trust_scores,
        np.array(given.embeddings, np.float32, order="C"),  # a copy, since they are blended
        np.ascontiguousarray(warps, np.float64),
        rules,
        new_filters(len(detections)),
    )
    return shown_tracks(detections, ids, boxes)


@kernel
def _track(
    step_of: Ints,
    starts: Ints,
    boxes: Floats,
    doubt: Floats,
    looks: Vectors,
    warps: Floats,
    rules: Rules,
    filters: Floats,
) -> tuple[Ints, Floats]:
    count = len(boxes)
    owner, ids = np.full(count, -1, np.int64), np.full(count, -1, np.int64)
    latest, hits = np.empty(count, np.int64), np.full(count, 0, np.int64)
    before = np.full(count, -1, np.int64)  # the same track's earlier row: a chain is a gallery
    gallery, misses = np.full(count, -1, np.int64), np.full(count, 0, np.int64)
    expected, gates, shown = np.empty((count, 4)), np.empty((count, 4)), np.empty((count, 4))
    unweighted = np.full(count, 1.0)
    live: Ints = np.empty(0, np.int64)
    for step in range(len(starts) - 1):
        first, end, previous = starts[step], starts[step + 1], starts[max(step - 1, 0)]
        if first == end and not len(live):
            continue
        for track in live:
            if len(warps):
                warp_xyah(filters, track, warps, step)
            predict_xyah(filters, track)
            box_xyah(filters, track, expected, track)

        rows, confirmed = rows_between(first, end), within(live, hits, rules.n_init, count + 1)
        pairs = _lookalikes(confirmed, rows, boxes, filters, gates, looks, latest, before, rules)
        if rules.cascade:
            _cascade(pairs, confirmed, rows, step_of, owner, latest)
        else:
            assign(pairs, confirmed, rows, owner, latest)
        recent, spare = within(live, latest, previous, first), unclaimed(rows, owner)
        match_overlaps(expected, recent, boxes, spare, unweighted, rules.least_iou, owner, latest)

        for track in live:
            if latest[track] < first and hits[track] < rules.n_init:
                latest[track] = -1
            elif latest[track] < first and misses[track] < rules.self_updates:
                misses[track] += 1
                correct_xyah(filters, track, corners(expected, track), 0.5)
        live = with_new_tracks(live, spare, owner, latest)
        for row in rows:
            track = owner[row]
            if track == row:
                start_xyah(filters, track, corners(boxes, row))
            else:
                correct_xyah(filters, track, corners(boxes, row), doubt[row])
                _blend(looks, gallery[track], row, rules.memory)
            before[row], gallery[track] = gallery[track], row
            hits[track] += 1
            ids[row] = track if hits[track] >= rules.n_init else -1
            box_xyah(filters, track, shown, row)
        live = seen_since(step - rules.max_age, live, latest, starts)
    return ids, shown


@kernel
def _lookalikes(
    tracks: Ints,
    rows: Ints,
    boxes: Floats,
    filters: Floats,
    gates: Floats,
    looks: Vectors,
    latest: Ints,
    before: Ints,
    rules: Rules,
) -> tuple[Ints, Ints, Floats]:
    """The detections near each track, and by how much their cost stays under the limit."""
    for track in tracks:
        for axis in range(2):
            reach = np.sqrt(rules.gate * spread_xyah(filters, track, axis))
            gates[track, axis] = filters[track, axis, VALUE] - reach
            gates[track, axis + 2] = filters[track, axis, VALUE] + reach
    which, columns, gains = overlapping_pairs(gates, tracks, boxes, rows, 0.0)
    track_choices, row_choices = np.full(len(tracks), 0, np.int64), np.full(len(rows), 0, np.int64)
    distances = np.empty(len(gains))
    for k in range(len(gains)):
        distances[k] = mahalanobis_xyah(filters, tracks[which[k]], corners(boxes, rows[columns[k]]))
        track_choices[which[k]] += distances[k] <= rules.gate
        row_choices[columns[k]] += distances[k] <= rules.gate
    for k in range(len(gains)):
        look, remembered = looks[rows[columns[k]]], latest[tracks[which[k]]]
        unrivalled = track_choices[which[k]] == row_choices[columns[k]] == 1
        gains[k] = 0.0
        for _ in range(rules.gallery if distances[k] <= rules.gate else 0):
            cost = 1 - np.dot(look, looks[remembered])
            cost += rules.motion_weight * (distances[k] - cost)
            gains[k], remembered = max(gains[k], rules.max_distance - cost), before[remembered]
            # A pair with no rival is matched whatever it gains, so one good likeness is enough.
            if remembered < 0 or (unrivalled and gains[k] > 0):
                break
    return which, columns, gains


@kernel
def _cascade(
    pairs: tuple[Ints, Ints, Floats],
    tracks: Ints,
    rows: Ints,
    step_of: Ints,
    owner: Ints,
    latest: Ints,
) -> None:
    """The matching cascade: tracks that were seen more recently choose first."""
    which, columns, gains = pairs
    while True:
        turn = -1
        for k in range(len(gains)):
            if gains[k] > 0 and owner[rows[columns[k]]] < 0:
                turn = max(turn, step_of[latest[tracks[which[k]]]])
            else:
                gains[k] = 0.0
        if turn < 0:
            return
        offered = np.zeros(len(gains))
        for k in range(len(gains)):
            if step_of[latest[tracks[which[k]]]] == turn:
                offered[k], gains[k] = gains[k], 0.0
        assign((which.copy(), columns.copy(), offered), tracks, rows, owner, latest)


@kernel
def _blend(looks: Vectors, old: int, row: int, memory: float) -> None:
    """Make `looks[row]` the track's moving average, as a unit vector."""
    if memory > 0:
        for k in range(looks.shape[1]):
            looks[row, k] += memory * (looks[old, k] - looks[row, k])
        shrink = 1 / max(np.sqrt(np.dot(looks[row], looks[row])), 1e-9)
        for k in range(looks.shape[1]):
            looks[row, k] *= shrink
