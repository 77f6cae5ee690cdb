"""Gaussian-smoothed interpolation (GSI): Gaussian process regression of each track on time."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solveh_banded

from uwdash.boxes import Boxes
from uwdash.matching import Floats, Ints

LENGTH_SCALE = 15
"""Of the squared-exponential kernel, in frames. The same for all tracks, long or short."""
NOISE = 1e-4
"""Variance of a box's error, as a share of the process's."""
REACH = 100
"""Frames beyond which the kernel is negligible. That makes the system banded, and so linear."""
BATCH = 20_000
"""Short tracks share one system, of about this many boxes."""


def smooth_tracks(tracks: Boxes) -> Boxes:
    """Smooth the centre and size of each track. Ids must run from 1."""
    order = np.argsort(tracks.id, kind="stable")
    track, frame = tracks.id[order] - 1, tracks.frame[order]
    sizes = tracks.xyxy[:, 2:] - tracks.xyxy[:, :2]
    values = np.hstack([tracks.centres, sizes])[order]
    wobble = _off_the_line(track, frame, values)
    # On one clock, with the tracks too far apart to affect each other.
    clock = np.cumsum(np.where(np.diff(track, prepend=0), REACH + 1, np.diff(frame, prepend=0)))
    for start in range(0, len(order), BATCH):
        # A box's weight dies out along the track, so a margin hides the seam between batches.
        low, high = max(0, start - 5 * REACH), start + BATCH + 5 * REACH
        noise = _noise(clock[low:high], wobble[low:high])
        values[start : start + BATCH] -= noise[start - low :][:BATCH]
    smooth = np.empty_like(values)
    smooth[order] = values
    half = np.maximum(smooth[:, 2:], sizes / 2) / 2  # ringing must not turn a box inside out
    return replace(tracks, xyxy=np.hstack([smooth[:, :2] - half, smooth[:, :2] + half]))


def _off_the_line(track: Ints, frame: Ints, values: Floats) -> Floats:
    """What is left of `values` after each track's straight line, which is the prior mean."""

    def mean(column: Floats) -> Floats:
        return (np.bincount(track, column) / np.bincount(track))[track]

    time = frame - mean(frame.astype(np.float64))
    spread = np.maximum(mean(time * time), 1e-9)
    return np.column_stack([v - mean(v) - time * mean(time * v) / spread for v in values.T])


def _noise(clock: Ints, values: Floats) -> Floats:
    """The values minus the posterior mean, which is NOISE * inverse(K + NOISE * I) * values."""
    covariance = np.append(np.exp(-0.5 * (np.arange(REACH + 1) / LENGTH_SCALE) ** 2), 0)
    band = np.zeros((REACH + 1, len(clock)), order="F")
    band[0] = 1 + NOISE
    for offset in range(1, min(REACH + 1, len(clock))):
        apart = clock[offset:] - clock[:-offset]
        band[offset, :-offset] = covariance[np.minimum(apart, REACH + 1)]
    return NOISE * solveh_banded(band, values, lower=True, overwrite_ab=True)
