"""The one matcher: sparse overlaps and the best one-to-one pairing, for trackers and scoring."""

import numpy as np
from numpy.typing import NDArray

from uwdash.compiled import inline_kernel, kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@inline_kernel
def iou(a: Floats, i: int, b: Floats, j: int) -> float:
    """Intersection over union of box `a[i]` and box `b[j]`, both as corners."""
    width = max(0.0, min(a[i, 2], b[j, 2]) - max(a[i, 0], b[j, 0]))
    height = max(0.0, min(a[i, 3], b[j, 3]) - max(a[i, 1], b[j, 1]))
    shared = width * height
    area_a = (a[i, 2] - a[i, 0]) * (a[i, 3] - a[i, 1])
    area_b = (b[j, 2] - b[j, 0]) * (b[j, 3] - b[j, 1])
    return shared / (area_a + area_b - shared) if shared > 0 else 0.0


@kernel
def best_pairs(rows: Ints, columns: Ints, gains: Floats, column_count: int) -> Ints:
    """The one-to-one choice of candidate pairs with the greatest total gain.

    Pair k joins `rows[k]` to `columns[k]`; rows ascend and gains are positive. Returns the chosen
    k for each column, or -1. Each row follows its shortest augmenting path (Jonker and Volgenant),
    so the work depends on how many pairs compete, and no dense matrix is built.
    """
    chosen = np.full(column_count, -1, np.int64)
    price = np.zeros(column_count)
    distance = np.full(column_count, np.inf)
    reached_by = np.empty(column_count, np.int64)
    reached = np.empty(column_count, np.int64)
    first_pair = np.empty(len(rows), np.int64)
    held = np.full(len(rows), -1, np.int64)  # a row's column, stored at the row's first pair
    for k in range(len(rows)):
        first_pair[k] = first_pair[k - 1] if k and rows[k] == rows[k - 1] else k

    for start in range(len(rows)):
        if first_pair[start] != start:
            continue
        row, offset, settled, count = start, 0.0, 0, 0
        # A path may end at a free column, or by leaving one of its rows unpaired.
        shortest, unpaired_row, column = 0.0, start, -1
        while True:
            k = row
            while k < len(rows) and first_pair[k] == row:
                candidate = columns[k]
                length = offset - gains[k] + price[candidate]
                if length < distance[candidate] - 1e-13:
                    if distance[candidate] == np.inf:
                        reached[count] = candidate
                        count += 1
                    distance[candidate], reached_by[candidate] = length, k
                k += 1
            nearest = settled
            for n in range(settled + 1, count):
                length, least = distance[reached[n]], distance[reached[nearest]]
                # Of equals, a free column ends the search; a pile of like boxes would be cubic.
                if length < least or (
                    length == least and chosen[reached[n]] < 0 <= chosen[reached[nearest]]
                ):
                    nearest = n
            if settled == count or distance[reached[nearest]] >= shortest:
                column, held[unpaired_row] = held[unpaired_row], -1
                break
            column = reached[nearest]
            if chosen[column] < 0:
                shortest = distance[column]
                break
            reached[nearest], reached[settled] = reached[settled], column
            settled += 1
            row = first_pair[chosen[column]]
            offset = distance[column] + gains[chosen[column]] - price[column]
            # The price is settled against the final length below; no later path may reopen it.
            price[column] -= distance[column]
            distance[column] = -np.inf
            if offset < shortest:
                shortest, unpaired_row = offset, row

        for n in range(count):
            if n < settled:
                price[reached[n]] += shortest
            distance[reached[n]] = np.inf
        while column >= 0:
            chosen[column] = reached_by[column]
            row = first_pair[chosen[column]]
            column, held[row] = held[row], column
    return chosen
