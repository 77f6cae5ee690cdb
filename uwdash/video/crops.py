"""Small pictures of boxes, from anywhere in the footage."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from uwdash.video.overlay import Colour, outline
from uwdash.video.pixels import Image, resized, scaled_size
from uwdash.video.reading import display_size, keyframes_of, read_frames, video_at

_MOST_DECODERS = 8
_THREADS_EACH = 4
"""A crop can lie hundreds of frames after its keyframe."""
_LEAST_PADDING = 8


def crops(
    path: str | Path,
    frames: ArrayLike,
    xyxy: ArrayLike,
    *,
    padding: float = 0.25,
    size: int | None = None,
    outlined: bool | Colour = False,
) -> list[Image]:
    """A picture of each box on its frame, in the order given.

    `padding` adds that share of the box's longer side all round, as far as the image reaches.
    With a `size`, each is a square of that many pixels, black beyond the image.
    `outlined` draws the box, in white or in the given blue, green and red.
    """
    numbers = np.asarray(frames, np.int64).reshape(-1)
    boxes = np.asarray(xyxy, np.float64).reshape(-1, 4)
    shown = display_size(video_at(path))
    colour = (255, 255, 255) if outlined is True else outlined or None
    pictures: dict[int, Image] = {}

    def cut(share: NDArray[np.int64]) -> None:
        for number, image in read_frames(path, share, threads=_THREADS_EACH):
            stretch = np.resize(np.divide(shown, image.shape[1::-1]), 4)
            image = resized(image, shown)
            for row in np.flatnonzero(numbers == number).tolist():
                pictures[row] = _crop(image, boxes[row] * stretch, padding, size, colour)

    decoders = min(_MOST_DECODERS, os.cpu_count() or 1)
    # Frames that share a keyframe go to one decoder, which passes them all on its way.
    keys = keyframes_of(path, numbers)
    shares = [numbers[np.isin(keys, own)] for own in np.array_split(np.unique(keys), decoders)]
    with ThreadPoolExecutor(decoders) as pool:
        list(pool.map(cut, shares))
    return [pictures[row] for row in range(len(numbers))]


def jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def _crop(
    image: Image, box: NDArray[np.float64], padding: float, size: int | None, colour: Colour | None
) -> Image:
    limit = np.array(image.shape[1::-1])
    corners = box.reshape(2, 2).clip(0, limit)
    sides = corners[1] - corners[0]
    margin = max(_LEAST_PADDING, padding * sides.max()) if padding else 0
    reach = (sides.max() if size else sides) / 2 + margin
    low = np.floor(corners.mean(0) - reach).clip(0, limit - 1).astype(int)
    high = np.ceil(corners.mean(0) + reach).clip(low + 1, limit).astype(int)
    picture = image[low[1] : high[1], low[0] : high[0]].copy()
    corners = corners - low
    if size:
        zoom = size / (high - low).max()
        width, height = scaled_size(tuple(high - low), zoom)
        left, top = (size - width) // 2, (size - height) // 2
        square = np.zeros((size, size, 3), np.uint8)
        method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        square[top : top + height, left : left + width] = cv2.resize(
            picture, (width, height), interpolation=method
        )
        picture, corners = square, corners * zoom + (left, top)
    if colour:
        outline(picture, corners.round().astype(int).ravel().tolist(), colour, 1)
    return picture
