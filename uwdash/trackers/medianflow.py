"""MedianFlow (Kalal, Mikolajczyk and Matas, 2010), as in OpenCV."""

import time
import timeit
from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import numpy as np

from uwdash.trackers.visual.definition import visual_tracker
from uwdash.trackers.visual.follower import Follower, Image, Rect, Size


class MedianFlow(Follower):
    """Remembers only the last image and box, so one optical flow serves all the animals."""

    grey = True
    together = True

    def __init__(self, image: Image, rect: Rect) -> None:
        self.image, self.rect = image, rect

    @staticmethod
    def create() -> Any:
        """The tracker whose boxes `update_all` must equal."""
        import cv2

        return cv2.legacy.TrackerMedianFlow.create()

    @classmethod
    def update_all(cls, followers: Sequence[Self], image: Image) -> list[Rect | None]:
        from uwdash.trackers.visual.flow import median_flow

        rects = median_flow(followers[0].image, image, [follower.rect for follower in followers])
        for follower, rect in zip(followers, rects, strict=True):
            follower.image, follower.rect = image, rect or follower.rect
        return rects

    @staticmethod
    @cache
    def overhead_seconds(image_size: Size) -> float:
        from uwdash.trackers.visual.flow import median_flow, optical_flow

        image, point = np.zeros(image_size[::-1], np.uint8), np.zeros((1, 2), np.float32)
        dots = np.tile(np.eye(3, dtype=np.uint8) * 255, (4, 4))
        median_flow(dots, dots, [(2, 2, 8, 8)])  # loads the kernels, at no run's expense
        timer = timeit.Timer(lambda: optical_flow(image, image, point), timer=time.thread_time)
        return 2 * min(timer.repeat(3, number=1))


TRACKERS = (
    visual_tracker(
        "medianflow",
        "MedianFlow",
        "Follows a grid of points by optical flow. Quick, and good on slow animals with texture.",
        MedianFlow,
    ),
)
