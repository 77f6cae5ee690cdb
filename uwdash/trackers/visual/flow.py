"""One step of MedianFlow for many boxes, with the same result as OpenCV's tracker gives for each.

OpenCV builds the whole image's pyramids again for every box. A window around the box would save
that too, but it changes the rounding, which this tracker amplifies to whole pixels.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.compiled import kernel
from uwdash.trackers.visual.follower import Image, Rect

Points = NDArray[np.float32]

_GRID = 10
_PATCH = 30
_PATCHES_AT_ONCE = 512
_MOST_SCATTER = 10
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.3)


def median_flow(before: Image, after: Image, rects: Sequence[Rect]) -> list[Rect | None]:
    boxes = np.array(rects, np.float64)
    starts = _grid_points(boxes)
    ends, found = optical_flow(before, after, starts)
    kept = np.flatnonzero(found)
    if not len(kept):
        return [None] * len(rects)
    starts, ends = starts[kept], ends[kept]
    returns, _ = optical_flow(after, before, ends)
    likeness = np.empty(len(kept), np.float32)
    for first in range(0, len(kept), _PATCHES_AT_ONCE):
        part = slice(first, first + _PATCHES_AT_ONCE)
        _correlate(_patches(before, starts[part]), _patches(after, ends[part]), likeness[part])
    bounds = np.searchsorted(kept, np.arange(len(rects) + 1) * _GRID**2)
    _move_boxes(boxes, bounds, starts, ends, returns, likeness)
    return [None if math.isnan(box[0]) else tuple(box) for box in boxes.tolist()]


def optical_flow(before: Image, after: Image, points: Points) -> tuple[Points, NDArray[np.uint8]]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(3, 3), maxLevel=5, criteria=_CRITERIA
    )
    return np.asarray(moved, np.float32), np.asarray(found, np.uint8)


def _patches(image: Image, points: Points) -> Image:
    patches = np.empty((len(points), _PATCH, _PATCH), np.uint8)
    others = _copy_inner_patches(image, points, patches)
    # OpenCV resamples the others, with rounding that depends on its build. Many share a centre.
    if len(others):
        _, firsts, same = np.unique(
            others[:, 1:] @ (2**32, 1), return_index=True, return_inverse=True
        )
        for n, x, y in others[firsts].tolist():
            cv2.getRectSubPix(image, (_PATCH, _PATCH), (x, y), patches[n])
        patches[others[:, 0]] = patches[others[firsts[same], 0]]
    return patches.reshape(len(points), -1)


@kernel
def _copy_inner_patches(image: Image, points: Points, patches: Image) -> NDArray[np.int64]:
    """Returns the number and centre of each other patch, which reaches past the image's edge."""
    others, count, half = np.empty((len(points), 3), np.int64), 0, _PATCH // 2
    for n in range(len(points)):
        left, top = int(np.rint(points[n, 0] - half)), int(np.rint(points[n, 1] - half))
        if 0 <= left <= image.shape[1] - _PATCH and 0 <= top <= image.shape[0] - _PATCH:
            for row in range(_PATCH):
                line = image[top + row, left:]
                for column in range(_PATCH):
                    patches[n, row, column] = line[column]
        else:
            others[count, 0], others[count, 1], others[count, 2] = n, left + half, top + half
            count += 1
    return others[:count]


@kernel
def _grid_points(boxes: NDArray[np.float64]) -> Points:
    points = np.empty((len(boxes) * _GRID**2, 2), np.float32)
    for n in range(len(points)):
        box, row, column = n // _GRID**2, n // _GRID % _GRID, n % _GRID
        width, height = boxes[box, 2], boxes[box, 3]
        points[n, 0] = boxes[box, 0] + width / _GRID * column + 0.5 * width / _GRID
        points[n, 1] = boxes[box, 1] + height / _GRID * row + 0.5 * height / _GRID
    return points


