"""Divides the footage into what the search may see and what is held out to judge it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.species import UNLABELLED, species_key
from uwdash.tuning.config import TuningVideo

HELD_OUT = 0.4
"""The share of the videos, or of one video's true boxes, that is held out."""
LEAST_SIDE = 0.2
"""The share of the true boxes that either side of a split in time keeps at least."""


@dataclass(frozen=True)
class Part:
    """A video that holds only the truth of its `frames`, and is tracked only over their span."""

    video: TuningVideo

    @classmethod
    def of(cls, video: TuningVideo, first: int = 1, last: int | None = None) -> Part:
        last = last or video.footage.frame_count
        frames = video.scored_frames & FrameRanges.span(first, last)
        return cls(replace(video, truth=video.truth.between(first, last), frames=frames))

    @cached_property
    def frames(self) -> FrameRanges:
        return self.video.scored_frames

    @cached_property
    def animals(self) -> Boxes:
        """The true boxes that are scored."""
        truth = self.video.truth
        taxa = {species_key(name) for name in (*self.video.taxa, UNLABELLED)}
        named = np.array([species_key(name) in taxa for name in truth.species_names])
        wanted = named[truth.species] if self.video.taxa else True
        return truth[wanted & ~truth.ignored & self.frames.contains(truth.frame)]


@dataclass(frozen=True)
class Split:
    kind: Literal["videos", "time"]
    search: list[Part]
    held_out: list[Part]
    shared_animals: int
    note: str


def split(videos: Sequence[TuningVideo], seed: int) -> Split:
    """Hold out whole videos where two or more have animals, else the end of the one that has."""
    _check_distinct(videos)
    parts = [Part.of(video) for video in sorted(videos, key=lambda video: video.name)]
    parts = [parts[index] for index in np.random.default_rng(seed).permutation(len(parts))]
    with_animals = [part for part in parts if len(part.animals)]
    if not with_animals:
        raise InputError("Tuning needs truth with animals in it, and these videos have none.")
    # Empty water shows false tracks, so both sides get their share of it.
    empty = [part for part in parts if len(part.frames) and not len(part.animals)]
    empty_held, empty_searched = _divided(empty)
    if len(with_animals) == 1:
        early, late, shared, note = _in_time(with_animals[0])
        return Split("time", [early, *empty_searched], [late, *empty_held], shared, note)
    held, searched = _divided(with_animals)
    names = ", ".join(sorted(part.video.name for part in held + empty_held))
    note = f"The search never saw {names}."
    return Split("videos", searched + empty_searched, held + empty_held, 0, note)


def _divided(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    count = round(HELD_OUT * len(parts))
    return parts[:count], parts[count:]


def _in_time(whole: Part) -> tuple[Part, Part, int, str]:
    """Skip the frames that early animals need to leave or, failing that, share the fewest."""
    video, animals = whole.video, whole.animals
    ids, owner = np.unique(animals.id, return_inverse=True)
    first, last = np.full(len(ids), animals.last_frame), np.zeros(len(ids), np.int64)
    np.minimum.at(first, owner, animals.frame)
    np.maximum.at(last, owner, animals.frame)
    ends = np.unique(animals.frame)
    rows = np.searchsorted(animals.frame, ends, "right")
    all_gone = np.maximum.accumulate(last[owner])[rows - 1]
    in_view = np.searchsorted(np.sort(first), ends, "right")
    in_view -= np.searchsorted(np.sort(last), ends, "right")

    for resumes, shared in ((all_gone, np.zeros_like(ends)), (ends, in_view)):
        early = rows / len(animals)
        late = 1 - np.searchsorted(animals.frame, resumes, "right") / len(animals)
        balance = np.minimum(early / (1 - HELD_OUT), late / HELD_OUT)
        usable = np.flatnonzero(np.minimum(early, late) >= LEAST_SIDE)
        if len(usable):
            # Lopsided sides are not worth a few shared animals less.
            best = usable[np.argmax(balance[usable] - shared[usable] / len(ids))]
            sides = Part.of(video, last=int(ends[best])), Part.of(video, int(resumes[best]) + 1)
            return *sides, int(shared[best]), _time_note(sides[1], int(shared[best]))
    raise InputError(
        f"{video.name} has animals on too few frames to hold some out. Add another annotated video."
    )


def _time_note(held: Part, shared: int) -> str:
    where = f"The search never saw {held.video.name} from frame {held.frames.first:,} on"
    if not shared:
        return f"{where}, nor any of the animals there."
    return (
        f"{where}, but it saw {shared:,} of the {len(np.unique(held.animals.id)):,} animals there "
        "earlier, so the held-out score may be a little high. A second video would avoid that."
    )


def _check_distinct(videos: Sequence[TuningVideo]) -> None:
    """The same footage under two names could land on both sides."""
    names: dict[bytes, str] = {}
    for video in videos:
        boxes = video.truth.frame.tobytes() + video.truth.xyxy.tobytes()
        if boxes and boxes in names:
            raise InputError(
                f"{names[boxes]} and {video.name} have the same truth, so neither could be held "
                "out from the other. Choose one of them."
            )
        names[boxes] = video.name
