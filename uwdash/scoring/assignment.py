"""One-to-one matches within frames, with exact ties settled as TrackEval settles them.

Where two matchings of a frame are equally good, TrackEval's answer is whichever SciPy finds on
the whole frame's matrix. Such frames are rare, so they alone are given to SciPy.
"""

from collections.abc import Callable

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, best_pairs
from uwdash.scoring.individuals import Mask
from uwdash.scoring.overlaps import Overlaps

_TIE = 1e-11
LARGEST_MATRIX = 1_000_000
"""In a frame with a larger matrix than this, the sparse matcher's choice stands."""


def match_frames(
    pairs: Overlaps, gains: Floats, exact_gains: Callable[[], Floats] | None = None
) -> Mask:
    """The pairs with the greatest total gain in each frame.

    `exact_gains` gives the gains rounded just as TrackEval rounds them, and is used only for ties.
    """
    bounds = frame_bounds(pairs)
    chosen, tied = np.zeros(len(gains), np.bool_), np.zeros(len(bounds), np.bool_)
    _match_each(bounds, pairs.truth_row, pairs.track_row, gains, chosen, tied)
    if exact_gains and tied.any():
        gains = exact_gains()
    for n in np.flatnonzero(tied):
        settle_tie(pairs, slice(bounds[n], bounds[n + 1]), gains, chosen)
    return chosen


def frame_bounds(pairs: Overlaps) -> Ints:
    """Where each frame's pairs begin, and where the last ones end."""
    return np.flatnonzero(np.diff(pairs.frame, prepend=-1, append=-1))


def settle_tie(pairs: Overlaps, rows: slice, gains: Floats, chosen: Mask) -> None:
    """Choose again among one frame's pairs."""
    from scipy.optimize import linear_sum_assignment

    shape, i, j = frame_matrix(pairs, rows)
    if shape[0] * shape[1] <= LARGEST_MATRIX:
        costs = np.zeros(shape)
        costs[i, j] = -gains[rows]
        column_of_row = np.full(shape[0], -1)
        best_rows, best_columns = linear_sum_assignment(costs)
        column_of_row[best_rows] = best_columns
        chosen[rows] = column_of_row[i] == j


def frame_matrix(pairs: Overlaps, rows: slice) -> tuple[tuple[int, int], Ints, Ints]:
    """The shape of one frame's matrix of all boxes, and the places of its pairs in it."""
    frame = pairs.truth.boxes.frame[pairs.truth_row[rows.start]]
    top, bottom = pairs.truth.boxes.frame.searchsorted((frame, frame + 1))
    left, right = pairs.tracks.boxes.frame.searchsorted((frame, frame + 1))
    return (bottom - top, right - left), pairs.truth_row[rows] - top, pairs.track_row[rows] - left


@kernel
def match_frame(
    first: int, end: int, truth_row: Ints, track_row: Ints, gains: Floats, chosen: Mask
) -> bool:
    """Mark the best of pairs `first` to `end`, and say whether another choice is as good."""
    top, left, right = truth_row[first], track_row[first], track_row[first]
    for k in range(first, end):
        left, right = min(left, track_row[k]), max(right, track_row[k])
    row_sum, column_sum = np.zeros(truth_row[end - 1] - top + 1), np.zeros(right - left + 1)
    for k in range(first, end):
        row_sum[truth_row[k] - top] += gains[k]
        column_sum[track_row[k] - left] += gains[k]

    # A pair that gains more than all its rivals together is certain. Most pairs are.
    for k in range(first, end):
        i, j = truth_row[k] - top, track_row[k] - left
        chosen[k] = 3 * gains[k] > row_sum[i] + column_sum[j] + _TIE
        if chosen[k]:
            row_sum[i] = column_sum[j] = np.inf
    contested, count = np.empty(end - first, np.int64), 0
    for k in range(first, end):
        if row_sum[truth_row[k] - top] + column_sum[track_row[k] - left] < np.inf:
            contested[count] = k
            count += 1
    if count == 0:
        return False

    rows, columns, stakes = np.empty(count, np.int64), np.empty(count, np.int64), np.zeros(count)
    for n in range(count):
        k = contested[n]
        rows[n], columns[n], stakes[n] = truth_row[k], track_row[k] - left, gains[k]
    for n in best_pairs(rows, columns, stakes, len(column_sum)):
        if n >= 0:
            chosen[contested[n]] = True
            stakes[n] -= min(_TIE, stakes[n] / 2)
    # If a tiny handicap on the winners changes the result, it was a tie.
    tied = False
    for n in best_pairs(rows, columns, stakes, len(column_sum)):
        tied |= n >= 0 and not chosen[contested[n]]
    return tied


@kernel
def _match_each(
    bounds: Ints, truth_row: Ints, track_row: Ints, gains: Floats, chosen: Mask, tied: Mask
) -> None:
    for n in range(len(bounds) - 1):
        tied[n] = match_frame(bounds[n], bounds[n + 1], truth_row, track_row, gains, chosen)
