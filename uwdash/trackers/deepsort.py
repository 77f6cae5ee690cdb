"""DeepSORT (Wojke et al., 2017): SORT that recognises an animal by its appearance."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.appearance import (
    AppearanceParameters,
    Rules,
    cosine_limit,
    iou_limit,
    track_by_appearance,
)
from uwdash.trackers.core.association import steps_and_starts
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.tracker import Tracker, TrackerInput, parameter, patience


class DeepSortParameters(AppearanceParameters):
    max_cosine_distance: float = cosine_limit()
    max_iou_distance: float = iou_limit()
    max_age: int = patience(30, least=1)
    nms_max_overlap: float = parameter(
        1.0,
        "Drop a detection when a stronger one covers more than this share of it. 1 drops none.",
        ge=0,
        le=1,
        tune=(0.5, 1),
    )


def run(given: TrackerInput, parameters: DeepSortParameters) -> Boxes:
    if parameters.nms_max_overlap < 1 and given.embeddings is not None:
        seen = given.detections
        strongest_first = np.lexsort((-seen.confidence, seen.frame))
        starts = steps_and_starts(given)[1]
        kept = _uncovered(starts, seen.xyxy, strongest_first, parameters.nms_max_overlap)
        given = replace(given, detections=seen[kept], embeddings=given.embeddings[kept])
    rules = Rules(
        max_distance=parameters.max_cosine_distance,
        least_iou=1 - parameters.max_iou_distance,
        max_age=parameters.max_age - 1,  # the cascade's last level is max_age steps after a match
        n_init=parameters.n_init,
        gallery=parameters.nn_budget,
        gate=parameters.gating_threshold,
    )
    return track_by_appearance(given, rules)


@kernel
def _uncovered(starts: Ints, boxes: Floats, order: Ints, most: float) -> NDArray[np.bool_]:
    """Non-maximum suppression, by the covered share of the weaker box."""
    kept = np.full(len(boxes), True)
    for step in range(len(starts) - 1):
        rows = order[starts[step] : starts[step + 1]]
        stronger, weaker, overlaps = overlapping_pairs(boxes, rows, boxes, rows, 0.0)
        for k in range(len(overlaps)):
            a, b = rows[stronger[k]], rows[weaker[k]]
            area_a = (boxes[a, 2] - boxes[a, 0]) * (boxes[a, 3] - boxes[a, 1])
            area_b = (boxes[b, 2] - boxes[b, 0]) * (boxes[b, 3] - boxes[b, 1])
            shared = (area_a + area_b) * overlaps[k] / (1 + overlaps[k])
            if stronger[k] < weaker[k] and kept[a] and shared > most * area_b:
                kept[b] = False
    return kept


TRACKERS = (
    Tracker(
        "deepsort",
        "DeepSORT",
        "Recognises an animal by its appearance, near where it was expected. Needs the video.",
        DeepSortParameters,
        run,
        video="required",
    ),
)
