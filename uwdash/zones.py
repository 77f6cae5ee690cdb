"""Exclusion zones, for reflections, laser dots and burnt-in text."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from uwdash.boxes import Boxes
from uwdash.config import Config

Point = tuple[float, float]


class Zone(Config):
    """A polygon, in pixels of the full-size image."""

    points: tuple[Point, ...]

    @field_validator("points")
    @classmethod
    def _encloses_something(cls, points: tuple[Point, ...]) -> tuple[Point, ...]:
        if len(points) < 3 or np.linalg.matrix_rank(np.subtract(points, points[0])) < 2:
            raise ValueError("a zone needs at least three corners that are not in one line")
        return points

    def contains(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        """The even-odd rule. Like a pixel, a zone holds its left and top edges only."""
        (left, top), (right, bottom) = np.min(self.points, 0), np.max(self.points, 0)
        x, y = points.T
        near = np.flatnonzero((x >= left) & (x < right) & (y >= top) & (y < bottom))
        x, y = x[near], y[near]
        odd = np.zeros(len(near), bool)
        for (x1, y1), (x2, y2) in zip(self.points, self.points[1:] + self.points[:1], strict=True):
            if y1 != y2:
                odd ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        inside = np.zeros(len(points), bool)
        inside[near] = odd
        return inside


def outside_zones(boxes: Boxes, zones: Iterable[Zone]) -> Boxes:
    """The boxes whose centre lies in none of the zones."""
    for zone in zones:
        boxes = boxes[~zone.contains(boxes.centres)]
    return boxes
