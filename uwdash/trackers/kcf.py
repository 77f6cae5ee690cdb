"""Kernelized correlation filters (Henriques, Caseiro, Martins and Batista, 2015), by OpenCV."""

from typing import Any

from uwdash.trackers.visual.definition import visual_tracker
from uwdash.trackers.visual.follower import Follower, Image, Rect


class KCF(Follower):
    """OpenCV's KCF only learns at its first update, and answers with the box that it was given.

    That work waits for a second update, which a track that is re-seeded at once never asks for.
    """

    def __init__(self, image: Image, rect: Rect) -> None:
        self.rect, self.first_images, self.tracker = rect, [image], None
        self.size = rect[2:]

    @staticmethod
    def create() -> Any:
        import cv2

        return cv2.TrackerKCF.create()

    def update(self, image: Image) -> Rect | None:
        if self.tracker is None:
            if len(self.first_images) == 1:
                self.first_images.append(image)
                return self.rect
            super().__init__(self.first_images.pop(0), self.rect)
            super().update(self._needed_part(self.first_images.pop()))
        found = super().update(self._needed_part(image))
        self.rect = found or self.rect
        return found

    def _needed_part(self, image: Image) -> Image:
        """OpenCV copies or halves the whole image at each step, but looks only around the box.

        It keeps the box's place to itself, so only the right and the bottom can be cut off.
        """
        if image.shape[0] % 2 or image.shape[1] % 2:
            return image  # its halving would not be exact
        # A step moves the box by its size at most, and then learns from half a size around it.
        x, y, width, height = self.rect
        right, bottom = x + width + 2 * self.size[0], y + height + 2 * self.size[1]
        return image[: 2 * int(bottom / 2 + 4), : 2 * int(right / 2 + 4)]


TRACKERS = (
    visual_tracker(
        "kcf",
        "KCF",
        "Follows a box of fixed size with a correlation filter on colour and brightness.",
        KCF,
    ),
)
