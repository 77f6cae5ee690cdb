"""How boxes move and how much they jitter, fitted to the sequence itself.

Each coordinate has a velocity that wanders and forgets itself over time (an integrated
Ornstein-Uhlenbeck process), and is measured with noise. Lengths are in units of the box's size.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from uwdash.compiled import inline_kernel, kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.kalman import COVARIANCE, VALUE, VARIANCE, VELOCITY, VELOCITY_VARIANCE
from uwdash.trackers.remora.chains import Chains

REACH, DECAY, ADDED_VARIANCE, ADDED_COVARIANCE, ADDED_VELOCITY_VARIANCE = range(5)

USUAL_JITTER = 0.05
LAGS = np.array([1, 2, 4, 8, 16, 32])
"""In detection frames: the distances in time at which tracks are compared with themselves."""
LAG_WEIGHTS = np.array([2, 1, 0.3, 0.1, 0.03, 0.01])
SAMPLES = 3000


@dataclass(frozen=True)
class Motion:
    """Each field has one value for each of centre x, centre y, width and height."""

    jitter: Floats
    speed: Floats
    """The standard deviation of the velocity, per frame."""
    memory: Floats
    """The frames over which a velocity lasts."""

    @classmethod
    def unfitted(cls, stride: int) -> Self:
        """Wide enough to link an animal that moves its own length between detection frames."""
        per_step = np.clip(0.1 * stride, 0.3, 1.5) * np.array([1, 1, 0.15, 0.15])
        return cls(np.full(4, 1.4 * USUAL_JITTER), per_step / stride, np.full(4, 10.0 * stride))

    def transitions(self, frames: Ints) -> Floats:
        """What each of these spans of time does to a filter: `[span, axis, term]`."""
        lost = -np.expm1(-frames[:, None] / self.memory)
        reach = self.memory * lost
        terms = [
            reach,
            1 - lost,
            _travel(frames[:, None], self.speed, self.memory) - (self.speed * reach) ** 2,
            self.speed**2 * reach * lost,
            self.speed**2 * lost * (2 - lost),
        ]
        return np.stack(terms, axis=-1)


@inline_kernel
def drift(
    source: Floats,
    row: int,
    target: Floats,
    slot: int,
    axis: int,
    step: Floats,
    span: int,
    scale: float,
) -> None:
    """Write to `target[slot]` what the filter `source[row]` expects after `span`."""
    reach, decay = step[span, axis, REACH], step[span, axis, DECAY]
    velocity, spread = source[row, axis, VELOCITY], source[row, axis, VELOCITY_VARIANCE]
    covariance = source[row, axis, COVARIANCE]
    target[slot, axis, VALUE] = source[row, axis, VALUE] + reach * velocity
    target[slot, axis, VELOCITY] = decay * velocity
    target[slot, axis, VARIANCE] = (
        source[row, axis, VARIANCE]
        + reach * (2 * covariance + reach * spread)
        + scale * step[span, axis, ADDED_VARIANCE]
    )
    target[slot, axis, COVARIANCE] = (
        decay * (covariance + reach * spread) + scale * step[span, axis, ADDED_COVARIANCE]
    )
    target[slot, axis, VELOCITY_VARIANCE] = (
        decay * decay * spread + scale * step[span, axis, ADDED_VELOCITY_VARIANCE]
    )


def fit_motion(chains: Chains, box: Floats, wanted: bool) -> Motion:
    """The model that best explains how far the example chains travel and bend at each lag.

    Longer lags count too: a detector's error lasts for many frames, and a fit to the next frame
    alone would take it for motion.
    """
    seen, rows = chains.seen, chains.examples if wanted else chains.examples[:0]
    sums, counts = _differences(box, seen.unit, seen.step, rows, chains.label, LAGS)
    if not counts[0, 0]:
        return Motion.unfitted(seen.stride)
    # Variances come from mean absolute values, which a few wrong links disturb less.
    observed = np.log(np.pi / 2 * (sums / np.maximum(counts, 1)[..., None]) ** 2 + 1e-6)
    weight = (counts / (counts + 30) * LAG_WEIGHTS).ravel()
    models, expected, doubt = _candidates()
    misfit = (expected**2 @ weight + doubt)[:, None] - 2 * expected @ (
        weight[:, None] * observed.reshape(-1, 4)
    )
    jitter, speed, memory = models[misfit.argmin(axis=0)].T
    return Motion(jitter, speed / seen.stride, memory * seen.stride)


def _travel(time: Floats | Ints, speed: Floats, memory: Floats) -> Floats:
    """The variance of the distance covered in this time."""
    return 2 * (speed * memory) ** 2 * (time / memory + np.expm1(-time / memory))


@cache
def _candidates() -> tuple[Floats, Floats, Floats]:
    """A grid of models (time in detection frames), their log variances, and their prior costs."""
    axes = np.geomspace(0.005, 0.2, 14), np.geomspace(5e-4, 4, 30), np.geomspace(1, 2000, 14)
    models = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    jitter, speed, memory = models.T[..., None]
    travel = _travel(LAGS, speed, memory)
    bend = 4 * travel - _travel(2 * LAGS, speed, memory)
    expected = np.log(np.hstack([travel + 2 * jitter**2, bend + 6 * jitter**2]))
    doubt = 0.2 * np.log(jitter / USUAL_JITTER) ** 2 + 0.01 * np.log(memory / 30) ** 2
    return models, expected, doubt.ravel()


@kernel
def _differences(
    box: Floats, unit: Floats, step: Ints, rows: Ints, label: Ints, lags: Ints
) -> tuple[Floats, Floats]:
    """Sums and counts of absolute first and second differences: `[order, lag, axis]`."""
    sums, counts = np.zeros((2, len(lags), 4)), np.zeros((2, len(lags)))
    for place in range(0, len(rows), 1 + len(rows) // SAMPLES):
        here = rows[place]
        for k in range(len(lags)):
            lag = lags[k]
            later, earlier = rows[min(place + lag, len(rows) - 1)], rows[max(place - lag, 0)]
            if label[later] != label[here] or step[later] - step[here] != lag:
                break
            both = label[earlier] == label[here] and step[here] - step[earlier] == lag
            counts[0, k] += 1
            counts[1, k] += both
            for axis in range(4):
                ahead = box[later, axis] - box[here, axis]
                behind = box[here, axis] - box[earlier, axis]
                sums[0, k, axis] += abs(ahead) / unit[here, axis]
                sums[1, k, axis] += both * abs(ahead - behind) / unit[here, axis]
    return sums, counts
