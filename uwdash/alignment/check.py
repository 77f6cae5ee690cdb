"""Catching boxes that are off by a frame, a frame rate or an image size."""

from typing import NamedTuple

import numpy as np

from uwdash.alignment.against_reference import GOOD_FIT, best_fit
from uwdash.alignment.candidates import COMMON_SIZES, rate_factors
from uwdash.alignment.correction import Correction
from uwdash.boxes import Boxes
from uwdash.footage import Footage

_ENOUGH_BOXES = 200
_SHARE_OUTSIDE = 0.01
_BORDER = 0.05
"""Boxes may reach past the image, or stop short of it, by this share of its side."""


class Suggestion(NamedTuple):
    message: str
    correction: Correction
    """It changes nothing when something is wrong and no remedy is known."""


def check_alignment(
    boxes: Boxes, footage: Footage, reference: Boxes | None = None
) -> list[Suggestion]:
    """What seems wrong with these boxes. `reference` holds boxes that fit the same footage."""
    if not len(boxes):
        return []
    if reference is not None and len(reference):
        correction, before, after = best_fit(boxes, footage, reference)
        if correction:
            message = (
                f"These boxes lie better on the video's other boxes if you {correction}: "
                f"their mean overlap rises from {before:.1%} to {after:.1%}."
            )
            return [Suggestion(message, correction)]
        if before >= GOOD_FIT:
            overrun = _overrun(boxes, footage)
            return [_suggest(overrun)] if overrun else []
    found = [_too_long(boxes, footage) or _too_short(boxes, footage), _wrong_size(boxes, footage)]
    return [suggestion for suggestion in found if suggestion]


def _suggest(finding: str, **change: float) -> Suggestion:
    correction = Correction.checked(**change)
    return Suggestion(
        f"{finding} To fit the video, {correction}." if change else finding, correction
    )


def _extent(boxes: Boxes) -> tuple[int, int]:
    """The first and last frame that the file knows of."""
    first, last, stated = int(boxes.frame[0]), boxes.last_frame, boxes.stated.frames
    return (min(first, stated.first), max(last, stated.last)) if stated else (first, last)


def _rate_that_fits(boxes: Boxes, footage: Footage) -> float | None:
    """The rate factor that brings the file's last frame to the video's, if a usual one does."""
    last, count = _extent(boxes)[1], footage.frame_count
    factor = min(rate_factors(boxes, footage), key=lambda factor: abs(last * factor - count))
    fits = (last - 1) * factor < count <= last * factor + max(1, 0.02 * count)
    return factor if fits and factor != 1 else None


def _overrun(boxes: Boxes, footage: Footage) -> str | None:
    last, count = _extent(boxes)[1], footage.frame_count
    finding = f"The file runs to frame {last:,}, but the video has {count:,} frames."
    return finding if last > count else None


def _too_long(boxes: Boxes, footage: Footage) -> Suggestion | None:
    (first, last), count = _extent(boxes), footage.frame_count
    if not (finding := _overrun(boxes, footage)):
        return None
    if last - first < count and (first > count or first == 1000):
        return _suggest(finding, frame_offset=1 - first)
    if last - first < count and (last - count <= 10 or last - first == count - 1):
        return _suggest(finding, frame_offset=count - last)
    if factor := _rate_that_fits(boxes, footage):
        return _suggest(finding, rate_factor=factor)
    return _suggest(f"{finding} Is it for another video?")


def _too_short(boxes: Boxes, footage: Footage) -> Suggestion | None:
    (first, last), own_rate = _extent(boxes), boxes.stated.fps
    factor = _rate_that_fits(boxes, footage)
    if own_rate and footage.fps / own_rate > 1.01 and (last - 1) / own_rate < footage.minutes * 60:
        finding = f"The file counts {own_rate:g} frames a second, and the video {footage.fps:g}."
        return _suggest(finding, rate_factor=min(footage.fps / own_rate, 1e4))
    if factor and factor >= 1.9 and last >= 10 and first <= last / 2:
        finding = (
            f"The file ends at frame {last:,} of {footage.frame_count:,}. Either only that part "
            f"was annotated, or it counts {footage.fps / factor:.4g} frames a second."
        )
        return _suggest(finding, rate_factor=factor)
    return None


def _wrong_size(boxes: Boxes, footage: Footage) -> Suggestion | None:
    if not footage.size or boxes.stated.size == footage.size:
        return None
    width, height = footage.size
    outside = float((boxes.xyxy[:, :2] >= footage.size).any(axis=1).mean())
    own = boxes.stated.size or _size_that_fits(boxes, footage.size, outside > _SHARE_OUTSIDE)
    if own:
        made_for = "in fractions of the image" if own == (1, 1) else f"for {own[0]}x{own[1]} pixels"
        finding = f"The boxes seem to be drawn {made_for}, but the video has {width}x{height}."
        return _suggest(finding, x_scale=width / own[0], y_scale=height / own[1])
    if outside > _SHARE_OUTSIDE:
        return _suggest(f"{outside:.0%} of the boxes lie outside the {width}x{height} image.")
    return None


def _size_that_fits(boxes: Boxes, size: tuple[int, int], overflows: bool) -> tuple[int, int] | None:
    """Another image size that the boxes fill, as they would not by chance."""
    reach = np.quantile(boxes.xyxy[:, 2:], 0.995, axis=0)
    if reach.max() < 2:
        return 1, 1
    alike = [(round(size[0] * factor), round(size[1] * factor)) for factor in (0.25, 0.5, 2)]
    alike += [s for s in COMMON_SIZES if s[1] == size[1] or s[0] * size[1] == s[1] * size[0]]
    others = sorted({*alike, *(COMMON_SIZES if overflows else ())} - {size})
    if overflows:
        corners = np.maximum(
            np.quantile(boxes.xyxy[:, :2], 0.995, axis=0), np.quantile(boxes.centres, 0.95, axis=0)
        )
        larger = [other for other in others if (corners <= other).all()]
        # Among the sizes that hold the boxes, prefer the video's own shape or height.
        return min(
            larger, key=lambda other: (other not in alike, other[0] * other[1]), default=None
        )
    if len(boxes) < _ENOUGH_BOXES or reach[0] > 0.8 * size[0]:
        return None
    spread = reach - np.quantile(boxes.xyxy[:, :2], 0.005, axis=0)
    filled = (
        other
        for other in others
        if (abs(reach / other - 1) <= _BORDER).all() and (spread / other > 0.5).all()
    )
    return next(filled, None)
