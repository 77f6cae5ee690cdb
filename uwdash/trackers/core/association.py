"""The bookkeeping that all association trackers share.

Detections are known by their row, and a track by the row of the detection that started it.
`owner[row]` is the track that took a detection, or -1. `latest[track]` is the last row that a
track took, so a track is still unmatched on a step while that lies before the step's first row.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, best_pairs
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.tracker import TrackerInput


def steps_and_starts(given: TrackerInput) -> tuple[Ints, Ints]:
    """The step of each row, and the first row of each step, followed by the number of rows."""
    step_of = (given.detections.frame - given.steps[:1]) // given.stride
    counts = np.bincount(step_of + 1, minlength=len(given.steps) + 1)
    return step_of, np.cumsum(counts, out=counts)


def shown_tracks(detections: Boxes, ids: Ints, boxes: Floats) -> Boxes:
    """The tracks, from an id (-1: not shown) and a box for each detection."""
    return replace(detections, id=ids, xyxy=boxes)[np.flatnonzero(ids >= 0)]


@kernel
def rows_between(first: int, end: int) -> Ints:
    rows = np.empty(end - first, np.int64)
    for row in range(first, end):
        rows[row - first] = row
    return rows


@kernel
def rows_where(wanted: NDArray[np.bool_], first: int, end: int) -> Ints:
    rows, count = np.empty(end - first, np.int64), 0
    for row in range(first, end):
        rows[count] = row
        count += wanted[row]
    return rows[:count]


@kernel
def within(items: Ints, values: Ints, low: int | np.int64, high: int | np.int64) -> Ints:
    """The items whose value is from `low` up to, but not including, `high`.

    Pass a constant as np.int64, or Numba compiles the kernel again for that very value.
    """
    kept, count = np.empty(len(items), np.int64), 0
    for item in items:
        kept[count] = item
        count += low <= values[item] < high
    return kept[:count]


@kernel
def unclaimed(rows: Ints, owner: Ints) -> Ints:
    return within(rows, owner, np.int64(-1), np.int64(0))


@kernel
def unmatched(tracks: Ints, latest: Ints, first_row: int) -> Ints:
    return within(tracks, latest, np.int64(0), first_row)


@kernel
def assign(
    pairs: tuple[Ints, Ints, Floats], tracks: Ints, rows: Ints, owner: Ints, latest: Ints
) -> None:
    """Give `rows[j]` to `tracks[i]` for the choice of pairs (i, j, gain) that gains the most."""
    which, columns, gains = pairs
    count = 0
    for k in range(len(gains)):
        which[count], columns[count], gains[count] = which[k], columns[k], gains[k]
        count += gains[k] > 0
    chosen = best_pairs(which[:count], columns[:count], gains[:count], len(rows))
    for j in range(len(rows)):
        if chosen[j] >= 0:
            track = tracks[which[chosen[j]]]
            owner[rows[j]], latest[track] = track, rows[j]


@kernel
def match_overlaps(
    expected: Floats,
    tracks: Ints,
    boxes: Floats,
    rows: Ints,
    weights: Floats,
    least: float,
    owner: Ints,
    latest: Ints,
) -> None:
    """Match for the most weighted IoU above `least`. Tracks are looked for at `expected[track]`."""
    if not len(tracks) or not len(rows):
        return
    which, columns, gains = overlapping_pairs(expected, tracks, boxes, rows, least)
    for k in range(len(gains)):
        gains[k] = gains[k] * weights[rows[columns[k]]] - least
    assign((which, columns, gains), tracks, rows, owner, latest)


@kernel
def with_new_tracks(tracks: Ints, rows: Ints, owner: Ints, latest: Ints) -> Ints:
    """`tracks`, followed by a new track for each of the rows that no track took."""
    joined, count = np.empty(len(tracks) + len(rows), np.int64), len(tracks)
    for k in range(count):
        joined[k] = tracks[k]
    for row in rows:
        if owner[row] < 0:
            joined[count] = owner[row] = latest[row] = row
            count += 1
    return joined[:count]


@kernel
def seen_since(step: int, tracks: Ints, latest: Ints, starts: Ints) -> Ints:
    """The tracks that took a detection on `step` or later. A `latest` of -1 ends a track."""
    return within(tracks, latest, starts[max(step, 0)], starts[-1])
