"""Who is where in each frame of a scene. Truth, detections and pixels all come from this table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Random = np.random.Generator

WIDTH, HEIGHT, FPS = 960, 540, 30
"""Scenes are laid out at this size, and stretched to the size that is asked for."""


@dataclass(frozen=True, eq=False)
class Cast:
    """One row for each actor in each frame, actor by actor. An actor is an animal or a decoy."""

    frame_count: int
    species: tuple[str, ...]
    look_alike: Mapping[str, str]
    """The species that a detector takes each species for."""
    kinds: Ints
    """For each actor, an index into `species`. Beyond those come the decoys."""
    actor: Ints
    frame: Ints
    xyxy: Floats
    """The whole body, which may reach beyond the image."""
    depth: Floats
    clarity: Floats
    """From 0, lost in the dark or the murk, to 1."""
    pose: Floats
    """What the scene's painter needs to know beside the box."""

    @cached_property
    def kind(self) -> Ints:
        return self.kinds[self.actor]

    @cached_property
    def is_animal(self) -> NDArray[np.bool_]:
        return self.kind < len(self.species)

    @cached_property
    def in_image(self) -> Floats:
        """The share of each box that lies inside the image."""
        return area(clipped(self.xyxy)) / area(self.xyxy)

    @cached_property
    def uncovered(self) -> Floats:
        """The share of each box that the worst of the nearer boxes leaves free."""
        order = np.argsort(self.frame * 4.0 * WIDTH + self.xyxy[:, 0])
        frame, depth, (x1, y1, x2, y2) = self.frame[order], self.depth[order], self.xyxy[order].T
        covered = np.zeros(len(order))
        left, gap = np.arange(len(order)), 0
        while len(left):  # Meet ever farther neighbours, until they begin beyond the box's end.
            gap += 1
            left = left[left + gap < len(order)]
            left = left[(frame[left + gap] == frame[left]) & (x1[left + gap] < x2[left])]
            right = left + gap
            high = np.minimum(y2[left], y2[right]) - np.maximum(y1[left], y1[right])
            a, b, high = left[high > 0], right[high > 0], high[high > 0]
            behind = order[np.where(depth[a] > depth[b], a, b)]
            np.maximum.at(covered, behind, high * (np.minimum(x2[a], x2[b]) - x1[b]))
        return 1 - covered / area(self.xyxy)

    def rows_by_frame(self) -> list[Ints]:
        """Each frame's rows, the farthest first, as they must be painted."""
        order = np.lexsort((-self.depth, self.frame))
        return np.split(order, np.searchsorted(self.frame[order], range(2, self.frame_count + 1)))


def area(xyxy: Floats) -> Floats:
    return (xyxy[:, 2] - xyxy[:, 0]) * (xyxy[:, 3] - xyxy[:, 1])


def clipped(xyxy: Floats) -> Floats:
    return xyxy.clip(0, np.array([WIDTH, HEIGHT, WIDTH, HEIGHT]))


def corners(x: Floats, y: Floats, width: Floats, height: Floats) -> Floats:
    return np.column_stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2])


def spans(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """Unroll runs of frames: for each frame of each run, the run's index and the frame."""
    run = np.repeat(np.arange(len(count)), count)
    return run, np.arange(len(run)) + (first - np.cumsum(count) + count)[run]


def wander(random: Random, count: int, period: float) -> Floats:
    """Smooth noise with a deviation near 1, which forgets its value in about `period` samples."""
    time = np.arange(count) / period
    knot = time.astype(np.int64)
    time -= knot
    values = random.normal(0, 1.15, int(count / period) + 2)
    return values[knot] + np.diff(values)[knot] * time * time * (3 - 2 * time)


def deal(random: Random, shares: Floats, count: int) -> Ints:
    """Indexes in these proportions and in random order, so that a short scene is typical."""
    cuts = np.cumsum(shares) / np.sum(shares)
    return random.permutation(np.searchsorted(cuts, (np.arange(count) + random.random()) / count))
