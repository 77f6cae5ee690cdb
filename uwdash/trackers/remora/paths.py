"""Turns the chains that were kept into tracks with a box on every frame."""

from dataclasses import dataclass

import numpy as np

from uwdash.boxes import Boxes
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.fitting import axes_of, examples_in
from uwdash.trackers.remora.motion import fit_motion
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.smoothing import smooth

LONGEST_FILL = 30
"""Frames, or three strides if that is more. An animal that was lost for longer gets no box."""
SQ = 1.0


@dataclass(frozen=True)
class Timetable:
    """The frames that get a box, in runs of consecutive frames of one chain."""

    nearest: Ints
    """The chain's sighting that is nearest in time."""
    away: Ints
    """Frames from that sighting."""
    bounds: Ints
    """Where each run begins, and where the last one ends."""


def timetable(chains: Chains, rows: Ints, given: TrackerInput, extend: bool) -> Timetable:
    stride, frame = given.stride, chains.seen.frame[rows]
    gap = np.diff(frame)
    filled = (np.diff(chains.label[rows]) == 0) & (gap <= max(3 * stride + 1, LONGEST_FILL))
    # An animal came, on average, half a stride before it was first detected.
    behind = np.minimum(extend * (stride // 2), frame - given.steps[0])
    ahead = np.where(frame == given.steps[-1], given.last_frame - frame, (stride - 1) // 2) * extend
    behind[1:][filled], ahead[:-1][filled] = (gap[filled] - 1) // 2, gap[filled] // 2
    count = behind + 1 + ahead
    ends = np.cumsum(count)
    away = np.arange(ends[-1]) - np.repeat(ends - 1 - ahead, count)
    bounds = np.concatenate([[0], ends[:-1][~filled], ends[-1:]])
    return Timetable(np.repeat(rows, count), away, bounds)


def tracks_of(chains: Chains, rows: Ints, given: TrackerInput, options: RemoraParameters) -> Boxes:
    seen, found = chains.seen, given.detections
    times = timetable(chains, rows, given, options.extend_ends)
    box = _smoothed(chains, seen.box, times, options)
    source = seen.source[times.nearest]
    return Boxes.of(
        seen.frame[times.nearest] + times.away,
        _corners(box, seen.box.take(times.nearest, axis=0)),
        chains.label[times.nearest],
        np.where(times.away == 0, found.confidence[source], np.nan),
        found.species[source],
        found.species_names,
        stated=found.stated,
    )


def _smoothed(chains: Chains, box: Floats, times: Timetable, options: RemoraParameters) -> Floats:
    seen, rows = chains.seen, examples_in(chains)
    motion = fit_motion(chains, box, rows if options.fit_motion else rows[:0])
    axes = axes_of(seen, box, motion, 0.0, np.zeros(2), np.ones(2))
    axes[..., 2] *= SQ
    return smooth(times.bounds, times.nearest, times.away, axes, motion.transitions(np.array([1])))


def _corners(box: Floats, detected: Floats) -> Floats:
    x, y, width, height = box.T
    # A shrinking box must not be extended until it turns inside out.
    across, down = (
        np.maximum(width, detected[:, 2] / 2) / 2,
        np.maximum(height, detected[:, 3] / 2) / 2,
    )
    return np.column_stack([x - across, y - down, x + across, y + down])
