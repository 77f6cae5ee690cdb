"""Boxes grouped into individuals: the truth's animals, or a tracker's tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import NO_ID, Boxes
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.species import UNLABELLED, species_key
from uwdash.trackers.core.postprocess import numbered, vote_species

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
_PLAIN: Final = ("C", "W")


@dataclass(frozen=True, eq=False)
class Individuals:
    boxes: Boxes
    """Every box carries the species of its individual."""
    owner: Ints
    """Each box's individual, counted from 0 without gaps, so that huge ids cost nothing."""

    @classmethod
    def of(cls, boxes: Boxes, role: str, exempt: Mask | None = None) -> Self:
        """Check the ids of all but the `exempt` boxes, and give each individual one species."""
        # Read-only or strided columns would make every kernel compile a second time.
        frame, xyxy = np.require(boxes.frame, None, _PLAIN), np.require(boxes.xyxy, None, _PLAIN)
        boxes = replace(boxes, frame=frame, xyxy=xyxy)
        if not len(boxes):
            return cls(boxes, np.empty(0, np.int64))
        dense = numbered(boxes)
        _check_ids(boxes, dense.id, role, exempt)
        if len(boxes.species_names) > 1 and boxes.species.min() < boxes.species.max():
            boxes = replace(boxes, species=vote_species(dense).species)
        return cls(boxes, dense.id - 1)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def lengths(self) -> Ints:
        """How many boxes each individual has."""
        return np.bincount(self.owner)

    @cached_property
    def first_rows(self) -> Ints:
        rows = np.full(len(self), len(self.owner))
        np.minimum.at(rows, self.owner, np.arange(len(self.owner)))
        return rows

    @cached_property
    def last_rows(self) -> Ints:
        rows = np.zeros(len(self), np.int64)
        np.maximum.at(rows, self.owner, np.arange(len(self.owner)))
        return rows

    @cached_property
    def species(self) -> Ints:
        return self.boxes.species[self.first_rows].astype(np.int64)

    def kept(self, rows: Mask) -> Self:
        if rows.all():
            return self
        owner = self.owner[rows]
        return type(self)(self.boxes[rows], (np.cumsum(np.bincount(owner) > 0) - 1)[owner])

    def within(self, frames: FrameRanges) -> Self:
        if len(frames.ranges) == 1 and frames.ranges[0][2] == 1:
            numbers = self.boxes.frame
            return self.kept((numbers >= frames.first) & (numbers <= frames.last))
        return self.kept(frames.contains(self.boxes.frame))

    def among(self, taxa: Sequence[str]) -> Mask:
        """The boxes that bear one of these names."""
        keys = {species_key(name) for name in taxa}
        return np.array([species_key(name) in keys for name in self.boxes.species_names])[
            self.boxes.species
        ]

    def possibly_among(self, taxa: Sequence[str]) -> Mask:
        """The boxes that no name rules out. With no taxa, all of them."""
        return self.among([*taxa, UNLABELLED] if taxa else self.boxes.species_names)


def with_shared_names(truth: Boxes, tracks: Boxes) -> tuple[Boxes, Boxes]:
    """Both tables with one list of species, spelled as the truth spells them."""
    names = truth.species_names + tracks.species_names
    offset = np.int32(len(truth.species_names))
    return (
        replace(truth, species_names=names).renamed(),
        replace(tracks, species=tracks.species + offset, species_names=names).renamed(),
    )


def scored_frames(frames: FrameRanges | str | None, truth: Boxes, tracks: Boxes) -> FrameRanges:
    """Those asked for, else those that the truth states, else all up to the last box."""
    if isinstance(frames, str):
        return truth.stated.without_skipped(FrameRanges.parse(frames))
    if isinstance(frames, FrameRanges):
        return frames
    if frames is not None:
        raise InputError('Give the frames as text, such as "1-600" or "1-600, 901-1200".')
    if truth.stated.frames is not None:
        return truth.stated.frames
    return FrameRanges.span(1, max(truth.last_frame, tracks.last_frame))


def _check_ids(boxes: Boxes, dense_ids: Ints, role: str, exempt: Mask | None) -> None:
    rows = slice(None) if exempt is None or not exempt.any() else ~exempt
    frame, ids, dense_ids = boxes.frame[rows], boxes.id[rows], dense_ids[rows]
    if (missing := ids == NO_ID).any():
        raise InputError(
            f"{missing.sum():,} of the {len(ids):,} boxes in the {role} have no id, the first in "
            f"frame {frame[missing.argmax()]}. An id must follow each animal from frame to frame: "
            "detections and boxes drawn on separate images have none."
        )
    keys = frame * (len(boxes) + 1) + dense_ids
    ordered = np.sort(keys)
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        row = (keys == repeated[0]).argmax()
        raise InputError(
            f"Id {boxes.id_name(int(ids[row]))} appears more than once in frame {frame[row]} of "
            f"the {role}. One animal cannot be in two places: give one of the boxes another id."
        )
