"""With video: follows the image inside each detection to the detection frames on either side."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from uwdash.detect.frames import frames_of, scale_to
from uwdash.matching import Floats
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.sightings import Mask, Sightings
from uwdash.trackers.remora.trails import AHEAD, BEHIND, Trails

WORKING_SIDE = 480
GRID = np.array([(x, 0.8 * y) for x in (-0.3, -0.1, 0.1, 0.3) for y in (-0.3, -0.1, 0.1, 0.3)])
"""The points that are followed, in box sides from the centre: on the animal, not behind it."""
LEAST_SCORE = 0.3
"""Weaker boxes are mostly clutter, and following costs as much for each as for an animal."""
MOST_GROWTH = 0.05
"""The most that the log of a box's size changes in a frame."""
_PAIRS = np.triu_indices(len(GRID), 1)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)

REMEMBERED = 32
_remembered: OrderedDict[Hashable, Trails] = OrderedDict()


def trails_of(seen: Sightings, given: TrackerInput) -> Trails:
    """No parameter of remora's changes them, so the latest are kept for a search's next trial."""
    video = Path(given.footage.video or "")
    boxes = hash((seen.frame.tobytes(), seen.corners.tobytes()))
    key = (
        video.resolve(),
        video.stat().st_mtime_ns,
        given.scale,
        int(given.steps[0]),
        given.last_frame,
        seen.stride,
        boxes,
    )
    if key not in _remembered:
        _remembered[key] = _follow(seen, given)
        if len(_remembered) > REMEMBERED:
            _remembered.popitem(last=False)
    return _remembered[key]


def _follow(seen: Sightings, given: TrackerInput) -> Trails:
    stride = seen.stride
    trails = np.full((2, len(seen), stride + 1, 3), np.nan, np.float32)
    wanted = np.flatnonzero(seen.score >= LEAST_SCORE)
    seeded = seen.frame[wanted]
    frames = np.unique(np.unique(seeded)[:, None] + np.arange(-stride, stride + 1))
    frames = frames[(frames >= given.steps[0]) & (frames <= given.last_frame)]
    scale = min(given.scale, scale_to(given.footage, WORKING_SIDE))
    boxes = np.column_stack([seen.centre, seen.box[:, 2:]])
    images: list[MatLike] = []
    for done, (frame, image) in enumerate(frames_of(given.footage, frames, scale)):
        if done and frame != frames[done - 1] + 1:
            images = []
        images.append(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
        if (frame - seen.frame[0]) % stride == 0 or frame == frames[-1]:
            zoom = np.divide(image.shape[1::-1], given.footage.size or 1)
            first = frame + 1 - len(images)
            for way, start, film in ((AHEAD, first, images), (BEHIND, frame, images[::-1])):
                rows = wanted[slice(*np.searchsorted(seeded, [start, start + 1]))]
                if len(rows) and len(film) > 1:
                    trails[way, rows, : len(film)] = _through(film, boxes[rows], zoom)
            images = images[-1:]
        given.progress((done + 1) / len(frames))
    return trails


def _through(film: Sequence[MatLike], boxes: Floats, zoom: Floats) -> Floats:
    """The trail of each box of the first image. One that loses its points goes on as it was."""
    centre, size = boxes[:, :2] * zoom, boxes[:, 2:] * zoom
    trails = np.zeros((len(boxes), len(film), 3))
    change = np.zeros((len(boxes), 3))
    for age in range(1, len(film)):
        shift, growth = trails[:, age - 1, :2], np.exp(trails[:, age - 1, 2:].clip(-0.2, 1))
        points = (centre + shift)[:, None] + (size * growth)[:, None] * GRID
        found = _change(film[age - 1], film[age], points.astype(np.float32), change[:, :2])
        change = np.where(np.isnan(found), change, found)
        trails[:, age] = trails[:, age - 1] + change
    return trails / (*zoom, 1)


def _change(before: MatLike, now: MatLike, points: Floats, guess: Floats) -> Floats:
    """Each box's shift and growth, by the half of its points that best find their way back."""
    moved, found = _flow(before, now, points, guess)
    back, returned = _flow(now, before, moved, -guess)
    missed = np.where(found & returned, np.abs(back - points).sum(axis=2), np.nan)
    voters = (missed <= _median(missed)[:, None]) & (found.sum(axis=1) > len(GRID) // 2)[:, None]
    moved = np.where(voters[..., None], moved, np.nan)
    was, apart = (np.hypot(*(p[:, _PAIRS[0]] - p[:, _PAIRS[1]]).T).T for p in (points, moved))
    growth = (_median(apart / np.maximum(was, 1e-6)) - 1).clip(-MOST_GROWTH, MOST_GROWTH)
    # The voters may all lie on one side, which growth alone would move.
    spread = (points - points.mean(axis=1, keepdims=True)) * np.nan_to_num(growth)[:, None, None]
    flow = moved - points - spread
    return np.column_stack([_median(flow[..., 0]), _median(flow[..., 1]), growth])


def _flow(before: MatLike, now: MatLike, points: Floats, guess: Floats) -> tuple[Floats, Mask]:
    """Where Lucas-Kanade flow takes the points, and whether it found each."""
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before,
        now,
        points.reshape(-1, 2),
        (points + guess[:, None]).astype(np.float32).reshape(-1, 2),
        winSize=(7, 7),
        maxLevel=3,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.asarray(moved, points.dtype).reshape(points.shape), status.reshape(
        len(points), -1
    ) > 0


def _median(values: Floats) -> Floats:
    """Of each row, less its NaNs. NumPy's own is slow on small arrays, and warns of empty rows."""
    ranked, count = np.sort(values, axis=1), np.count_nonzero(~np.isnan(values), axis=1)
    rows = np.arange(len(values))
    return (ranked[rows, (count - 1) // 2] + ranked[rows, count // 2]) / 2
