"""CSRT (Lukežič, Vojíř, Čehovin Zajc, Matas and Kristan, 2017), by OpenCV."""

from typing import Any

from uwdash.trackers.visual.definition import visual_tracker
from uwdash.trackers.visual.follower import Follower, Size


class CSRT(Follower):
    @staticmethod
    def create() -> Any:
        import cv2

        return cv2.TrackerCSRT.create()

    @classmethod
    def longest_shape(cls, image_size: Size) -> float:
        return 16


TRACKERS = (
    visual_tracker(
        "csrt",
        "CSRT",
        "A correlation filter that learns the animal's outline and size. Accurate, and slow.",
        CSRT,
    ),
)
