"""One detection, followed through the frames after it."""

import time
from typing import NamedTuple

import cv2

from uwdash.trackers.visual.follower import Follower, Image, Rect
from uwdash.video.pixels import Size

Box = tuple[float, float, float, float]
"""Corners, in pixels of the full-size image."""


class View(NamedTuple):
    """The form in which a tracker sees each frame."""

    size: Size
    grey: bool


class Trail:
    """Depends only on its tracker, view and seed, so that runs with the same seed share it."""

    def __init__(
        self, kind: type[Follower], view: View, image: Image, seed: Box, full_size: Size
    ) -> None:
        self.view = view
        self.box: Box | None = seed
        """None once the tracker has failed or left the frame."""
        self.seconds = 0.0
        """CPU time of the latest step."""
        self.error: Exception | None = None
        self._kind, self._seed = kind, seed
        self._zoom = (view.size[0] / full_size[0], view.size[1] / full_size[1])
        self._first_rect = safe_rect(kind, seed, self._zoom, view.size)
        self._first_image: Image | None = image
        self._follower: Follower | None = None

    def advance(self, image: Image) -> None:
        self.seconds, start = 0.0, time.thread_time()
        try:
            self.box = self._follow(image)
        except cv2.error:
            self.box = None
        except Exception as error:
            self.box, self.error = None, error
        self.seconds += time.thread_time() - start

    def _follow(self, image: Image) -> Box | None:
        if self._first_rect is None:
            return None
        if self._follower is None:
            assert self._first_image is not None
            self._follower = self._kind(self._first_image, self._first_rect)
            self._first_image = None
            self.seconds += self._follower.seconds_in_other_threads
        rect = self._follower.update(image)
        if rect is None or not is_in_view(rect, self.view.size):
            return None
        return carried(self._seed, self._first_rect, rect, self._zoom)


def safe_rect(kind: type[Follower], box: Box, zoom: tuple[float, float], size: Size) -> Rect | None:
    """The box in whole pixels inside the image, grown to what the tracker can take."""
    left, right = max(box[0] * zoom[0], 0), min(box[2] * zoom[0], size[0])
    top, bottom = max(box[1] * zoom[1], 0), min(box[3] * zoom[1], size[1])
    if not (right > left and bottom > top):
        return None
    sides = kind.safe_sides((round(right - left), round(bottom - top)), size)
    if sides is None:
        return None
    width, height = sides
    x = min(max(round((left + right - width) / 2), 0), size[0] - width)
    y = min(max(round((top + bottom - height) / 2), 0), size[1] - height)
    return x, y, width, height


def is_in_view(rect: Rect, size: Size) -> bool:
    x, y, width, height = rect
    return (
        0 < width < 2 * size[0]
        and 0 < height < 2 * size[1]
        and 0 <= x + width / 2 <= size[0]
        and 0 <= y + height / 2 <= size[1]
    )


def carried(seed: Box, first: Rect, now: Rect, zoom: tuple[float, float]) -> Box:
    """The detection, moved and stretched as the tracker's rectangle was.

    So rounding to a small image, and growing a tiny box, leave no mark on the track.
    """

    def edge(n: int) -> float:
        axis = n % 2
        stretch = now[axis + 2] / first[axis + 2]
        return (now[axis] + (seed[n] * zoom[axis] - first[axis]) * stretch) / zoom[axis]

    return edge(0), edge(1), edge(2), edge(3)
