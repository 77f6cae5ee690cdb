"""With video: the links that following the image suggests."""

import numpy as np

from uwdash.matching import Floats, Ints, best_pairs
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.remora.sightings import Sightings
from uwdash.trackers.remora.trails import Trails

LEAST_OVERLAP = 0.25
GROWTH = 0.5
"""The share of a trail's growth that is believed, before any link has put it to the test."""
FOLLOWED = 6.0
"""The log odds for a link to which the image clearly leads."""
CLEAR = 1.2
"""A lead is clear when its two trails' IoUs add up to this much more than any rival's."""


def leads_of(seen: Sightings, trails: Trails | None) -> Floats:
    """For each sighting, the later and the earlier one to which the image leads, or -1.

    A third column has the log odds that the lead to the later one adds.
    """
    leads = np.full((len(seen), 3), (-1.0, -1.0, 0.0))
    if trails is None:
        return leads
    later, earlier, odds = leads.T
    ahead, behind = (_end_of(seen, trail[:, -1]) for trail in trails)
    # Either trail may arrive at the other's box. Across one miss, the two must meet half-way.
    meetings = {1: [(ahead, seen.corners), (seen.corners, behind)], 2: [(ahead, behind)]}
    for span, ways in meetings.items():
        for step in np.unique(seen.step):
            rows, columns = (
                np.arange(*np.searchsorted(seen.step, [at, at + 1])) for at in (step, step + span)
            )
            rows, columns = rows[later[rows] < 0], columns[earlier[columns] < 0]
            overlaps = _overlaps(rows, columns, ways)
            i, j, margin = _best(*overlaps, len(rows), len(columns))
            later[rows[i]], earlier[columns[j]] = columns[j], rows[i]
            odds[rows[i]] = np.interp(margin, (0, CLEAR), (0, FOLLOWED))
    return leads


def _end_of(seen: Sightings, change: Trails) -> Floats:
    """The corners of what is in view of each box after this change. NaN if nothing is."""
    centre, half = seen.centre + change[:, :2], seen.box[:, 2:] * np.exp(GROWTH * change[:, 2:]) / 2
    corners = seen.within_view(np.hstack([centre - half, centre + half]))
    return np.where((corners[:, 2:] > corners[:, :2]).all(axis=1, keepdims=True), corners, np.nan)


def _overlaps(
    rows: Ints, columns: Ints, ways: list[tuple[Floats, Floats]]
) -> tuple[Ints, Ints, Floats]:
    """The places in `rows` and `columns` that overlap, and their IoUs summed over the ways."""
    keys, overlaps = [np.empty(0, np.int64)], [np.empty(0)]
    for earlier, later in ways:
        left = np.flatnonzero(~np.isnan(earlier[rows, 0]))
        right = np.flatnonzero(~np.isnan(later[columns, 0]))
        if len(left) and len(right):
            i, j, iou = overlapping_pairs(earlier, rows[left], later, columns[right], LEAST_OVERLAP)
            keys.append(left[i] * len(columns) + right[j])
            overlaps.append(iou)
    pairs, pair = np.unique(np.concatenate(keys), return_inverse=True)
    i, j = np.divmod(pairs, max(len(columns), 1))
    return i, j, np.bincount(pair, np.concatenate(overlaps)).astype(np.float64)


def _best(i: Ints, j: Ints, overlap: Floats, rows: int, columns: int) -> tuple[Ints, Ints, Floats]:
    """The best one-to-one pairs, and each one's margin: where animals cross, trails jump ship."""
    chosen = best_pairs(i, j, overlap, columns)
    chosen, rivals = chosen[chosen >= 0], overlap.copy()
    rivals[chosen] = 0
    in_row, in_column = np.zeros(rows), np.zeros(columns)
    np.maximum.at(in_row, i, rivals)
    np.maximum.at(in_column, j, rivals)
    i, j = i[chosen], j[chosen]
    return i, j, overlap[chosen] - np.maximum(in_row[i], in_column[j])
