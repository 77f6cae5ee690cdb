"""Each frame in every form that a sweep's trackers want, made once and a little ahead."""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.trackers.visual.trail import View
from uwdash.video.pixels import Image
from uwdash.video.reading import Video

_FRAMES_AHEAD = 4, 32
_PIXELS_AHEAD = 2**24
"""Small views are made further ahead, which evens out quick and slow frames."""


class Frame(NamedTuple):
    number: int
    images: dict[View, Image]
    seconds: dict[View, float]
    """What each view would cost a run on its own."""
    all_seconds: float


def frames_in_views(
    video: Video, numbers: NDArray[np.int64], views: set[View], cores: int
) -> Iterator[Frame]:
    # The decoder's threads often wait for each other, so spare ones keep the cores busy.
    images = video.images(numbers, video.size, threads=min(cores + 2, 8) if cores > 1 else 1)
    frames = (_frame(n, image, views) for n, image in zip(numbers.tolist(), images, strict=True))
    if cores == 1:
        return frames
    pixels = sum(view.size[0] * view.size[1] for view in views)
    return _made_ahead(frames, int(np.clip(_PIXELS_AHEAD // max(pixels, 1), *_FRAMES_AHEAD)))


def _frame(number: int, image: Image, views: set[View]) -> Frame:
    images, seconds, start = {}, {}, time.thread_time()
    for size in {view.size for view in views}:
        mark = time.thread_time()
        colour = image if image.shape[1::-1] == size else cv2.resize(image, size)
        for view in (View(size, grey=False), View(size, grey=True)):
            if view in views:
                made = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY) if view.grey else colour
                images[view], seconds[view] = np.asarray(made, np.uint8), time.thread_time() - mark
    return Frame(number, images, seconds, time.thread_time() - start)


def _made_ahead(frames: Iterator[Frame], count: int) -> Iterator[Frame]:
    with ThreadPoolExecutor(1) as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(count))
        while frame := coming.popleft().result():
            coming.append(decoder.submit(next, frames, None))
            yield frame
