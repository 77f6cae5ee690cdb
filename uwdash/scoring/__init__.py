"""Score tracks against truth. Only `score` needs Numba, and loads it when called."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from uwdash.boxes import Boxes
from uwdash.frames import FrameRanges
from uwdash.scoring.config import SCORING_VERSION, ScoreConfig
from uwdash.scoring.counts import count
from uwdash.scoring.crossings import Line
from uwdash.scoring.metrics import pool
from uwdash.scoring.uncertainty import compare, intervals

if TYPE_CHECKING:
    from uwdash.scoring.result import ScoreResult

__all__ = [
    "SCORING_VERSION",
    "Line",
    "ScoreConfig",
    "compare",
    "count",
    "intervals",
    "pool",
    "score",
]


def score(
    truth: Boxes,
    tracks: Boxes,
    *,
    iou: float = 0.5,
    protocol: str = "trackeval",
    frames: FrameRanges | str | None = None,
    match_species: bool = False,
    taxa: Sequence[str] = (),
) -> "ScoreResult":
    """Compare tracks with truth. Each part of the result is computed when first read.

    `frames` and `taxa` say what was annotated: nothing else is scored.
    """
    from uwdash.scoring.result import ScoreResult
    from uwdash.scoring.selection import select

    config = ScoreConfig.checked(iou=iou, protocol=protocol, match_species=match_species)
    return ScoreResult(select(truth, tracks, config.iou, frames, taxa), config)
