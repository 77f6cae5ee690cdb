"""The camera's sway, read from the way in which all tracks jolt together."""

import numpy as np

from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains

WINDOW = 20
"""Frames, or two steps if that is more, on each side of a step that give a track's own pace."""
QUORUM = 4
"""Tracks in a step. The jolts of fewer may be their own."""
OWN_JOLT = 0.15
"""A track that differs from the rest by this share of its size has half the say."""


def sway_of(chains: Chains) -> Floats:
    """For each sighting, how far sway has shifted the image by its frame, in x and y."""
    seen = chains.seen
    rows, jolts = _jolts(chains)
    moment = np.cumsum(np.diff(seen.step, prepend=seen.step[0]) > 0, dtype=np.int64)
    shared = [_shared(jolt, moment[rows], moment[-1] + 1, seen.area[rows]) for jolt in jolts.T]
    return np.cumsum(shared, axis=1).T.take(moment, axis=0)


def _jolts(chains: Chains) -> tuple[Ints, Floats]:
    """The sightings that follow one on the step before, and how far they stray from their pace."""
    seen, rows = chains.seen, chains.rows_of(chains.convincing)
    step, centre = seen.step[rows], seen.box.take(rows, axis=0)[:, :2].copy()
    length = chains.length[chains.convincing]
    end = np.repeat(np.cumsum(length), length)
    begin = end - np.repeat(length, length)
    later = np.flatnonzero((np.diff(end) == 0) & (np.diff(step) == 1)) + 1
    half = max(2, WINDOW // seen.stride)
    low, high = np.maximum(later - 1 - half, begin[later]), np.minimum(later + half, end[later] - 1)
    pace = (centre.take(high, 0) - centre.take(low, 0)) / (step[high] - step[low])[:, None]
    return rows[later], centre.take(later, 0) - centre.take(later - 1, 0) - pace


def _shared(jolt: Floats, moment: Ints, moments: int, area: Floats) -> Floats:
    """Each moment's mean jolt, shrunk by as much as chance explains."""
    count = np.bincount(moment, None, moments)
    quorate = count >= QUORUM
    if not quorate.any():
        return np.zeros(moments)
    own = np.zeros(len(jolt))
    for _ in range(2):
        say = 1 / (area + (own / OWN_JOLT) ** 2)
        total = np.bincount(moment, say, moments) + 1e-30
        mean = np.bincount(moment, say * jolt, moments) / total
        own = jolt - mean[moment]
    doubt = np.bincount(moment, (say * own) ** 2, moments) / total**2
    doubt *= count / np.maximum(count - 1, 1)
    power = max((mean[quorate] ** 2).mean() - doubt[quorate].mean(), 0)
    return quorate * mean * power / (power + doubt + 1e-12)
