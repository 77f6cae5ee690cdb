"""How far a track goes on beyond its first and its last detection."""

import numpy as np

from uwdash.matching import Floats
from uwdash.trackers.remora.sightings import Mask, Sightings
from uwdash.trackers.remora.timetable import Timetable

IN_VIEW = 0.4
"""An animal has left when less than this share of its box is in the image."""


def likely_present(seen: Sightings, corners: Floats, times: Timetable, last_frame: int) -> Mask:
    """The boxes to keep, of runs that reach up to the detection frames on either side.

    An animal whose path crosses the border came or went there. Any other came, on average, half a
    stride before it was first detected, and went half a stride after.
    """
    gone = _area(seen.within_view(corners)) < IN_VIEW * _area(corners)
    detected = np.flatnonzero(times.away == 0)
    earliest, latest = times.bounds[:-1], times.bounds[1:]
    first = detected[np.searchsorted(detected, earliest)]
    last = detected[np.searchsorted(detected, latest) - 1]
    outside = np.concatenate([[-1], np.flatnonzero(gone), [len(gone)]])
    entry = outside[np.searchsorted(outside, first) - 1] + 1
    leaving = outside[np.searchsorted(outside, last, "right")]
    # After the last detection frame, nothing says that the animal is gone.
    stays = seen.frame[times.nearest[last]] + seen.stride > last_frame
    end = np.where(stays, latest, last + 1 + (seen.stride - 1) // 2)
    end = np.where(leaving < latest, leaving, end)
    begin = np.where(entry > earliest, entry, first - seen.stride // 2)
    place, lengths = np.arange(len(gone)), np.diff(times.bounds)
    return (place >= np.repeat(begin, lengths)) & (place < np.repeat(end, lengths))


def cut_as_detected(seen: Sightings, corners: Floats) -> Floats:
    """Cut at the border, unless this detector's own boxes reach past it."""
    if np.mean(seen.margin < -0.02) > 0.005:
        return corners
    inside = seen.within_view(corners)
    return np.where(_area(inside)[:, None] > 0, inside, corners)


def _area(corners: Floats) -> Floats:
    return (corners[:, 2] - corners[:, 0]) * (corners[:, 3] - corners[:, 1])
