"""A video file as footage."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.footage import DEFAULT_FPS
from uwdash.video.container import check_size, decoded, fraction, open_video
from uwdash.video.pixels import Image, Size
from uwdash.video.seeking import wanted_frames
from uwdash.video.timeline import Timeline, read_timeline

_FRAMES_CHECKED = 6


@dataclass(frozen=True)
class VideoFile:
    path: Path
    timeline: Timeline
    rate: Fraction
    size: Size
    """Of the upright image, in stored pixels."""
    turns: int
    """Quarter turns anticlockwise that bring a stored frame upright."""
    pixel_aspect: Fraction
    """An upright pixel's width over its height."""

    @classmethod
    def at(cls, path: Path) -> Self:
        with open_video(path) as (container, stream):
            frames = decoded(container, stream)
            first = next(frames, None)
            if first is None:
                raise InputError(f"{path.name} has no frame that can be decoded.")
            head = [first.pts, *(frame.pts for frame in islice(frames, _FRAMES_CHECKED - 1))]
            size, turns = (first.width, first.height), round(first.rotation / 90) % 4
            aspect = fraction(stream.sample_aspect_ratio)
            stated_rate = fraction(stream.guessed_rate or stream.average_rate, DEFAULT_FPS)
        check_size(size, path)
        if turns % 2:
            size, aspect = (size[1], size[0]), 1 / aspect
        timeline = read_timeline(path, head, stated_rate)
        return cls(path, timeline, timeline.mean_rate(stated_rate), size, turns, aspect)

    def __len__(self) -> int:
        return len(self.timeline.stamps)

    @property
    def times(self) -> NDArray[np.float64]:
        return self.timeline.times

    def images(self, numbers: NDArray[np.int64], size: Size, threads: int) -> Iterator[Image]:
        """The upright image of each of the ascending, distinct frames."""
        width, height = size[::-1] if self.turns % 2 else size
        convert = VideoReformatter().reformat
        for frame in wanted_frames(self.path, self.timeline, numbers, threads):
            frame = convert(frame, width, height, "bgr24", interpolation="AREA", threads=1)
            yield np.ascontiguousarray(np.rot90(frame.to_ndarray(), self.turns), np.uint8)
