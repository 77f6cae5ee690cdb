"""Sightings linked through time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chance import beyond_chance
from uwdash.trackers.remora.sightings import Mask, Sightings

STILL = 0.5
"""A chain is still if its centres spread over less than this share of its size."""
LARGE = 0.1
"""Sizes count up to this share of the image's diagonal: a larger animal has little room to move."""
FEWEST = 3
"""The sightings that a chain needs to show how an animal moves."""


@dataclass(frozen=True)
class Chains:
    """Each sighting is in exactly one chain."""

    seen: Sightings
    before: Ints
    """Each sighting's predecessor, or -1."""

    @cached_property
    def after(self) -> Ints:
        linked = np.flatnonzero(self.before >= 0)
        after = np.full(len(self.before), -1)
        after[self.before[linked]] = linked
        return after

    @cached_property
    def order(self) -> Ints:
        """The sightings chain by chain, each in order of time."""
        return _walk(self.before, self.after)

    @cached_property
    def label(self) -> Ints:
        """Each sighting's chain, counted from 0."""
        return _labels(self.before)

    @cached_property
    def first(self) -> Ints:
        return np.flatnonzero(self.before < 0)

    @cached_property
    def last(self) -> Ints:
        return self.order[np.cumsum(self.length) - 1]

    @cached_property
    def length(self) -> Ints:
        return np.bincount(self.label)

    @cached_property
    def still(self) -> Mask:
        x, y = self.seen.centre.T
        spread = self.mean(x * x + y * y) - self.mean(x) ** 2 - self.mean(y) ** 2
        area = np.minimum(self.mean(self.seen.area), (LARGE * self.seen.diagonal) ** 2)
        return spread < STILL**2 * area

    @cached_property
    def unlikely(self) -> Mask:
        """The chains that are too orderly to be chance."""
        return beyond_chance(self.seen, self.before, self.label, self.length)

    @cached_property
    def convincing(self) -> Mask:
        """The chains from which remora learns what an animal is like."""
        return self.unlikely & (self.length >= FEWEST) & (self.mean(self.seen.score) > 0.5)

    @cached_property
    def examples(self) -> Ints:
        """The sightings of convincing chains: of the moving ones, unless those are very few."""
        if self.length.max() < FEWEST:
            return self.first[:0]
        moving = self.convincing & ~self.still
        enough = self.length[moving].sum() > 0.1 * self.length[self.convincing].sum()
        return self.rows_of(moving if enough else self.convincing)

    def rows_of(self, wanted: Mask) -> Ints:
        """The sightings of these chains, chain by chain."""
        return self.order[np.repeat(wanted, self.length)]

    def total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.label, values), np.float64)

    def mean(self, values: Floats) -> Floats:
        return self.total(values) / self.length


@kernel
def _labels(before: Ints) -> Ints:
    label, count = np.empty(len(before), np.int64), 0
    for row in range(len(before)):
        label[row] = count if before[row] < 0 else label[before[row]]
        count += before[row] < 0
    return label


@kernel
def _walk(before: Ints, after: Ints) -> Ints:
    order, count = np.empty(len(before), np.int64), 0
    for first in range(len(before)):
        row = first if before[first] < 0 else -1
        while row >= 0:
            order[count], row = row, after[row]
            count += 1
    return order
