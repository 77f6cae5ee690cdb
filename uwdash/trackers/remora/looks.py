"""With video: how much it says when two boxes look alike, fitted to the sequence."""

import numpy as np

from uwdash.compiled import inline_kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.sightings import Looks

APART = 20
"""Frames between the views of one animal that show how much its looks change."""
SAMPLES = 500
SUREST = 3.0
"""The most that looks add to the log odds of a link, or take away: crossings mix them."""


def fit_looks(chains: Chains, looks: Looks) -> tuple[float, float]:
    """The log distance at which looks say nothing, and the log odds for each unit below it."""
    if not looks.size:
        return 0.0, 0.0
    seen, rows = chains.seen, chains.examples
    lag = max(1, APART // seen.stride)
    same = chains.label[rows[:-lag]] == chains.label[rows[lag:]]
    in_frames = np.sort(rows)
    together = np.diff(seen.frame[in_frames]) == 0
    if min(same.sum(), together.sum()) < 5:
        return 0.0, 0.0
    own = _log_distances(looks, rows[:-lag][same], rows[lag:][same])
    other = _log_distances(looks, in_frames[:-1][together], in_frames[1:][together])
    slope = 2 * (other.mean() - own.mean()) / (other.var() + own.var() + 0.1)
    return float(own.mean() + other.mean()) / 2, max(float(slope), 0.0)


def _log_distances(looks: Looks, rows: Ints, others: Ints) -> Floats:
    some = slice(None, None, 1 + len(rows) // SAMPLES)
    return np.log(1.005 - (looks[rows[some]] * looks[others[some]]).sum(axis=1))


@inline_kernel
def looks_odds(looks: Looks, row: int, other: int, neutral: float, slope: float) -> float:
    similarity = 0.0
    for k in range(looks.shape[1]):
        similarity += looks[row, k] * looks[other, k]
    return min(max(slope * (neutral - np.log(1.005 - similarity)), -SUREST), SUREST)
