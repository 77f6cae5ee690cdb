"""The one Kalman filter: constant velocity, on four coordinates of a box.

In all the published trackers the noises of the coordinates are independent, so their 8x8 filter
is exactly four filters of a value and its velocity. `filters[track, axis]` holds one of those.
"""

import numpy as np

from uwdash.compiled import inline_kernel
from uwdash.matching import Floats

VALUE, VELOCITY, VARIANCE, COVARIANCE, VELOCITY_VARIANCE = range(5)


def new_filters(count: int) -> Floats:
    """Room for `count` tracks. Rows that no track takes cost no memory."""
    return np.empty((count, 4, 5))


@inline_kernel
def start(
    filters: Floats, track: int, axis: int, value: float, variance: float, velocity_variance: float
) -> None:
    filters[track, axis, VALUE] = value
    filters[track, axis, VELOCITY] = 0.0
    filters[track, axis, VARIANCE] = variance
    filters[track, axis, COVARIANCE] = 0.0
    filters[track, axis, VELOCITY_VARIANCE] = velocity_variance


@inline_kernel
def predict(filters: Floats, track: int, axis: int, noise: float, velocity_noise: float) -> None:
    """Move one step ahead. The noises are variances."""
    covariance = filters[track, axis, COVARIANCE]
    velocity_variance = filters[track, axis, VELOCITY_VARIANCE]
    filters[track, axis, VALUE] += filters[track, axis, VELOCITY]
    filters[track, axis, VARIANCE] += 2 * covariance + velocity_variance + noise
    filters[track, axis, COVARIANCE] = covariance + velocity_variance
    filters[track, axis, VELOCITY_VARIANCE] = velocity_variance + velocity_noise


@inline_kernel
def correct(filters: Floats, track: int, axis: int, measured: float, noise: float) -> None:
    """Take in a measurement whose variance is `noise`."""
    variance, covariance = filters[track, axis, VARIANCE], filters[track, axis, COVARIANCE]
    weight = 1 / (variance + noise)
    surprise = (measured - filters[track, axis, VALUE]) * weight
    filters[track, axis, VALUE] += variance * surprise
    filters[track, axis, VELOCITY] += covariance * surprise
    filters[track, axis, VARIANCE] = variance * noise * weight
    filters[track, axis, COVARIANCE] = covariance * noise * weight
    filters[track, axis, VELOCITY_VARIANCE] -= covariance * covariance * weight


@inline_kernel
def copy_filter(source: Floats, target: Floats, track: int) -> None:
    for axis in range(4):
        for entry in range(5):
            target[track, axis, entry] = source[track, axis, entry]
