"""Small made-up scenes, and a way to run any association tracker on them without a video."""

from pathlib import Path

import numpy as np

from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import run_tracker, tracker_input

COMPILED = ["sort", "bytetrack", "ocsort", "deepsort", "strongsort"]


def swimmer(frames, x, y=100.0, animal=0, confidence=0.9, size=40.0):
    """Detections of one animal, with its number in the id column, which trackers ignore."""
    frames = np.asarray(frames)
    corner = np.column_stack(np.broadcast_arrays(x, y, frames)[:2])
    return Boxes.of(frames, np.hstack([corner, corner + size]), animal, confidence)


def school(seed, frames=150, animals=14):
    """Animals that turn, cross, fade and vanish, among clutter.

    Built from whole numbers, so that every machine gets the same input.
    """
    random = np.random.RandomState(seed)  # its stream is frozen, unlike the newer generator's
    parts = []
    for animal in range(animals):
        time = np.arange(random.randint(1, frames // 3), frames + 1)
        velocity = random.randint(-3, 4, (len(time) // 25 + 1, 2)).repeat(25, axis=0)[: len(time)]
        path = (
            random.randint(0, 400, 2)
            + velocity.cumsum(0)
            + random.randint(-99, 99, (len(time), 2)) / 64
        )
        scores = random.randint(8, 64, len(time)) / 64
        seen = (random.randint(0, 8, len(time) // 6 + 1) > 0).repeat(6)[: len(time)]
        parts.append(swimmer(time, *path.T, animal, scores, random.randint(30, 70))[seen])
    clutter = random.randint(1, frames, 60), *random.randint(0, 400, (2, 60))
    return Boxes.concat([*parts, swimmer(*clutter, animals, 0.5)])


def looks_of(detections):
    """A unit vector for each detection that says which animal it is, give or take its score."""
    vectors = np.eye(32)[detections.id % 31]
    vectors[:, -1] = 0.6 * (1 - detections.confidence)
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def run(tracker, detections, stride=1, warps=None, **parameters):
    footage = Footage(max(detections.last_frame, 1), video=Path("never-opened.mp4"))
    config = TrackConfig(tracker=tracker, stride=stride, parameters=parameters).resolved(footage)
    given = tracker_input(detections, footage, config)
    cues = {"embeddings": looks_of(given.detections), "camera_motion": warps}
    return run_tracker(given, config, cues)


def id_at(tracks, frame, x):
    """The id of the track nearest to a left edge on one frame."""
    there = tracks.between(frame, frame)
    return there.id[np.abs(there.xyxy[:, 0] - x).argmin()]


def count(tracks):
    return len(np.unique(tracks.id))
