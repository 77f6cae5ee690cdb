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
            super().update(self.first_images.pop())
        return super().update(image)


TRACKERS = (
    visual_tracker(
        "kcf",
        "KCF",
        "Follows a box of fixed size with a correlation filter on colour and brightness.",
        KCF,
    ),
)
