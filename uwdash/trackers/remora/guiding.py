"""With video: bends each track's path the way its image went between detections."""

import numpy as np

from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.sightings import Mask
from uwdash.trackers.remora.timetable import Timetable
from uwdash.trackers.remora.trails import AHEAD, BEHIND, Trails

STRAYED = 0.5
"""A trail that misses the track by this share of the box's size followed something else."""


def guided(chains: Chains, box: Floats, times: Timetable, trails: Trails) -> Floats:
    """Boxes for each run that change as the trails do, and as `box` does where there are none.

    They drift away from the detections, as the trails' errors add up.
    """
    sound = _sound(chains, trails)
    moves = np.diff(box, axis=0, prepend=0)
    known, followed = _followed_moves(chains, times, trails, sound)
    course, growth = _trust(chains, trails, sound)
    size = np.maximum(box[known, 2:], chains.seen.box[times.nearest[known], 2:] / 2)
    moves[known, :2] += course * (followed[:, :2] - moves[known, :2])
    moves[known, 2:] += growth * (followed[:, 2:] * size - moves[known, 2:])
    return np.cumsum(moves, axis=0)


def _followed_moves(
    chains: Chains, times: Timetable, trails: Trails, sound: Mask
) -> tuple[Ints, Floats]:
    """The places that a trail reaches, and the change into each. The nearer trail counts more."""
    stride, place = chains.seen.stride, np.arange(len(times.away))
    detected = np.flatnonzero(times.away == 0)
    run = np.searchsorted(times.bounds, place, "right")
    coming = np.searchsorted(detected, place)
    total, say = np.zeros((len(place), 3)), np.zeros(len(place))
    for way, sign, origin in ((AHEAD, 1, coming - 1), (BEHIND, -1, coming)):
        origin = detected[origin.clip(0, len(detected) - 1)]
        age, row = sign * (place - origin) + (way == BEHIND), times.nearest[origin]
        used = np.flatnonzero((run[origin] == run) & (age > 0) & (age <= stride) & sound[way, row])
        row, age = row[used], age[used]
        change = sign * (trails[way, row, age] - trails[way, row, age - 1])
        weight = (stride + 1 - age) * ~np.isnan(change[:, 0])
        total[used] += weight[:, None] * np.nan_to_num(change)
        say[used] += weight
    known = np.flatnonzero(say)
    return known, total[known] / say[known, None]


def _sound(chains: Chains, trails: Trails) -> Mask:
    """`[way, sighting]`: whether the trail kept to its animal, as far as the chain can tell."""
    seen = chains.seen
    tested, met = np.zeros((2, 2, len(seen)), np.bool_)
    for way, neighbour in ((AHEAD, chains.after), (BEHIND, chains.before)):
        span = np.abs(seen.step[neighbour] - seen.step)
        travelled = trails[way, :, -1, :2]
        # Across a miss, the neighbour's own trail covers the rest of the way.
        travelled = travelled - np.where(span[:, None] == 2, trails[1 - way, neighbour, -1, :2], 0)
        missed = np.abs(seen.centre[neighbour] - seen.centre - travelled)
        slack = STRAYED * np.maximum(seen.unit, seen.unit[neighbour])[:, :2]
        tested[way] = (neighbour >= 0) & (span <= 2) & ~np.isnan(missed[:, 0])
        met[way] = (missed < slack).all(axis=1)
    # A trail with nothing to meet is as good as the other one from its sighting.
    return np.where(tested, met, met[::-1] | ~tested[::-1])


def _trust(chains: Chains, trails: Trails, sound: Mask) -> tuple[float, float]:
    """From 0 to 1: how far the detections bear out the trails' changes of course, and of size."""
    seen, ends = chains.seen, trails[:, :, -1]
    whole = np.asarray(~seen.cut.any(axis=0))
    usable = sound & ~np.isnan(ends[..., 0])
    for way, neighbour in ((AHEAD, chains.after), (BEHIND, chains.before)):
        usable[way] &= (neighbour >= 0) & (np.abs(seen.step[neighbour] - seen.step) == 1)
        usable[way] &= whole & whole[neighbour]
    rows = np.flatnonzero(usable.all(axis=0))
    centre, unit = seen.centre, seen.unit[rows, :2]
    bend = centre[chains.before[rows]] - 2 * centre[rows] + centre[chains.after[rows]]
    course = _share(bend / unit, ends[:, rows, :2].sum(axis=0) / unit)
    rows = np.flatnonzero(usable[AHEAD])
    grown = np.log(seen.area[chains.after[rows]] / seen.area[rows]) / 2
    return course, _share(grown, ends[AHEAD, rows, 2])


def _share(detected: Floats, followed: Floats) -> float:
    # Squared, since keeping only the trails that met their track flatters them. With
    # nothing to check, they are believed.
    slope = ((detected * followed).sum() + 0.05) / ((followed**2).sum() + 0.05)
    return float(np.clip(slope, 0, 1)) ** 2
