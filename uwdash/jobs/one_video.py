"""The defaults for tracking one video, on its page, by `GET /api/run` and by `uwdash track`.

Comparisons do not use them: there, every tracker keeps its published defaults.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from uwdash.detect.detector import DetectorConfig
    from uwdash.trackers.core.config import TrackConfig

TRACKER = "remora"
SHORTEST_TRACK = 3
"""Frames. What a detector sees for fewer is taken for a flicker."""


def needs_detector(sets_of_detections: int) -> bool:
    """Unless the user chooses, a video's own detections are used if it has exactly one set."""
    return sets_of_detections != 1


def with_defaults(config: TrackConfig, detector: DetectorConfig | None) -> TrackConfig:
    """Imported detections are left to the tracker, so that it gives its published results."""
    if detector is None:
        return config
    parameters = {"min_length": SHORTEST_TRACK} | config.parameters
    return config.model_copy(update={"parameters": parameters})
