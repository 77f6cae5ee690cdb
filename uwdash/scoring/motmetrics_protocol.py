"""The CLEAR matching as py-motmetrics does it, by py-motmetrics."""

from itertools import pairwise

import numpy as np
from motmetrics import MOTAccumulator

from uwdash.scoring.assignment import frame_bounds, frame_matrix
from uwdash.scoring.individuals import Mask
from uwdash.scoring.overlaps import Overlaps


def match_by_motmetrics(pairs: Overlaps) -> Mask:
    """Which of the pairs that reach the threshold get a MATCH or SWITCH event.

    The accumulator sees only the frames that it has something to decide in. One with no pairs
    leaves it as it was, and one with the same pairs as the last gets the same answer.
    """
    accumulator = MOTAccumulator()
    decided_by = np.arange(len(pairs.link))
    last_links, last_rows = b"", slice(0)
    for first, end in pairwise(frame_bounds(pairs).tolist()):
        rows = slice(first, end)
        links = pairs.link[rows].tobytes()
        if links == last_links:
            decided_by[rows] = decided_by[last_rows]
        else:
            _update(accumulator, pairs, rows)
            last_links, last_rows = links, rows

    events = accumulator.events
    events = events[events["Type"].isin(["MATCH", "SWITCH"])]
    frame = events.index.get_level_values("FrameId").to_numpy(np.int64)
    animal, track = events["OId"].to_numpy(np.int64), events["HId"].to_numpy(np.int64)
    tracks = len(pairs.tracks)
    link_keys = pairs.link_animal * tracks + pairs.link_track
    order = np.argsort(link_keys)
    link = order[np.searchsorted(link_keys, animal * tracks + track, sorter=order)]
    chosen = np.isin(pairs.frame * len(order) + pairs.link, frame * len(order) + link)
    return chosen[decided_by]


def _update(accumulator: MOTAccumulator, pairs: Overlaps, rows: slice) -> None:
    shape, i, j = frame_matrix(pairs, rows)
    distances = np.full(shape, np.nan)
    distances[i, j] = 1 - pairs.iou[rows]
    top, left = pairs.truth_row[rows.start] - i[0], pairs.track_row[rows.start] - j[0]
    accumulator.update(
        pairs.truth.owner[top : top + shape[0]],
        pairs.tracks.owner[left : left + shape[1]],
        distances,
        frameid=int(pairs.truth.boxes.frame[top]),
    )
