"""What passes between a sweep and the process that does its tracking."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.trackers.visual.follower import Follower


@dataclass(frozen=True)
class Plan:
    """One run."""

    index: int
    follower: type[Follower]
    detections: Boxes
    stride: int
    scale: float
    last_frame: int
    min_overlap: float
    max_jump: float
    max_missed: int | None

    def needed_frames(self) -> NDArray[np.bool_]:
        """By frame number, whether a track could be alive. Empty water need not be decoded."""
        seeds = np.unique(self.detections.frame)
        life = self.last_frame if self.max_missed is None else (self.max_missed + 1) * self.stride
        change = np.zeros(self.last_frame + 2, np.int32)
        change[seeds] += 1
        np.subtract.at(change, np.minimum(seeds + life, self.last_frame) + 1, 1)
        return change.cumsum()[:-1] > 0


@dataclass(frozen=True)
class Outcome:
    """A run's tracks, or the message that says why it has none."""

    index: int
    tracks: Boxes | None = None
    error: str | None = None
    decode_seconds: float = 0.0
    track_seconds: float = 0.0


class Pulse(NamedTuple):
    fraction: float
    steps: int
    """Rises while the work goes on."""
    busy: frozenset[int]
    """The runs whose trackers are in the middle of a step."""
