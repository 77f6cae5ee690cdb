"""Tracking-Learning-Detection (Kalal, Mikolajczyk and Matas, 2012), by OpenCV."""

import ctypes
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from uwdash.trackers.visual.definition import visual_tracker
from uwdash.trackers.visual.follower import Follower, Image, Rect, Size

_RANDOM_NUMBERS = threading.Lock()


class TLD(Follower):
    # For a shorter side TLD enlarges the whole image, and then misplaces what it finds there.
    smallest_side = 20

    def __init__(self, image: Image, rect: Rect) -> None:
        # TLD draws its features from C's rand(), which setRNGSeed does not reach. Windows keeps
        # that state for each thread, from seed 1; other systems keep one for the process.
        with _RANDOM_NUMBERS, ThreadPoolExecutor(1) as new_thread:
            self.seconds_in_other_threads = new_thread.submit(self._start, image, rect).result()

    def _start(self, image: Image, rect: Rect) -> float:
        if sys.platform != "win32":
            ctypes.CDLL(None).srand(1)
        super().__init__(image, rect)
        return time.thread_time()

    @staticmethod
    def create() -> Any:
        import cv2

        return cv2.legacy.TrackerTLD.create()

    @classmethod
    def longest_shape(cls, image_size: Size) -> float:
        """TLD scans with windows of the box's shape, whose shorter side is 20 pixels or more.

        It crashes if none fits the image, and hangs if too few lie clear of the box.
        """
        return min(image_size) / (2.5 * cls.smallest_side)


TRACKERS = (
    visual_tracker(
        "tld",
        "TLD",
        "MedianFlow with a detector that it learns as it goes, searching the whole image. Slow.",
        TLD,
    ),
)
