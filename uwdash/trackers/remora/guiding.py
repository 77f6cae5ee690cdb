"""With video: bends each track's path the way its image went between detections."""

import numpy as np

from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.timetable import Timetable

STRAYED = 0.5
"""A trail that misses the track by this share of the box's size followed something else."""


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
    sound &= ~seen.cut.any(axis=0)[times.nearest[detected + reach]]

    latest = np.maximum(np.searchsorted(detected, place) - 1, 0)
    age = place - detected[latest]
    followed = np.flatnonzero(sound[latest] & (age > 0) & (age <= reach[latest]))
    row, age = rows[latest[followed]], age[followed]
    moves = np.diff(centre, axis=0, prepend=0)
    correction = trails[row, age] - trails[row, age - 1] - moves[followed]
    moves[followed] += _trust(chains, trails, rows[sound]) * correction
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
    # Squared, since keeping only the trails that met their track flatters them.
    return float(np.clip((detected * followed).sum() / ((followed**2).sum() + 1e-9), 0, 1)) ** 2
