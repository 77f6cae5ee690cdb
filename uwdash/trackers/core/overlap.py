"""Finds the boxes that overlap, without trying every pair."""

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, iou


@kernel
def overlapping_pairs(
    a: Floats, a_rows: Ints, b: Floats, b_rows: Ints, least: float
) -> tuple[Ints, Ints, Floats]:
    """Each i, j and IoU where that of `a[a_rows[i]]` and `b[b_rows[j]]` reaches `least`.

    Boxes that do not touch are never paired, and i ascends. The centres of `b` go into a grid of
    about one box a cell, so that the work grows with the boxes and not with their square.
    """
    left, top, right, bottom, widest, tallest = np.inf, np.inf, -np.inf, -np.inf, 0.0, 0.0
    for k in b_rows:
        left, top = min(left, b[k, 0]), min(top, b[k, 1])
        right, bottom = max(right, b[k, 2]), max(bottom, b[k, 3])
        widest, tallest = max(widest, b[k, 2] - b[k, 0]), max(tallest, b[k, 3] - b[k, 1])
    side = int(np.sqrt(len(b_rows))) + 1
    across, down = side / (right - left), side / (bottom - top)
    first_in_cell = np.full(side * side, -1, np.int64)
    next_in_cell = np.empty(len(b_rows), np.int64)
    for j in range(len(b_rows)):
        k = b_rows[j]
        cell = _cell(((b[k, 1] + b[k, 3]) / 2 - top) * down, side) * side
        cell += _cell(((b[k, 0] + b[k, 2]) / 2 - left) * across, side)
        next_in_cell[j], first_in_cell[cell] = first_in_cell[cell], j

    room = 3 * len(a_rows)
    while True:
        rows, columns, overlaps = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
        count = 0
        for i in range(len(a_rows)):
            k = a_rows[i]
            # A box that is over 1 / least times as large cannot reach the threshold.
            reach_x = min(widest, (a[k, 2] - a[k, 0]) / max(least, 1e-9)) / 2
            reach_y = min(tallest, (a[k, 3] - a[k, 1]) / max(least, 1e-9)) / 2
            x1 = _cell((a[k, 0] - reach_x - left) * across, side)
            x2 = _cell((a[k, 2] + reach_x - left) * across, side)
            y1 = _cell((a[k, 1] - reach_y - top) * down, side)
            y2 = _cell((a[k, 3] + reach_y - top) * down, side)
            for y in range(y1, y2 + 1):
                for x in range(x1, x2 + 1):
                    j = first_in_cell[y * side + x]
                    while j >= 0:
                        overlap = iou(a, k, b, b_rows[j])
                        if overlap > 0 and overlap >= least:
                            if count < room:
                                rows[count], columns[count], overlaps[count] = i, j, overlap
                            count += 1
                        j = next_in_cell[j]
        if count <= room:
            return rows[:count], columns[:count], overlaps[:count]
        room = count


@kernel
def _cell(position: float, side: int) -> int:
    return int(min(position, side - 1.0)) if position > 0 else 0  # NaN lands in the grid too