@kernel
def _correlate(old: Image, new: Image, likeness: Points) -> None:
    """The normalised cross-correlation of each pair of patches."""
    area = _PATCH**2
    for n in range(len(likeness)):
        # Sums are held to 32 bits, or the loop would not be vectorised.
        sum_a = sum_b = squares_a = squares_b = products = np.int32(0)
        for k in range(area):
            a, b = np.int32(old[n, k]), np.int32(new[n, k])
            sum_a, sum_b = np.int32(sum_a + a), np.int32(sum_b + b)
            squares_a, squares_b = np.int32(squares_a + a * a), np.int32(squares_b + b * b)
            products = np.int32(products + a * b)
        spread_a = math.sqrt(max(0.0, squares_a - 1.0 * sum_a * sum_a / area))
        spread_b = math.sqrt(max(0.0, squares_b - 1.0 * sum_b * sum_b / area))
        shared = products - 1.0 * sum_a * sum_b / area
        likeness[n] = shared / spread_a / spread_b if spread_a and spread_b else 1


@kernel
def _move_boxes(
    boxes: NDArray[np.float64],
    bounds: NDArray[np.int64],
    starts: Points,
    ends: Points,
    returns: Points,
    likeness: Points,
) -> None:
    """Let the points vote that are in the better half by round trip and by likeness."""
    errors, voters = np.empty(len(starts), np.float32), np.empty(_GRID**2, np.int64)
    for n in range(len(starts)):
        errors[n] = _length(starts[n, 0] - returns[n, 0], starts[n, 1] - returns[n, 1])
    for box in range(len(boxes)):
        first, last, count = bounds[box], bounds[box + 1], 0
        if first < last:
            most_error = np.float32(_median(errors[first:last].astype(np.float64)))
            least_likeness = np.float32(_median(likeness[first:last].astype(np.float64)))
            for n in range(first, last):
                if errors[n] <= most_error and likeness[n] >= least_likeness:
                    voters[count] = n
                    count += 1
        if not count or not _vote(boxes[box], voters[:count], starts, ends):
            boxes[box, 0] = np.nan


@kernel
def _vote(
    box: NDArray[np.float64], voters: NDArray[np.int64], starts: Points, ends: Points
) -> bool:
    """Move and scale the box by the medians. False if the points scatter too widely to trust."""
    count = len(voters)
    if count == 1:
        for axis in range(2):
            box[axis] = box[axis] + ends[voters[0], axis] - starts[voters[0], axis]
        return True
    across, down, scatter = np.empty(count), np.empty(count), np.empty(count)
    growths, pair = np.empty(count * (count - 1) // 2), 0
    for k in range(count):
        n = voters[k]
        across[k], down[k] = ends[n, 0] - starts[n, 0], ends[n, 1] - starts[n, 1]
        for m in voters[:k]:
            was = _length(starts[n, 0] - starts[m, 0], starts[n, 1] - starts[m, 1])
            now = _length(ends[n, 0] - ends[m, 0], ends[n, 1] - ends[m, 1])
            growths[pair] = now / was if was else 0
            pair += 1
    shift_x, shift_y = np.float32(_median(across.copy())), np.float32(_median(down.copy()))
    for k in range(count):
        scatter[k] = _length(np.float32(across[k] - shift_x), np.float32(down[k] - shift_y))
    growth = _median(growths)
    box[0] = box[0] + box[2] / 2 + shift_x - growth * box[2] / 2
    box[1] = box[1] + box[3] / 2 + shift_y - growth * box[3] / 2
    box[2], box[3] = growth * box[2], growth * box[3]
    return _median(scatter) <= _MOST_SCATTER


@kernel
def _length(x: np.float32, y: np.float32) -> float:
    return math.sqrt(np.float64(x) * x + np.float64(y) * y)


@kernel
def _median(values: NDArray[np.float64]) -> float:
    """By quickselect, which reorders the values. Numba's own takes seconds to compile."""
    middle, low, high = len(values) // 2, 0, len(values) - 1
    while low < high:
        pivot, i, j = values[middle], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high
    if len(values) % 2:
        return values[middle]
    below = values[0]
    for k in range(middle):
        below = max(below, values[k])
    return (below + values[middle]) / 2
