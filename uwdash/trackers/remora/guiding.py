"""With video: bends each track's path the way its image went between detections."""

import numpy as np

from uwdash.matching import Floats, Ints, best_pairs
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.sightings import Sightings
from uwdash.trackers.remora.timetable import Timetable

LEAST_OVERLAP = 0.25
ONSET = 4
"""The frames of a trail that give the velocity with which it began."""
STRAYED = 0.5
"""A trail that misses the track by this share of the box's size followed something else."""


def led_to(seen: Sightings, trails: Floats) -> Ints:
    """The sighting of the next step that each trail ends on, or -1."""
    ends = seen.corners + np.tile(trails[:, -1], 2)
    targets = np.full(len(seen), -1)
    for step in np.unique(seen.step):
        begin, middle, end = np.searchsorted(seen.step, [step, step + 1, step + 2])
        rows = begin + np.flatnonzero(~np.isnan(ends[begin:middle, 0]))
        if len(rows) and end > middle:
            columns = np.arange(middle, end)
            pairs = overlapping_pairs(ends, rows, seen.corners, columns, LEAST_OVERLAP)
            chosen = best_pairs(*pairs, len(columns))
            targets[rows[pairs[0][chosen[chosen >= 0]]]] = columns[chosen >= 0]
    return targets


def guided(chains: Chains, centre: Floats, times: Timetable, trails: Floats) -> Floats:
    """A path for each run that moves as the trails do, and as `centre` does where there are none.

    It drifts away from the detections, as the trails' errors add up.
    """
    seen, place = chains.seen, np.arange(len(centre))
    detected = np.flatnonzero(times.away == 0)
    rows = times.nearest[detected]
    run_end = times.bounds[np.searchsorted(times.bounds, detected, "right")]
    reach = np.minimum(seen.stride, run_end - 1 - detected)
    missed = centre[detected + reach] - centre[detected] - trails[rows, reach]
    sound = (np.abs(missed) < STRAYED * seen.unit[rows, :2]).all(axis=1)
    # At the end of a chain too short to show its own course, the trail is the better witness.
    sound |= (
        (chains.after[rows] < 0) & (chains.length[chains.label[rows]] < 3) & ~np.isnan(missed[:, 0])
    )
    sound &= ~seen.cut[:, times.nearest[detected + reach]].any(axis=0)

    latest = np.maximum(np.searchsorted(detected, place) - 1, 0)
    age = place - detected[latest]
    followed = np.flatnonzero(sound[latest] & (age > 0) & (age <= reach[latest]))
    row, age = rows[latest[followed]], age[followed]
    moves = np.diff(centre, axis=0, prepend=0)
    correction = trails[row, age] - trails[row, age - 1] - moves[followed]
    moves[followed] += _trust(chains, trails, rows[sound]) * correction
    # Before a chain's first sighting, it came as it went on.
    nearest = times.nearest
    early = np.flatnonzero((times.away <= 0) & (chains.before[nearest] < 0))
    onset = trails[nearest[early], ONSET] / ONSET
    moves[early] = np.where(np.isnan(onset), moves[early], onset)
    return np.cumsum(moves, axis=0)


def _trust(chains: Chains, trails: Floats, rows: Ints) -> float:
    """From 0 to 1: how far the detections bear out the changes of course in these trails."""
    seen = chains.seen
    sound = np.zeros(len(seen), np.bool_)
    sound[rows] = ~np.isnan(trails[rows, -1, 0])
    before, after = chains.before[rows], chains.after[rows]
    whole = (before >= 0) & (after >= 0) & (seen.step[after] - seen.step[before] == 2)
    whole &= sound[rows] & sound[before]
    before, rows, after = before[whole], rows[whole], after[whole]
    centre, unit = seen.centre, seen.unit[rows, :2]
    detected = (centre[before] - 2 * centre[rows] + centre[after]) / unit
    followed = (trails[rows, -1] - trails[before, -1]) / unit
    # Squared, since keeping only the trails that met their track flatters them. With
    # no change of course to check, they are believed.
    return (
        float(np.clip(((detected * followed).sum() + 0.05) / ((followed**2).sum() + 0.05), 0, 1))
        ** 2
    )
