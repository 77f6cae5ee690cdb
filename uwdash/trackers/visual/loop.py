"""The multi-object loop of one run: follow, end, re-seed, start."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

import numpy as np

from uwdash.boxes import Boxes
from uwdash.trackers.visual.plan import Plan
from uwdash.trackers.visual.trail import Box, Trail

_ROW = struct.Struct("8d")
_ROW_BYTES_IN_MEMORY = 2**17


@dataclass(slots=True)
class Track:
    id: int
    trail: Trail
    box: Box
    species: int
    confidence: float
    """Of this frame's detection. NaN when the box was followed."""
    missed: int = 0


class Loop:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.live: list[Track] = []
        self._started = 0
        self._rows = SpooledTemporaryFile(_ROW_BYTES_IN_MEMORY)  # noqa: SIM115

    def step(self, frame: int, trail_from: Callable[[Box], Trail]) -> None:
        """Finish a frame to which the trails of all live tracks have advanced."""
        self.live = [track for track in self.live if self._follow(track)]
        if (frame - 1) % self.plan.stride == 0:
            self._seed(self.plan.detections.between(frame, frame), trail_from)
        for track in self.live:
            self._rows.write(
                _ROW.pack(frame, track.id, *track.box, track.confidence, track.species)
            )

    def tracks(self) -> Boxes:
        with self._rows:
            self._rows.seek(0)
            rows = np.frombuffer(self._rows.read()).reshape(-1, 8)
        names = self.plan.detections.species_names
        return Boxes.of(rows[:, 0], rows[:, 2:6], rows[:, 1], rows[:, 6], rows[:, 7], names)

    def _follow(self, track: Track) -> bool:
        box = track.trail.box
        if box is None or jump(track.box, box) > self.plan.max_jump:
            return False
        track.box, track.confidence = box, math.nan
        return True

    def _seed(self, detections: Boxes, trail_from: Callable[[Box], Trail]) -> None:
        boxes = [tuple(box) for box in detections.xyxy.tolist()]
        owners = pair_by_overlap([track.box for track in self.live], boxes, self.plan.min_overlap)
        for track in self.live:
            track.missed += 1
        labels = zip(detections.species.tolist(), detections.confidence.tolist(), strict=True)
        for n, (box, label) in enumerate(zip(boxes, labels, strict=True)):
            if n in owners:
                self.live[owners[n]] = Track(self.live[owners[n]].id, trail_from(box), box, *label)
            else:
                self._started += 1
                self.live.append(Track(self._started, trail_from(box), box, *label))
        if self.plan.max_missed is not None:
            self.live = [track for track in self.live if track.missed <= self.plan.max_missed]


def jump(before: Box, after: Box) -> float:
    """How far the centre moved, in lengths of the box's longer side."""
    across = (after[0] + after[2] - before[0] - before[2]) / 2
    down = (after[1] + after[3] - before[1] - before[3]) / 2
    return math.hypot(across, down) / max(before[2] - before[0], before[3] - before[1], 1)


def pair_by_overlap(tracks: list[Box], detections: list[Box], least: float) -> dict[int, int]:
    """Each re-seeding detection's track, largest IoU first."""
    if not tracks or not detections:
        return {}
    a, b = np.array(tracks)[:, None], np.array(detections)[None]
    with np.errstate(all="ignore"):
        sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
        shared = np.maximum(sides, 0).prod(-1)
        areas = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1)
        overlap = shared / (areas - shared)
    pairs = np.argwhere(overlap >= least)
    owners: dict[int, int] = {}
    taken = set()
    for track, detection in pairs[np.argsort(-overlap[overlap >= least], kind="stable")].tolist():
        if track not in taken and detection not in owners:
            owners[detection] = track
            taken.add(track)
    return owners
