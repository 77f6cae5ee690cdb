"""Smooths runs of frames with the fitted motion."""

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.kalman import (
    COVARIANCE,
    VALUE,
    VARIANCE,
    VELOCITY,
    VELOCITY_VARIANCE,
    correct,
    start,
)
from uwdash.trackers.remora.likelihood import FLOW, FLOW_VARIANCE, MEASURED, NOISE, SCALE
from uwdash.trackers.remora.motion import DECAY, REACH, drift


@kernel
def smooth(bounds: Ints, nearest: Ints, away: Ints, axes: Floats, step: Floats) -> Floats:
    """Rauch-Tung-Striebel smoothing of each run of consecutive frames between `bounds`.

    Each frame has a `nearest` sighting, which is some frames `away`.
    """
    boxes = np.empty((len(nearest), 4))
    ahead = np.empty((1, 4, 5))
    for run in range(len(bounds) - 1):
        begin, count = bounds[run], bounds[run + 1] - bounds[run]
        filters = np.empty((count, 4, 5))
        for k in range(count):
            row = nearest[begin + k]
            for axis in range(4):
                if k == 0:
                    start(
                        filters,
                        0,
                        axis,
                        axes[row, axis, MEASURED],
                        1e4 * axes[row, axis, NOISE],
                        axes[row, axis, FLOW_VARIANCE],
                    )
                    filters[0, axis, VELOCITY] = axes[row, axis, FLOW]
                else:
                    drift(filters, k - 1, filters, k, axis, step, 0, axes[row, axis, SCALE])
                if not away[begin + k]:
                    correct(filters, k, axis, axes[row, axis, MEASURED], axes[row, axis, NOISE])
        for k in range(count - 1, -1, -1):
            for axis in range(4):
                if k < count - 1:
                    drift(
                        filters,
                        k,
                        ahead,
                        0,
                        axis,
                        step,
                        0,
                        axes[nearest[begin + k + 1], axis, SCALE],
                    )
                    pp, pv, vv = (
                        ahead[0, axis, VARIANCE],
                        ahead[0, axis, COVARIANCE],
                        ahead[0, axis, VELOCITY_VARIANCE],
                    )
                    offset = filters[k + 1, axis, VALUE] - ahead[0, axis, VALUE]
                    turn = filters[k + 1, axis, VELOCITY] - ahead[0, axis, VELOCITY]
                    inverse = 1 / (pp * vv - pv * pv)
                    pull = (vv * offset - pv * turn) * inverse
                    push = (
                        step[0, axis, REACH] * pull
                        + step[0, axis, DECAY] * (pp * turn - pv * offset) * inverse
                    )
                    filters[k, axis, VALUE] += (
                        filters[k, axis, VARIANCE] * pull + filters[k, axis, COVARIANCE] * push
                    )
                    filters[k, axis, VELOCITY] += (
                        filters[k, axis, COVARIANCE] * pull
                        + filters[k, axis, VELOCITY_VARIANCE] * push
                    )
                boxes[begin + k, axis] = filters[k, axis, VALUE]
    return boxes
