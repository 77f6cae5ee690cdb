"""Finding the correction under which boxes lie best on others that are known to fit."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from uwdash.alignment.candidates import rate_factors, scales
from uwdash.alignment.correction import Correction
from uwdash.alignment.overlap import nearest, sample
from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.formats.core.moves import at_rate
from uwdash.matching import Floats, Ints

GOOD_FIT = 0.3
"""The mean IoU from which two sets of boxes are taken to show the same animals."""
_SAMPLE = 10_000
_ROUGH_SAMPLE = 150
_NEAR_OFFSETS = range(-10, 11)
_STANDARD_ERRORS = 4
_LEAST_GAIN = 0.002


class Fit(NamedTuple):
    correction: Correction | None
    before: float
    after: float


class _Move(NamedTuple):
    offset: int = 0
    rate: float = 1.0
    scale: tuple[float, float] = (1.0, 1.0)


class _Comparison:
    """Looks up a sample of the table with fewer frames in the other, which may have a stride."""

    def __init__(self, boxes: Boxes, reference: Boxes, count: int) -> None:
        own, theirs = (np.count_nonzero(np.diff(table.frame)) for table in (boxes, reference))
        self.forwards = own <= theirs
        self.anchors = sample(boxes if self.forwards else reference, count)
        self.others = reference if self.forwards else boxes

    def frames(self, move: _Move) -> Ints:
        """Where the anchors land among the others."""
        if self.forwards:
            return at_rate(self.anchors.frame, move.rate) + move.offset
        return at_rate(self.anchors.frame - move.offset, 1 / move.rate)

    def overlaps(self, move: _Move) -> Floats:
        xyxy, scale = self.anchors.xyxy, move.scale * 2
        moved = xyxy * scale if self.forwards else xyxy / scale
        return nearest(self.frames(move), moved, self.others)[0]

    def best(self, moves: Iterable[_Move]) -> _Move:
        return max(moves, key=lambda move: self.overlaps(move).mean())

    def without_idle_parts(self, move: _Move) -> _Move:
        for name, unchanged in _Move()._asdict().items():
            simpler = move._replace(**{name: unchanged})
            move = move if self.is_clearly_better(move, simpler) else simpler
        return move

    def is_clearly_better(self, move: _Move, than: _Move) -> bool:
        """A paired test over frames, since the boxes that land on one frame err together."""
        gains = self.overlaps(move) - self.overlaps(than)
        _, frame = np.unique(self.frames(move), return_inverse=True)
        spread = np.sqrt(np.square(np.bincount(frame, gains - gains.mean())).sum()) / len(gains)
        return bool(frame.max() >= 4 and gains.mean() > max(_LEAST_GAIN, _STANDARD_ERRORS * spread))


def best_fit(boxes: Boxes, footage: Footage, reference: Boxes) -> Fit:
    rates, sizes = rate_factors(boxes, footage), scales(boxes, footage)
    far = [1 - int(boxes.frame[0]), int(reference.frame[0] - boxes.frame[0]), -999, -1000]
    far.append(reference.last_frame - boxes.last_frame)
    rough = _Comparison(boxes, reference, _ROUGH_SAMPLE)
    comparison = _Comparison(boxes, reference, _SAMPLE)
    times = [(0, rate) for rate in rates] + [(offset, 1.0) for offset in (-1, 1, *far)]
    move = rough.best(_Move(*time, size) for time, size in product(times, sizes))
    for _ in range(2):
        offsets = [0, *(move.offset + step for step in _NEAR_OFFSETS)]
        move = comparison.best(move._replace(offset=offset) for offset in offsets)
        move = comparison.best(move._replace(rate=rate) for rate in rates)
        move = comparison.best(move._replace(scale=size) for size in sizes)
    # Boxes that run past the video's end by just this offset need no further proof.
    is_proven = move == _Move(footage.frame_count - boxes.last_frame) and move.offset < 0
    if not is_proven:
        move = comparison.without_idle_parts(move)
        is_proven = comparison.is_clearly_better(move, _Move())
    before, after = (float(comparison.overlaps(m).mean()) for m in (_Move(), move))
    if after < GOOD_FIT or not is_proven:
        return Fit(None, before, before)
    correction = Correction(
        frame_offset=move.offset,
        rate_factor=move.rate,
        x_scale=move.scale[0],
        y_scale=move.scale[1],
    )
    return Fit(correction, before, after)
