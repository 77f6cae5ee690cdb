"""With video: follows the image inside each detection up to the next detection frame."""

from collections import OrderedDict
from collections.abc import Hashable
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from uwdash.detect.frames import frames_of, scale_to
from uwdash.matching import Floats
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.sightings import Sightings

WORKING_SIDE = 480
GRID = np.array([(x, y) for x in (-0.22, 0, 0.22) for y in (-0.18, 0, 0.18)], np.float32)
"""The points that are followed, in box sides from the centre: on the animal, not behind it."""
LEAST_SCORE = 0.3
"""Weaker boxes are mostly clutter, and following costs as much for each as for an animal."""
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)

REMEMBERED = 32
_remembered: OrderedDict[Hashable, Floats] = OrderedDict()


def trails_of(seen: Sightings, given: TrackerInput) -> Floats:
    """`[sighting, n]`: how far its image has moved, in x and y, n frames later. NaN once lost.

    No parameter of remora's changes the trails, so the latest are kept for a search's next trial.
    """
    video = Path(given.footage.video or "")
    boxes = hash((seen.frame.tobytes(), seen.corners.tobytes()))
    key = (
        video.resolve(),
        video.stat().st_mtime_ns,
        given.scale,
        given.last_frame,
        seen.stride,
        boxes,
    )
    if key not in _remembered:
        _remembered[key] = _follow(seen, given)
        if len(_remembered) > REMEMBERED:
            _remembered.popitem(last=False)
    return _remembered[key]


def _follow(seen: Sightings, given: TrackerInput) -> Floats:
    trails = np.full((len(seen), seen.stride + 1, 2), np.nan)
    trails[:, 0] = 0
    # A box that the border cuts does not move as its image does.
    wanted = np.flatnonzero((seen.score >= LEAST_SCORE) & ~seen.cut.any(axis=0))
    seeded = seen.frame[wanted]
    frames = np.unique(np.unique(seeded)[:, None] + np.arange(seen.stride + 1))
    frames = frames[frames <= given.last_frame]
    scale = min(given.scale, scale_to(given.footage, WORKING_SIDE))
    rows = wanted[:0]
    before: MatLike = np.empty((0, 0), np.uint8)
    for done, (frame, image) in enumerate(frames_of(given.footage, frames, scale)):
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        zoom = np.divide(grey.shape[::-1], given.footage.size or 1)
        if len(rows):
            age = frame - seen.frame[rows[0]]
            so_far = trails[rows, age - 1]
            centre, size = (seen.centre[rows] + so_far) * zoom, seen.box[rows, 2:] * zoom
            guess = so_far - trails[rows, max(age - 2, 0)]
            moved = _shift(before, grey, centre, size, guess * zoom)
            trails[rows, age] = so_far + moved / zoom
            rows = rows[~np.isnan(moved[:, 0]) & (age < seen.stride)]
        begin, end = np.searchsorted(seeded, [frame, frame + 1])
        rows, before = wanted[begin:end] if end > begin else rows, grey
        given.progress((done + 1) / len(frames))
    return trails


def _shift(before: MatLike, now: MatLike, centre: Floats, size: Floats, guess: Floats) -> Floats:
    """Each box's median Lucas-Kanade flow. NaN where most of its points are lost."""
    points = (centre[:, None] + size[:, None] * GRID).astype(np.float32)
    start = (points + guess[:, None]).astype(np.float32)
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        before,
        now,
        points.reshape(-1, 2),
        start.reshape(-1, 2),
        winSize=(9, 9),
        maxLevel=3,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    followed = status.reshape(len(points), -1) > 0
    flow = np.sort(np.where(followed[..., None], found.reshape(points.shape) - points, np.nan), 1)
    count = followed.sum(axis=1)
    median = flow[np.arange(len(flow)), count // 2]
    return np.where(count[:, None] > len(GRID) // 2, median, np.nan)
