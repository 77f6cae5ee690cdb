"""MOSSE correlation filters (Bolme, Beveridge, Draper and Lui, 2010), by OpenCV."""

from typing import Any

from uwdash.trackers.visual.definition import visual_tracker
from uwdash.trackers.visual.follower import Follower


class MOSSE(Follower):
    # In a smaller box the filter's peak rarely stands out enough to count as found.
    smallest_side = 32

    @staticmethod
    def create() -> Any:
        import cv2

        return cv2.legacy.TrackerMOSSE.create()


TRACKERS = (
    visual_tracker(
        "mosse",
        "MOSSE",
        "The simplest correlation filter. The quickest, but it soon loses faint or small animals.",
        MOSSE,
    ),
)
