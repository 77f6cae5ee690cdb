"""Why each false positive is false, and which animal was nearest to it."""

from dataclasses import dataclass

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.scoring.overlaps import Overlaps

_POOR_FIT_IOU = 0.1
DUPLICATE, POOR_FIT, DRIFT, NO_TRUTH = range(4)
"""Indexes into `glossary.CAUSES`."""


@dataclass(frozen=True, eq=False)
class FalsePositives:
    track_row: Ints
    cause: Ints


def false_positives(overlaps: Overlaps, close: Overlaps, matches: Overlaps) -> FalsePositives:
    """`close` holds the overlaps that reach the threshold, whatever their species."""
    tracks = overlaps.tracks
    ever_matches = np.zeros(len(tracks), np.bool_)
    ever_matches[matches.link_track[matches.link]] = True
    taken = np.zeros(len(overlaps.truth.owner), np.bool_)
    taken[matches.truth_row] = True

    # From the last cause to the first, so that the first that fits is the one that stays.
    cause = np.where(ever_matches, DRIFT, NO_TRUTH)[tracks.owner]
    cause[overlaps.track_row[overlaps.iou > _POOR_FIT_IOU]] = POOR_FIT
    cause[close.track_row[taken[close.truth_row]]] = DUPLICATE
    cause[matches.track_row] = -1
    rows = np.flatnonzero(cause >= 0)
    return FalsePositives(rows, cause[rows])


def nearest_truth(overlaps: Overlaps, track_rows: Ints) -> tuple[Ints, Floats]:
    """The truth row that each box overlaps most, and by how much.

    Failing that, the row whose centre is nearest; -1 in a frame with no animal.
    """
    truth, tracks = overlaps.truth.boxes, overlaps.tracks.boxes
    best = np.zeros(len(tracks))
    np.maximum.at(best, overlaps.track_row, overlaps.iou)
    winners = overlaps.iou == best[overlaps.track_row]
    nearest = np.full(len(tracks), -1)
    nearest[overlaps.track_row[winners]] = overlaps.truth_row[winners]

    apart = track_rows[nearest[track_rows] < 0]
    nearest[apart] = _nearest_centre(
        tracks.xyxy[apart],
        truth.xyxy,
        truth.frame.searchsorted(tracks.frame[apart], "left"),
        truth.frame.searchsorted(tracks.frame[apart], "right"),
    )
    return nearest[track_rows], best[track_rows]


@kernel
def _nearest_centre(boxes: Floats, truth: Floats, first: Ints, end: Ints) -> Ints:
    nearest = np.full(len(boxes), -1, np.int64)
    for n in range(len(boxes)):
        least = np.inf
        for i in range(first[n], end[n]):
            across = truth[i, 0] + truth[i, 2] - boxes[n, 0] - boxes[n, 2]
            down = truth[i, 1] + truth[i, 3] - boxes[n, 1] - boxes[n, 3]
            if across * across + down * down < least:
                least, nearest[n] = across * across + down * down, i
    return nearest
