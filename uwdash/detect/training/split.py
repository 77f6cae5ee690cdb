"""Labelled videos, and their division into training and validation with no animal on both sides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from uwdash.boxes import NO_ID, Boxes
from uwdash.config import Config
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.frames import FrameRanges


@dataclass(frozen=True)
class LabelledVideo:
    name: str
    footage: Footage
    truth: Boxes
    frames: FrameRanges | None = None
    """The annotated frames. Unset: those that the truth states, else all."""
    content_hash: str = ""
    """Recorded with the model, so that a run on the same footage can be marked."""

    @property
    def annotated(self) -> NDArray[np.int64]:
        stated = self.truth.stated.frames if self.frames is None else self.frames
        every = np.arange(1, self.footage.frame_count + 1)
        return every if stated is None else every[stated.contains(every)]

    @property
    def animals(self) -> Boxes:
        """The boxes to learn from: on annotated frames, not flagged as ignored, in the image."""
        truth, size = self.truth, self.footage.size or (0, 0)
        xyxy = truth.xyxy.clip(0, np.tile(size, 2))
        seen = (xyxy[:, 2:] > xyxy[:, :2]).all(axis=1) & np.isin(truth.frame, self.annotated)
        return replace(truth, xyxy=xyxy)[seen & ~truth.ignored]

    def on(self, frames: NDArray[np.int64]) -> Self:
        return replace(self, frames=FrameRanges.of(frames))


class Training(Config):
    split: Literal["video", "animal"] | None = Field(
        None, description="What is held out. Unset: videos if there are several, else animals."
    )
    holdout: float = Field(0.2, gt=0, le=0.5, description="The share to hold out for validation.")
    seed: int = Field(0, ge=0, lt=2**31, description="The seed of every random choice.")


Halves = tuple[LabelledVideo, LabelledVideo]


@dataclass(frozen=True)
class Split:
    by: str
    training: Sequence[LabelledVideo]
    validation: Sequence[LabelledVideo]


def split_videos(
    videos: Sequence[LabelledVideo],
    config: Training,
    by_animal: Callable[[LabelledVideo, Training], Halves],
) -> Split:
    check_videos(videos)
    by = config.split or ("video" if sum(len(v.animals) > 0 for v in videos) > 1 else "animal")
    if by == "video":
        split = _by_video(videos, config.holdout)
    else:
        check_ids(videos)
        split = Split(by, *zip(*(by_animal(video, config) for video in videos), strict=True))
    if not all(any(len(v.animals) for v in side) for side in (split.training, split.validation)):
        raise InputError(
            f"The truth cannot be split by {by} into a part for training and a part for "
            "validation that share no animal. Add another labelled video."
        )
    return split


def check_videos(videos: Sequence[LabelledVideo]) -> None:
    names: dict[object, str] = {}
    for video in videos:
        if video.footage.video is None:
            raise InputError(f"{video.name} has no video, so it has no images to learn from.")
        footage = video.content_hash or video.footage.video
        if footage in names:
            raise InputError(f"{names[footage]} and {video.name} are the same footage. Give one.")
        names[footage] = video.name
    if not any(len(video.animals) for video in videos):
        raise InputError("There is no animal in the annotated frames to learn from.")


def check_ids(videos: Sequence[LabelledVideo]) -> None:
    for video in videos:
        if (video.animals.id == NO_ID).any():
            raise InputError(f"The truth of {video.name} has no ids to tell its animals apart.")


def hold_out_animals(video: LabelledVideo, config: Training) -> Halves:
    """For crops, each of which shows one animal."""
    animals = video.animals
    ids = np.random.default_rng(config.seed).permutation(np.unique(animals.id))
    count = max(2, round(config.holdout * len(ids))) if len(ids) >= 4 else 0
    held = np.isin(animals.id, ids[:count])
    frames = FrameRanges.of(video.annotated)
    return (
        replace(video, truth=animals[~held], frames=frames),
        replace(video, truth=animals[held], frames=frames),
    )


def hold_out_ending(video: LabelledVideo, config: Training) -> Halves:
    """For whole images. Earlier frames that show an animal of the ending go to neither side."""
    animals, frames = video.animals, video.annotated
    if not len(animals):
        return video, video.on(frames[:0])
    cut = animals.frame[int((1 - config.holdout) * len(animals))]
    held = np.isin(video.truth.id, animals.id[animals.frame >= cut])
    early = np.setdiff1d(frames[frames < cut], video.truth.frame[held])
    return video.on(early), video.on(frames[frames >= cut])


def _by_video(videos: Sequence[LabelledVideo], holdout: float) -> Split:
    """The smallest videos are held out, so that most of the labels are learnt from."""
    sizes = np.array([len(video.animals) for video in videos])
    smallest = np.flatnonzero(sizes)[np.argsort(sizes[sizes > 0], kind="stable")]
    count = np.abs(np.cumsum(sizes[smallest]) / sizes.sum() - holdout).argmin() + 1
    held = smallest[:count].tolist()
    training = [video for index, video in enumerate(videos) if index not in held]
    return Split("video", training, [videos[index] for index in held])


def evenly(values: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """At most `count` of the values, spread over all of them."""
    return values[np.linspace(0, len(values) - 1, min(count, len(values))).round().astype(int)]
