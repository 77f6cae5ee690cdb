"""The frames on which a track may get a box: its short gaps, and up to a stride beyond each end."""

from dataclasses import dataclass

import numpy as np

from uwdash.matching import Ints
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains

LONGEST_FILL = 30
"""Frames, or three strides if that is more. An animal that was lost for longer gets no box."""


@dataclass(frozen=True)
class Timetable:
    """One row a box, in runs of consecutive frames of one chain."""

    nearest: Ints
    """The chain's sighting that is nearest in time."""
    away: Ints
    """Frames from that sighting."""
    bounds: Ints
    """Where each run begins, and where the last one ends."""


def timetable(chains: Chains, rows: Ints, given: TrackerInput, extend: bool) -> Timetable:
    stride, frame = chains.seen.stride, chains.seen.frame[rows]
    gap = np.diff(frame)
    filled = (np.diff(chains.label[rows]) == 0) & (gap <= max(3 * stride + 1, LONGEST_FILL))
    behind = np.minimum(stride - 1, frame - given.steps[0]) * extend
    ahead = np.minimum(stride - 1, given.last_frame - frame) * extend
    behind[1:][filled], ahead[:-1][filled] = (gap[filled] - 1) // 2, gap[filled] // 2
    count = behind + 1 + ahead
    ends = np.cumsum(count)
    away = np.arange(ends[-1]) - np.repeat(ends - 1 - ahead, count)
    bounds = np.concatenate([[0], ends[:-1][~filled], ends[-1:]])
    return Timetable(np.repeat(rows, count), away, bounds)
