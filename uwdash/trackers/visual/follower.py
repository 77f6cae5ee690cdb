"""What a visual tracker supplies: a way to follow one box from image to image."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Rect = tuple[float, float, float, float]
"""Left, top, width and height, in pixels of the image that the tracker sees."""


class Follower:
    """One of OpenCV's trackers on one animal. Images are shared, and must not be changed.

    Subclasses import OpenCV in their methods, so that listing the trackers stays quick.
    """

    grey: ClassVar[bool] = False
    """Whether to be given grey images."""
    smallest_side: ClassVar[int] = 4
    seconds_in_other_threads = 0.0

    def __init__(self, image: Image, rect: Rect) -> None:
        self.tracker = self.create()
        self.tracker.init(image, rect)

    @staticmethod
    def create() -> Any:
        raise NotImplementedError

    def update(self, image: Image) -> Rect | None:
        """Where the box is in the next image, or None if it is lost."""
        found, rect = self.tracker.update(image)
        return rect if found else None

    @classmethod
    def safe_sides(
        cls, sides: tuple[int, int], image_size: tuple[int, int]
    ) -> tuple[int, int] | None:
        """The nearest width and height that the tracker can take, or None if there is none."""
        if min(image_size) < 2 * cls.smallest_side:
            return None
        return max(sides[0], cls.smallest_side), max(sides[1], cls.smallest_side)
