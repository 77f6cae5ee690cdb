"""One detection, followed through the frames after it."""

import time
from collections.abc import Sequence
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
        self.kind, self.view = kind, view
        self._seed = seed
        self._zoom = (view.size[0] / full_size[0], view.size[1] / full_size[1])
        self._first_rect = safe_rect(kind, seed, self._zoom, view.size)
        self._first_image = image
        self._follower: Follower | None = None
        self.box = seed if self._first_rect else None
        """None once the tracker has failed or left the frame."""
        self.seconds = 0.0
        """CPU time of the latest step, less its tracker's overhead."""
        self.error: Exception | None = None

    def started(self) -> Follower:
        """The follower starts at the first step, when there is a core for it."""
        if self._follower is None:
            assert self._first_rect
            self._follower = self.kind(self._first_image, self._first_rect)
            del self._first_image
            self.seconds += self._follower.seconds_in_other_threads
        return self._follower

    def move_to(self, rect: Rect | None) -> None:
        if rect and self._first_rect and is_in_view(rect, self.view.size):
            self.box = carried(self._seed, self._first_rect, rect, self._zoom)
        else:
            self.box = None


def advance(trails: Sequence[Trail], image: Image) -> float:
    """Take trails of one tracker and view to the next image. Returns the CPU time."""
    kind, size = trails[0].kind, trails[0].view.size
    overhead, start = kind.overhead_seconds(size), time.thread_time()
    rects: list[Rect | None] = [None] * len(trails)
    for trail in trails:
        trail.seconds = 0.0
    try:
        rects = kind.update_all([trail.started() for trail in trails], image)
    except cv2.error:
        pass  # OpenCV's way to refuse a box: only that track ends
    except Exception as error:
        for trail in trails:
            trail.error = error
    seconds = time.thread_time() - start
    elsewhere = sum(trail.seconds for trail in trails)
    for trail, rect in zip(trails, rects, strict=True):
        trail.move_to(rect)
        trail.seconds += max(0.0, seconds - overhead) / len(trails)
    return seconds + elsewhere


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
