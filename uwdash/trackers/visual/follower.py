"""What a visual tracker supplies: a way to follow one box from image to image."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Size = tuple[int, int]
Rect = tuple[float, float, float, float]
"""Left, top, width and height, in pixels of the image that the tracker sees."""


class Follower:
    """One of OpenCV's trackers on one animal. Images are shared, and must not be changed.

    Subclasses import OpenCV in their methods, so that listing the trackers stays quick.
    """

    grey: ClassVar[bool] = False
    """Whether to be given grey images."""
    smallest_side: ClassVar[int] = 4
    together: ClassVar[bool] = False
    """Whether `update_all` should get all the animals at once, and not one at a time."""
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
    def update_all(cls, followers: Sequence[Self], image: Image) -> list[Rect | None]:
        return [follower.update(image) for follower in followers]

    @staticmethod
    def overhead_seconds(image_size: Size) -> float:
        """The part of `update_all`'s time that does not depend on the number of animals."""
        return 0.0

    @classmethod
    def longest_shape(cls, image_size: Size) -> float:
        """The largest ratio of a box's sides that the tracker can take. Under 1: no box at all."""
        return math.inf

    @classmethod
    def safe_sides(cls, sides: Size, image_size: Size) -> Size | None:
        """The nearest width and height that the tracker can take, or None if there is none."""
        shape = cls.longest_shape(image_size)
        if min(image_size) <= cls.smallest_side or shape < 1:
            return None
        least = max(cls.smallest_side, math.ceil(max(sides) / shape))
        width, height = (
            min(max(sides[0], least), image_size[0]),
            min(max(sides[1], least), image_size[1]),
        )
        return int(min(width, height * shape)), int(min(height, width * shape))
