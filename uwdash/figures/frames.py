"""A few frames with their boxes drawn, to judge by eye whether the two belong together."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.species import UNLABELLED
from uwdash.video import read_frames
from uwdash.video.crops import jpeg
from uwdash.video.overlay import draw_boxes
from uwdash.video.pixels import resized, scaled_size

_LONGER_SIDE = 720
_MOST_NAMED = 10
_WATER = (43, 32, 16)


def extent(boxes: Boxes, footage: Footage) -> tuple[int, int]:
    """The image's size, or where that is not known, enough to hold the boxes."""
    width, height = footage.size or np.ceil(boxes.xyxy[:, 2:].max(0, initial=100))
    return int(width), int(height)


@lru_cache(16)
def sample_frames(boxes: Boxes, footage: Footage, count: int = 3) -> dict[int, bytes]:
    """JPEGs by frame number: early, midway and late, since a wrong rate shows only with time."""
    numbers = np.unique(boxes.between(1, footage.frame_count).frame)
    if not len(numbers):
        return {}
    frames = np.unique(np.quantile(numbers, np.linspace(0.1, 0.9, count), method="nearest"))
    return _drawn(boxes, footage, frames.astype(np.int64))


def _drawn(boxes: Boxes, footage: Footage, frames: NDArray[np.int64]) -> dict[int, bytes]:
    width, height = extent(boxes, footage)
    scale = _LONGER_SIDE / max(width, height)
    size = scaled_size((width, height), scale)
    if footage.video:
        images = {n: resized(image, size) for n, image in read_frames(footage.video, frames)}
    else:
        images = dict.fromkeys(frames.tolist(), np.full((*size[::-1], 3), _WATER, np.uint8))
    return {
        n: jpeg(draw_boxes(image, _legible(boxes.between(n, n)), scale))
        for n, image in images.items()
    }


def _legible(boxes: Boxes) -> Boxes:
    """In a crowd, names would hide the boxes."""
    unnamed = (UNLABELLED,) * len(boxes.species_names)
    return replace(boxes, species_names=unnamed) if len(boxes) > _MOST_NAMED else boxes


@lru_cache(8)
def size_guide(footage: Footage, side: float) -> bytes:
    """A frame with a square of this side on it, unless that is 0."""
    assert footage.size
    centre = np.tile(footage.size, 2) / 2
    corners = [centre + np.array([-1, -1, 1, 1]) * side / 2]
    square = Boxes.of([(footage.frame_count + 1) // 2], corners, species_names=[f"{side:.0f} px"])
    [picture] = _drawn(square if side else Boxes.empty(), footage, square.frame).values()
    return picture
