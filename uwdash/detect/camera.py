"""Camera motion between steps, by enhanced correlation (ECC) of small images."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.detect.frames import Image, frames_of, scale_to
from uwdash.footage import Footage
from uwdash.progress import Progress, silent

VERSION = 2
WORKING_SIDE = 160
STILL = np.eye(2, 3)

_STRONGEST_EDGE = 4.0
_FAINTEST_TEXTURE = 0.35
_TEXTURED_SHARE = 0.25
_LEAST_CORRELATION = 0.5
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 2e-3)
_HOP_FRAMES, _MOST_HOPS = 3, 10
_STRETCHES, _STRETCH_SECONDS = 7, 2
_UNRELATED = 0.15
_LEAST_SHIFT = 0.007

Texture = NDArray[np.float32]


def camera_motion(
    footage: Footage, steps: NDArray[np.int64], scale: float = 1.0, progress: Progress = silent
) -> NDArray[np.float64]:
    """For each step, the affine warp that takes full-size points of the step before it there.

    A long step is crossed in short hops, since distant frames share too little to be aligned.
    The warp is the identity at the first step, and wherever the images cannot be aligned.
    """
    steps = np.asarray(steps, np.int64)
    warps = np.tile(STILL, (len(steps), 1, 1))
    working_scale = min(scale, scale_to(footage, WORKING_SIDE))
    before, step = None, 0
    for number, image in frames_of(footage, _hops(steps), working_scale):
        now = texture_of(image)
        if before is not None and now is not None and (warp := align(before, now)) is not None:
            hop = _at_full_size(warp, np.divide(footage.size or 1, now.shape[::-1]))
            warps[step] = hop @ np.vstack([warps[step], [0, 0, 1]])
        before, step = now, step + (number == steps[step])
        progress(step / len(steps))
    return warps


def _hops(steps: NDArray[np.int64]) -> NDArray[np.int64]:
    """The steps, and evenly spaced frames between them."""
    gaps = np.diff(steps)[:, None]
    counts = np.minimum(-(-gaps // _HOP_FRAMES), _MOST_HOPS)
    between = steps[:-1, None] + gaps * np.minimum(np.arange(_MOST_HOPS), counts) // counts
    return np.union1d(steps, between)


def texture_of(image: Image) -> Texture | None:
    """The image without its lighting, which moves with the camera. None for featureless water.

    Strong edges are capped, so that one animal cannot outweigh the sea floor.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (9, 9))
    texture = detail.clip(-_STRONGEST_EDGE, _STRONGEST_EDGE).astype(np.float32, copy=False)
    textured = cv2.blur(np.abs(texture), (7, 7)) > _FAINTEST_TEXTURE
    return texture if min(texture.shape) >= 16 and textured.mean() > _TEXTURED_SHARE else None


def align(before: Texture, now: Texture) -> NDArray[np.float64] | None:
    """The warp from one texture to the next, if a believable one exists."""
    warp = _refine(before, now, (0.0, 0.0))
    # ECC sees only a few pixels around its start; phase correlation finds a long jump.
    return _refine(before, now, cv2.phaseCorrelate(before, now)[0]) if warp is None else warp


def _refine(before: Texture, now: Texture, shift: Sequence[float]) -> NDArray[np.float64] | None:
    warp = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    try:
        correlation, _ = cv2.findTransformECC(before, now, warp, cv2.MOTION_AFFINE, _STOP, None, 1)  # type: ignore[call-overload]
    except cv2.error:  # It raises when the images do not converge.
        return None
    believable = correlation > _LEAST_CORRELATION and np.abs(warp - STILL)[:, :2].max() < 0.35
    return warp.astype(np.float64) if believable else None


def _at_full_size(warp: NDArray[np.float64], factors: NDArray[np.float64]) -> NDArray[np.float64]:
    # ECC counts from the centre of the first pixel, and boxes from its corner.
    enlarge = np.diag([*factors, 1.0])
    enlarge[:2, 2] = factors / 2
    return (enlarge @ np.vstack([warp, [0, 0, 1]]) @ np.linalg.inv(enlarge))[:2]


def camera_moves(footage: Footage) -> bool:
    """Whether the view shifts in most of a few short stretches from all over the footage."""
    gap = min(max(1, round(_STRETCH_SECONDS * footage.fps)), footage.frame_count - 1)
    starts = np.unique(np.linspace(1, footage.frame_count - gap, _STRETCHES).astype(np.int64))
    images = frames_of(footage, np.union1d(starts, starts + gap), scale_to(footage, WORKING_SIDE))
    textures = {number: texture_of(image) for number, image in images}
    moved = sum(_view_shifted(textures[start], textures[start + gap]) for start in starts.tolist())
    return moved > len(starts) / 2


def _view_shifted(before: Texture | None, now: Texture | None) -> bool:
    if before is None or now is None:
        return False
    warp = align(before, now)
    if warp is None:  # A crowd can hide a still view, but it leaves some of it in place.
        return bool(np.corrcoef(before.ravel(), now.ravel())[0, 1] < _UNRELATED)
    height, width = now.shape
    corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    return bool(np.hypot(*(warp - STILL) @ corners).mean() > _LEAST_SHIFT * max(width, height))
