"""The HOTA matching (Luiten et al.), which is judged at 19 thresholds of overlap."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.scoring.assignment import LARGEST_MATRIX, frame_bounds, frame_matrix, match_frames
from uwdash.scoring.metrics import HOTA_THRESHOLDS
from uwdash.scoring.overlaps import EPSILON, Overlaps, chains

_REACHED = HOTA_THRESHOLDS - EPSILON


@dataclass(frozen=True, eq=False)
class Hota:
    matches: Overlaps
    level: NDArray[np.int8]
    """How many thresholds each match reaches."""

    def sums(self, group: Ints, groups: int) -> Floats:
        """The sums in `metrics.HOTA_SUMS`, as (group, sum, threshold), given each match's group."""
        pairs = self.matches
        return _sums(
            pairs.link,
            self.level,
            pairs.iou,
            pairs.truth.lengths[pairs.link_animal],
            pairs.tracks.lengths[pairs.link_track],
            group,
            groups,
        )


def hota(pairs: Overlaps) -> Hota:
    """Match each frame by overlap times how well the two ids align over the whole video."""
    of_truth = np.asarray(np.bincount(pairs.truth_row, pairs.iou), np.float64)[pairs.truth_row]
    gains = _gains(pairs, of_truth)
    chosen = match_frames(pairs, gains, lambda: _gains(pairs, _densely_summed(pairs, of_truth)))
    matches = pairs.where(chosen)
    # An even spacing gives the level to within one, far sooner than a search does.
    nearest = np.clip(np.rint(matches.iou * 20).astype(np.int64) - 1, 0, len(_REACHED) - 1)
    return Hota(matches, (nearest + (matches.iou >= _REACHED[nearest])).astype(np.int8))


def _gains(pairs: Overlaps, of_truth: Floats) -> Floats:
    """`of_truth` is, for each pair, the sum of all overlaps of its true box."""
    of_track = np.bincount(pairs.track_row, pairs.iou)[pairs.track_row]
    shares = pairs.iou / (of_track + of_truth - pairs.iou)
    shared = np.bincount(pairs.link, shares, len(pairs.link_animal))
    boxes = pairs.truth.lengths[pairs.link_animal] + pairs.tracks.lengths[pairs.link_track]
    return (shared / (boxes - shared))[pairs.link] * pairs.iou


def _densely_summed(pairs: Overlaps, of_truth: Floats) -> Floats:
    """NumPy adds a matrix's row in an order of its own, and the last bit can decide a tie."""
    sums = of_truth.copy()
    for first, end in pairwise(frame_bounds(pairs).tolist()):
        shape, i, j = frame_matrix(pairs, slice(first, end))
        if shape[0] * shape[1] <= LARGEST_MATRIX:
            matrix = np.zeros(shape)
            matrix[i, j] = pairs.iou[first:end]
            sums[first:end] = matrix.sum(1)[i]
    return sums


@kernel
def _sums(
    link: Ints,
    level: NDArray[np.int8],
    overlap: Floats,
    animal_boxes: Ints,
    track_boxes: Ints,
    group: Ints,
    groups: int,
) -> Floats:
    thresholds = len(_REACHED)
    sums = np.zeros((groups, 5, thresholds))
    shared, waiting = np.zeros(thresholds + 1), np.zeros(thresholds + 1)
    head, following = chains(link, len(animal_boxes))
    for n in range(len(head)):
        # How often the link is matched at each threshold gives the score of each of its matches.
        k = head[n]
        while k >= 0:
            shared[level[k]] += 1
            k = following[k]
        k = head[n]
        while k >= 0:
            g = group[k]
            waiting[level[k]] += 1
            if level[k]:
                sums[g, 4, level[k] - 1] += overlap[k]
            k = following[k]
            if k >= 0 and group[k] == g:
                continue
            count = both = 0.0
            for a in range(thresholds - 1, -1, -1):
                count, both, waiting[a + 1] = count + waiting[a + 1], both + shared[a + 1], 0.0
                sums[g, 0, a] += count
                sums[g, 1, a] += count * both / (animal_boxes[n] + track_boxes[n] - both)
                sums[g, 2, a] += count * both / animal_boxes[n]
                sums[g, 3, a] += count * both / track_boxes[n]
                if k < 0:
                    shared[a + 1] = 0.0
    for g in range(groups):
        for a in range(thresholds - 2, -1, -1):
            sums[g, 4, a] += sums[g, 4, a + 1]
    return sums
