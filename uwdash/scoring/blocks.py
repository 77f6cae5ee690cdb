"""Sums for blocks of time that are long enough to be nearly independent of each other."""

from typing import Any

import numpy as np

from uwdash.matching import Ints
from uwdash.scoring.evaluation import Evaluation
from uwdash.scoring.individuals import Individuals

_MOST_BLOCKS = 40
_STAYS_IN_BLOCK = 2
_STAY_QUANTILE = 0.9


def time_blocks(evaluation: Evaluation) -> dict[str, Any]:
    truth, tracks, clear = evaluation.overlaps.truth, evaluation.overlaps.tracks, evaluation.clear
    starts = _block_starts(truth)

    def counted(frames: Ints) -> list[int]:
        return np.diff(frames.searchsorted(starts), append=len(frames)).tolist()

    block = np.repeat(np.arange(len(starts)), counted(evaluation.hota.matches.frame))
    hota = evaluation.hota.sums(block, len(starts))
    return {
        "independent": len(starts) > 1,
        "first_frame": starts.tolist(),
        "truth_boxes": counted(truth.boxes.frame),
        "track_boxes": counted(tracks.boxes.frame),
        "tp": counted(clear.matches.frame),
        "idsw": counted(clear.matches.frame[clear.switched_from >= 0]),
        "idtp": counted(truth.boxes.frame[evaluation.identified]),
        "hota_tp": hota[:, 0].astype(np.int64).tolist(),
        "hota_assa": hota[:, 1].round(6).tolist(),
    }


def _block_starts(truth: Individuals) -> Ints:
    """Blocks that outlast an animal's stay, with like numbers of true boxes. Tracks have no say."""
    frame, starts = truth.boxes.frame, [1]
    if len(frame):
        stays = frame[truth.last_rows] - frame[truth.first_rows] + 1
        # Weighted by boxes, as the scores are: one resident outweighs many passers-by.
        stay = np.quantile(stays, _STAY_QUANTILE, weights=truth.lengths, method="inverted_cdf")
        length, share = _STAYS_IN_BLOCK * int(stay), -(-len(frame) // _MOST_BLOCKS)
        row = 0
        while row + share < len(frame):
            start = max(frame[row] + length, frame[row + share - 1] + 1)
            row = int(frame.searchsorted(start))
            if frame[-1] - start + 1 < stay or len(frame) - row < share / 2:
                break
            starts.append(start)
    return np.array(starts)
