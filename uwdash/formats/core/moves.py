"""Moving boxes to another frame numbering, frame rate or image size."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uwdash import limits
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.frames import FrameRanges

_ROUNDING = 1e-6


def shifted(boxes: Boxes, offset: int) -> Boxes:
    """Add to every frame number. What falls before frame 1 is dropped."""
    _check_last(_last(boxes) + offset)
    frames = boxes.stated.frames and shifted_ranges(boxes.stated.frames, offset)
    moved = replace(boxes, frame=boxes.frame + offset, stated=replace(boxes.stated, frames=frames))
    return moved.between(1, limits.LAST_FRAME)


def shifted_ranges(frames: FrameRanges, offset: int) -> FrameRanges:
    moved = [(first + offset, last + offset, step) for first, last, step in frames.ranges]
    return FrameRanges(
        tuple((max(a, 1 + (a - 1) % step), b, step) for a, b, step in moved if b >= 1)
    )


def at_rate(frames: NDArray[np.int64], factor: float) -> NDArray[np.int64]:
    """The first frame at `factor` times the rate that is not earlier than each of these."""
    return np.ceil((frames - 1) * factor - _ROUNDING).astype(np.int64) + 1


def retimed(boxes: Boxes, factor: float, frame_count: int | None = None) -> Boxes:
    """Count frames at `factor` times the rate. Frames that the file skipped are not annotated."""
    _check_last((_last(boxes) - 1) * factor)
    frames = boxes.stated.frames
    if frames is None and factor > 1:
        last = int((frame_count - 1) / factor + _ROUNDING) + 1 if frame_count else 0
        frames = FrameRanges.span(1, last or boxes.last_frame) or None
    if frames:
        frames = FrameRanges.of(_renumbered(frames.numbers(), factor)[1])
    kept, numbers = _renumbered(boxes.frame, factor)
    fps = boxes.stated.fps and boxes.stated.fps * factor
    stated = replace(boxes.stated, frames=frames, fps=fps, fps_unchecked=False)
    return replace(boxes[kept], frame=numbers, stated=stated)


def rescaled(boxes: Boxes, x: float, y: float) -> Boxes:
    size = boxes.stated.size
    size = size and (round(size[0] * x), round(size[1] * y))
    stated = replace(boxes.stated, size=size, size_unchecked=False)
    return replace(boxes, xyxy=boxes.xyxy * [x, y, x, y], stated=stated)


def _renumbered(
    frames: NDArray[np.int64], factor: float
) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """Which frames exist at the new rate, and their new numbers."""
    if factor >= 1:
        return np.ones(len(frames), bool), at_rate(frames, factor)
    numbers = np.floor((frames - 1) * factor + _ROUNDING).astype(np.int64) + 1
    kept = at_rate(numbers, 1 / factor) == frames
    return kept, numbers[kept]


def _last(boxes: Boxes) -> int:
    return max(boxes.last_frame, boxes.stated.frames.last if boxes.stated.frames else 0)


def _check_last(frame: float) -> None:
    if frame > limits.LAST_FRAME:
        raise InputError(f"The boxes would run past frame {limits.LAST_FRAME:,}, the limit.")
