"""Which tracks count an animal: true counts, repeats, false counts and missed animals."""

from dataclasses import dataclass

import numpy as np

from uwdash.matching import Ints
from uwdash.scoring.overlaps import EPSILON, Overlaps

_SHARING_IOU = 0.2
"""A loose box still counts the animal."""
TRUE, REPEAT, FALSE = range(3)
"""Indexes into `glossary.TRACK_OUTCOMES`."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    of_track: Ints
    counted_by: Ints
    """Each animal's true track, or -1 if it was missed."""


def count_outcomes(overlaps: Overlaps) -> Outcomes:
    tracks = overlaps.tracks
    sharing = overlaps.where(overlaps.iou >= _SHARING_IOU - EPSILON)
    box_shares = np.zeros(len(tracks.owner))
    box_shares[sharing.track_row] = 1
    false = 2 * np.bincount(tracks.owner, box_shares, len(tracks)) < tracks.lengths
    frames = sharing.frames_by_link() * ~false[sharing.link_track]
    # Of pairings with equally many shared frames, the one that counts more animals wins.
    links = sharing.best_links(frames + (frames > 0) / (len(overlaps.truth) + 1))
    of_track = np.where(false, FALSE, REPEAT)
    of_track[sharing.link_track[links]] = TRUE
    counted_by = np.full(len(overlaps.truth), -1)
    counted_by[sharing.link_animal[links]] = sharing.link_track[links]
    return Outcomes(of_track, counted_by)
