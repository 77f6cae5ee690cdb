"""The two published ways to put a box into the Kalman filter.

`xyah` (DeepSORT, StrongSORT, ByteTrack): centre, aspect ratio and height, with noise in proportion
to the height. `xysr` (SORT, OC-SORT): centre, area and a constant aspect ratio, with fixed noise.
"""

import numpy as np

from uwdash.compiled import inline_kernel, kernel
from uwdash.matching import Floats
from uwdash.trackers.core.kalman import VALUE, VARIANCE, VELOCITY, correct, predict, start

ASPECT, HEIGHT = 2, 3
AREA, RATIO = 2, 3
POSITION_NOISE, VELOCITY_NOISE = 1 / 20, 1 / 160
"""Standard deviations, in box heights."""

Four = tuple[float, float, float, float]


@inline_kernel
def corners(boxes: Floats, row: int) -> Four:
    return boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]


@kernel
def _write_box(boxes: Floats, row: int, x: float, y: float, width: float, height: float) -> None:
    boxes[row, 0], boxes[row, 1] = x - width / 2, y - height / 2
    boxes[row, 2], boxes[row, 3] = x + width / 2, y + height / 2


@kernel
def _xyah(box: Four) -> Four:
    x1, y1, x2, y2 = box
    return (x1 + x2) / 2, (y1 + y2) / 2, (x2 - x1) / (y2 - y1), y2 - y1


@kernel
def start_xyah(filters: Floats, track: int, box: Four) -> None:
    measured = _xyah(box)
    for axis in range(4):
        spread = 1e-2 if axis == ASPECT else 2 * POSITION_NOISE * measured[HEIGHT]
        drift = 1e-5 if axis == ASPECT else 10 * VELOCITY_NOISE * measured[HEIGHT]
        start(filters, track, axis, measured[axis], spread * spread, drift * drift)


@kernel
def predict_xyah(filters: Floats, track: int) -> None:
    height = filters[track, HEIGHT, VALUE]
    for axis in range(4):
        spread = 1e-2 if axis == ASPECT else POSITION_NOISE * height
        drift = 1e-5 if axis == ASPECT else VELOCITY_NOISE * height
        predict(filters, track, axis, spread * spread, drift * drift)


@kernel
def warp_xyah(filters: Floats, track: int, warps: Floats, step: int) -> None:
    """Carry a track along with the camera, which moved the image by the affine `warps[step]`."""
    a, b, c, d = warps[step, 0, 0], warps[step, 0, 1], warps[step, 1, 0], warps[step, 1, 1]
    for entry in (VALUE, VELOCITY):
        x, y = filters[track, 0, entry], filters[track, 1, entry]
        filters[track, 0, entry], filters[track, 1, entry] = a * x + b * y, c * x + d * y
        filters[track, HEIGHT, entry] *= np.sqrt(abs(a * d - b * c))
    filters[track, 0, VALUE] += warps[step, 0, 2]
    filters[track, 1, VALUE] += warps[step, 1, 2]


@kernel
def _measurement_noise(axis: int, height: float) -> float:
    spread = 0.1 if axis == ASPECT else POSITION_NOISE * height
    return spread * spread


@kernel
def correct_xyah(filters: Floats, track: int, box: Four, doubt: float) -> None:
    """`doubt` scales the measurement's standard deviation: 1, or less for a trusted box."""
    measured, height = _xyah(box), filters[track, HEIGHT, VALUE]
    for axis in range(4):
        noise = _measurement_noise(axis, height) * doubt * doubt
        correct(filters, track, axis, measured[axis], noise)


@kernel
def spread_xyah(filters: Floats, track: int, axis: int) -> float:
    """The variance of the next measurement on one axis."""
    return filters[track, axis, VARIANCE] + _measurement_noise(axis, filters[track, HEIGHT, VALUE])


@kernel
def mahalanobis_xyah(filters: Floats, track: int, box: Four) -> float:
    """The squared Mahalanobis distance of a box from the track's prediction."""
    measured, distance = _xyah(box), 0.0
    for axis in range(4):
        miss = measured[axis] - filters[track, axis, VALUE]
        distance += miss * miss / spread_xyah(filters, track, axis)
    return distance


@kernel
def box_xyah(filters: Floats, track: int, boxes: Floats, row: int) -> None:
    """Write the track's box to `boxes[row]`."""
    height = filters[track, HEIGHT, VALUE]
    width = filters[track, ASPECT, VALUE] * height
    _write_box(boxes, row, filters[track, 0, VALUE], filters[track, 1, VALUE], width, height)


@kernel
def _xysr(box: Four) -> Four:
    x1, y1, x2, y2 = box
    return (x1 + x2) / 2, (y1 + y2) / 2, (x2 - x1) * (y2 - y1), (x2 - x1) / (y2 - y1)


@kernel
def start_xysr(filters: Floats, track: int, box: Four) -> None:
    measured = _xysr(box)
    for axis in range(4):
        start(filters, track, axis, measured[axis], 10.0, 0.0 if axis == RATIO else 1e4)


@kernel
def predict_xysr(filters: Floats, track: int) -> None:
    if filters[track, AREA, VALUE] + filters[track, AREA, VELOCITY] <= 0:
        filters[track, AREA, VELOCITY] = 0.0
    for axis in range(4):
        predict(filters, track, axis, 1.0, (1e-2, 1e-2, 1e-4, 0.0)[axis])


@kernel
def correct_xysr(filters: Floats, track: int, box: Four) -> None:
    measured = _xysr(box)
    for axis in range(4):
        correct(filters, track, axis, measured[axis], 1.0 if axis < AREA else 10.0)


@kernel
def box_xysr(filters: Floats, track: int, boxes: Floats, row: int) -> None:
    """Write the track's box to `boxes[row]`."""
    area = filters[track, AREA, VALUE]
    width = np.sqrt(area * filters[track, RATIO, VALUE])
    _write_box(boxes, row, filters[track, 0, VALUE], filters[track, 1, VALUE], width, area / width)
