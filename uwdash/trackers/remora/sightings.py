"""The detections as remora sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, iou
from uwdash.trackers.core.tracker import TrackerInput

Mask = NDArray[np.bool_]
Looks = NDArray[np.float32]

FAINTEST = 0.1
"""Detections below this share of the detector's best score are left out."""
AT_EDGE = 0.5
"""An animal may be coming or going when the border is nearer than this share of its side."""
CUT = 0.1
"""The border may have cut a box that is nearer to it than this share of its side."""


@dataclass(frozen=True)
class Sightings:
    """One row a detection, sorted by frame and then from left to right."""

    source: Ints
    """The row of the tracker's input that each came from."""
    frame: Ints
    corners: Floats
    confidence: Floats
    score: Floats
    """The confidence as a share of what this detector gives its best boxes."""
    species: Ints
    looks: Looks
    """A unit vector for each. Without video the vectors have no elements."""
    view: Floats
    """The corners of the image or, where its size is unknown, of all the detections."""
    stride: int
    sway: Floats
    """How far the camera's jolts have shifted each, in x and y."""

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def diagonal(self) -> float:
        return float(np.hypot(*(self.view[2:] - self.view[:2])))

    @cached_property
    def step(self) -> Ints:
        return (self.frame - 1) // self.stride

    @cached_property
    def box(self) -> Floats:
        """Centre without sway, width and height: the four axes that are filtered."""
        x1, y1, x2, y2 = self.corners.T
        return np.column_stack([*(self.centre - self.sway).T, x2 - x1, y2 - y1])

    @cached_property
    def centre(self) -> Floats:
        """Where each lies in its image, sway and all."""
        x1, y1, x2, y2 = self.corners.T
        return np.column_stack([(x1 + x2) / 2, (y1 + y2) / 2])

    @cached_property
    def area(self) -> Floats:
        return self.box[:, 2] * self.box[:, 3]

    @cached_property
    def unit(self) -> Floats:
        """The length in which each axis's noise and speed are measured: between side and size."""
        size = np.sqrt(self.area)
        across, down = np.sqrt(self.box[:, 2] * size), np.sqrt(self.box[:, 3] * size)
        return np.column_stack([across, down, across, down])

    @cached_property
    def margin(self) -> Floats:
        """The distance to the nearest border in x and in y, as a share of the box's side."""
        x1, y1, x2, y2 = self.corners.T
        left, top, right, bottom = self.view
        across, down = np.minimum(x1 - left, right - x2), np.minimum(y1 - top, bottom - y2)
        return np.array([across / (x2 - x1), down / (y2 - y1)])

    @cached_property
    def at_edge(self) -> Mask:
        return np.minimum(*self.margin) < AT_EDGE

    @cached_property
    def cut(self) -> Mask:
        """Whether the border cuts each box: one row for x, one for y."""
        return self.margin < CUT

    def within_view(self, corners: Floats) -> Floats:
        return corners.clip(np.tile(self.view[:2], 2), np.tile(self.view[2:], 2))

    def cover(self, strength: Floats) -> Floats:
        """Each sighting's greatest IoU with one of its frame that has more strength."""
        return _cover(self.frame, self.corners, strength)


def sightings_of(given: TrackerInput) -> Sightings | None:
    """The usable detections, if there are any."""
    found = given.detections
    if not len(found):
        return None
    best = np.quantile(found.confidence, 0.95, method="higher")
    score = np.minimum(found.confidence / best, 1) if best > 0 else np.ones(len(found))
    x1, y1, x2, y2 = found.xyxy.T
    rows = np.flatnonzero((score >= FAINTEST) & (x2 > x1) & (y2 > y1))
    if not len(rows):
        return None
    across = (x1 + x2)[rows]
    rows = rows[np.argsort(found.frame[rows] + (across - across.min()) / (np.ptp(across) + 1))]
    looks = np.empty((len(found), 0)) if given.embeddings is None else given.embeddings
    size = given.footage.size
    view = [0, 0, *size] if size else [x1.min(), y1.min(), x2.max(), y2.max()]
    return Sightings(
        source=rows,
        frame=found.frame[rows],
        corners=found.xyxy.take(rows, axis=0),
        confidence=found.confidence[rows],
        score=score[rows],
        species=found.species[rows].astype(np.int64),
        looks=looks.take(rows, axis=0).astype(np.float32, copy=False),
        view=np.array(view, np.float64),
        stride=_spacing(found.frame, given.stride),
        sway=np.zeros((len(rows), 2)),
    )


def _spacing(frame: Ints, stride: int) -> int:
    """The stride, or the longer one at which the detector evidently ran."""
    gaps = np.diff(frame)
    gaps = gaps[gaps > 0]
    common = int(np.gcd.reduce(gaps))
    return common if np.count_nonzero(gaps == common) >= 8 else stride


@kernel
def _cover(frame: Ints, corners: Floats, strength: Floats) -> Floats:
    cover = np.zeros(len(frame))
    for row in range(len(frame)):
        reach = 3 * corners[row, 2] - corners[row, 0]
        for other in range(row + 1, len(frame)):
            if frame[other] != frame[row] or corners[other, 0] + corners[other, 2] > reach:
                break
            weaker = row if strength[row] < strength[other] else other
            cover[weaker] = max(cover[weaker], iou(corners, row, corners, other))
    return cover
