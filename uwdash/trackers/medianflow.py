"""MedianFlow (Kalal, Mikolajczyk and Matas, 2010), by OpenCV."""

from typing import Any

from uwdash.trackers.visual.definition import visual_tracker
from uwdash.trackers.visual.follower import Follower, Image, Rect

_COARSEST_PIXEL = 32
"""Of the flow's pyramid. A window that starts on this grid has the whole image's pyramid."""
_MARGIN = 4 * _COARSEST_PIXEL


class MedianFlow(Follower):
    """Remembers only the last image and box, so each step can start afresh on a window."""

    grey = True

    def __init__(self, image: Image, rect: Rect) -> None:
        self.image, self.rect = image, rect

    @staticmethod
    def create() -> Any:
        import cv2

        return cv2.legacy.TrackerMedianFlow.create()

    def update(self, image: Image) -> Rect | None:
        x, y, width, height = self.rect
        rows, columns = window = _around(y, height), _around(x, width)
        super().__init__(self.image[window], (x - columns.start, y - rows.start, width, height))
        if (found := super().update(image[window])) is None:
            return None
        self.image = image
        self.rect = (found[0] + columns.start, found[1] + rows.start, found[2], found[3])
        return self.rect


def _around(start: float, length: float) -> slice:
    first = max(0, int(start - _MARGIN) // _COARSEST_PIXEL * _COARSEST_PIXEL)
    return slice(first, int(start + length) + _MARGIN)


TRACKERS = (
    visual_tracker(
        "medianflow",
        "MedianFlow",
        "Follows a grid of points by optical flow. Quick, and good on slow animals with texture.",
        MedianFlow,
    ),
)
