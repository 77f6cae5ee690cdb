"""Joins broken tracks by their motion and size alone. Nothing is learned, and no image is used."""

from dataclasses import replace

import numpy as np

from uwdash.boxes import Boxes
from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, best_pairs

FIT = 10
"""Boxes at each end of a track that give its velocity there."""
LARGEST_MISS = 1.0
"""How far, in body sizes, two pieces may miss each other half-way across the gap."""
LARGEST_GROWTH = 2.0


def link_tracks(tracks: Boxes, longest_gap: int) -> Boxes:
    """Give one id to pieces that continue each other. Ids must run from 1 by appearance."""
    order = np.argsort(tracks.id, kind="stable")
    bounds = np.cumsum(np.bincount(tracks.id))
    first, last = bounds[:-1], bounds[1:] - 1
    starts = _motion(tracks, order[first], order[np.minimum(first + FIT - 1, last)])
    ends = _motion(tracks, order[last], order[np.maximum(last - FIT + 1, first)])
    soonest = np.searchsorted(starts[:, 0], ends[:, 0], side="right")
    latest = np.searchsorted(starts[:, 0], ends[:, 0] + longest_gap + 1, side="right")
    earlier, later, gains = _continuations(ends, starts, soonest, latest)
    chosen = best_pairs(earlier, later, gains, len(starts))
    root = np.arange(len(starts))
    for piece in np.flatnonzero(chosen >= 0):
        root[piece] = root[earlier[chosen[piece]]]
    return replace(tracks, id=root[tracks.id - 1] + 1)


def _motion(tracks: Boxes, tip: Ints, inner: Ints) -> Floats:
    """Columns: frame, centre x and y, velocity x and y, and size, at one tip of each track."""
    centres = tracks.centres
    elapsed = tracks.frame[tip] - tracks.frame[inner]
    velocity = (centres[tip] - centres[inner]) / np.where(elapsed, elapsed, 1)[:, None]
    size = np.sqrt(np.prod(tracks.xyxy[tip, 2:] - tracks.xyxy[tip, :2], axis=1))
    return np.column_stack([tracks.frame[tip], centres[tip], velocity, size])


@kernel
def _continuations(
    ends: Floats, starts: Floats, soonest: Ints, latest: Ints
) -> tuple[Ints, Ints, Floats]:
    """Pairs of an end and a later start whose paths meet in the middle of the gap."""
    earlier, later, gains = [], [], []
    for a in range(len(ends)):
        for b in range(soonest[a], latest[a]):
            half = (starts[b, 0] - ends[a, 0]) / 2
            dx = ends[a, 1] - starts[b, 1] + half * (ends[a, 3] + starts[b, 3])
            dy = ends[a, 2] - starts[b, 2] + half * (ends[a, 4] + starts[b, 4])
            small, large = min(ends[a, 5], starts[b, 5]), max(ends[a, 5], starts[b, 5])
            reach = LARGEST_MISS * (small + large) / 2
            if dx * dx + dy * dy < reach * reach and large < LARGEST_GROWTH * small:
                earlier.append(a)
                later.append(b)
                # A short gap is the likelier one, or a link would leap over the piece between.
                gains.append((1 - np.sqrt(dx * dx + dy * dy) / reach) / np.sqrt(half))
    return np.array(earlier), np.array(later), np.array(gains)
