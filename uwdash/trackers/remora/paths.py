"""Turns the chains that were kept into tracks with a box on every frame."""

from dataclasses import dataclass, replace

import numpy as np

from uwdash.boxes import Boxes
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.fitting import axes_of
from uwdash.trackers.remora.motion import fit_motion
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.smoothing import smooth

LONGEST_FILL = 30
"""Frames, or three strides if that is more. An animal that was lost for longer gets no box."""
LIVELINESS = 1.5
"""Smoothing allows for animals this much faster than the fit, since it follows the calm ones."""
STRAYED = 0.3
"""A trail that misses the track by this share of the box's size followed something else."""


@dataclass(frozen=True)
class Timetable:
    """The frames that get a box, in runs of consecutive frames of one chain."""

    nearest: Ints
    """The chain's sighting that is nearest in time."""
    away: Ints
    """Frames from that sighting."""
    bounds: Ints
    """Where each run begins, and where the last one ends."""


def tracks_of(
    chains: Chains,
    rows: Ints,
    trails: Floats | None,
    given: TrackerInput,
    options: RemoraParameters,
) -> Boxes:
    """The tracks of the sightings in `rows`, which are whole chains, one after another."""
    seen, found = chains.seen, given.detections
    times = _timetable(chains, rows, given, options.extend_ends)
    frame = seen.frame[times.nearest] + times.away
    box = _smoothed(chains, seen.box, times, options)
    for axis, sway in enumerate(seen.sway.T):
        box[:, axis] += np.interp(frame, seen.frame, sway)
    if trails is not None:
        box[:, :2] = _along_trails(chains, box[:, :2], times, trails, options)
    source = seen.source[times.nearest]
    return Boxes.of(
        frame,
        _corners(box, seen.box.take(times.nearest, axis=0)),
        chains.label[times.nearest],
        np.where(times.away == 0, found.confidence[source], np.nan),
        found.species[source],
        found.species_names,
        stated=found.stated,
    )


def _timetable(chains: Chains, rows: Ints, given: TrackerInput, extend: bool) -> Timetable:
    stride, frame = chains.seen.stride, chains.seen.frame[rows]
    gap = np.diff(frame)
    filled = (np.diff(chains.label[rows]) == 0) & (gap <= max(3 * stride + 1, LONGEST_FILL))
    # An animal came, on average, half a stride before it was first detected.
    behind = np.minimum(stride // 2, frame - given.steps[0]) * extend
    remaining = given.last_frame - frame
    ahead = np.where(remaining < stride, remaining, (stride - 1) // 2) * extend
    behind[1:][filled], ahead[:-1][filled] = (gap[filled] - 1) // 2, gap[filled] // 2
    count = behind + 1 + ahead
    ends = np.cumsum(count)
    away = np.arange(ends[-1]) - np.repeat(ends - 1 - ahead, count)
    bounds = np.concatenate([[0], ends[:-1][~filled], ends[-1:]])
    return Timetable(np.repeat(rows, count), away, bounds)


def _smoothed(chains: Chains, box: Floats, times: Timetable, options: RemoraParameters) -> Floats:
    motion = fit_motion(chains, box, options.fit_motion)
    motion = replace(motion, speed=LIVELINESS * motion.speed)
    axes, step = axes_of(chains.seen, box, motion), motion.transitions(np.array([1]))
    return smooth(times.bounds, times.nearest, times.away, axes, step)


def _along_trails(
    chains: Chains, centre: Floats, times: Timetable, trails: Floats, options: RemoraParameters
) -> Floats:
    """Centres that move from frame to frame as the image does, and still meet the detections."""
    seen, place = chains.seen, np.arange(len(centre))
    detected = np.flatnonzero(times.away == 0)
    rows = times.nearest[detected]
    run = np.repeat(np.arange(len(times.bounds) - 1), np.diff(times.bounds))
    reach = np.minimum(seen.stride, times.bounds[run[detected] + 1] - 1 - detected)
    missed = centre[detected + reach] - centre[detected] - trails[rows, reach]
    sound = (np.abs(missed) < STRAYED * seen.unit[rows, :2]).all(axis=1)
    latest = np.maximum(np.searchsorted(detected, place) - 1, 0)
    age = place - detected[latest]
    followed = np.flatnonzero(sound[latest] & (age > 0) & (age <= reach[latest]))
    row, age = rows[latest[followed]], age[followed]
    moves = np.diff(centre, axis=0, prepend=0)
    moves[followed] = trails[row, age] - trails[row, age - 1]
    guide = np.cumsum(moves, axis=0)
    # What the image does not explain is small and slow, and so it is smoothed hard.
    rest = np.zeros_like(seen.box)
    rest[rows, :2] = seen.box[rows, :2] + seen.sway[rows] - guide[detected]
    return guide + _smoothed(chains, rest, times, options)[:, :2]


def _corners(box: Floats, detected: Floats) -> Floats:
    x, y, width, height = box.T
    # A shrinking box must not be extended until it turns inside out.
    across = np.maximum(width, detected[:, 2] / 2) / 2
    down = np.maximum(height, detected[:, 3] / 2) / 2
    return np.column_stack([x - across, y - down, x + across, y + down])
