"""The motion detector, for fixed cameras: whatever differs from the background and has a body."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.detect.background import Background
from uwdash.detect.camera import camera_moves
from uwdash.detect.frames import Image, frames_of, scale_to
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.progress import Progress
from uwdash.video.pixels import Size, resized, scaled_size

_USUAL_MIN_SIZE = 1 / 40
_WORKING_SIDES = (400, 1280)
_PIXELS_ALONG_ANIMAL = 8
_MEMORY_SECONDS = 20
_SAMPLES = 15
_SLENDEREST = 1 / 6
"""A body is at least this thick, as a share of the minimum size. Weed and rope are thinner."""


def find_movers(
    footage: Footage, frames: NDArray[np.int64], min_size: float, progress: Progress
) -> Iterator[tuple[int, Image, Boxes]]:
    """The background learns from every frame, so the boxes do not depend on which are asked for."""
    images = frames_of(footage, np.union1d(np.arange(1, min(frames[-1], footage.frame_count)), frames))
    assert footage.size and footage.video
    if camera_moves(footage):
        raise InputError(
            f"The camera moves in {footage.video.name}, so the motion detector does not suit it: "
            "everything would count as an animal. Use a trained model or a file of detections."
        )
    min_size = min_size or _USUAL_MIN_SIZE * max(footage.size)
    usual, finest = (scale_to(footage, side) for side in _WORKING_SIDES)
    scale = float(np.clip(_PIXELS_ALONG_ANIMAL / min_size, usual, finest))
    size = scaled_size(footage.size, scale)
    memory = _MEMORY_SECONDS * float(np.clip(footage.fps, 5, 120))
    samples = np.unique(np.linspace(1, min(memory, footage.frame_count), _SAMPLES).astype(np.int64))
    background = Background([_reduced(one, size) for _, one in frames_of(footage, samples)], memory)

    wanted, stretch = set(frames.tolist()), np.tile(np.divide(footage.size, size), 2)
    for number, image in images:
        mask, contrast = background.foreground(_reduced(image, size))
        if number in wanted:
            xyxy, confidence = _bodies(mask, contrast, min_size * scale)
            yield number, image, Boxes.of([number] * len(xyxy), xyxy * stretch, -1, confidence)
        progress(number / frames[-1])


def _reduced(image: Image, size: Size) -> Image:
    """Small and smooth. Halving is far quicker than one resize by an odd factor."""
    while image.shape[1] >= 2 * size[0] and min(image.shape[:2]) >= 2:
        image = resized(image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2], (image.shape[1] // 2, len(image) // 2))
    return np.asarray(cv2.GaussianBlur(cv2.resize(image, size), (3, 3), 0), np.uint8)


def _bodies(mask: Image, contrast: Image, min_size: float) -> tuple[NDArray[np.float64], list[float]]:
    """The boxes of the mask's solid parts, and how much each looks like an animal."""
    joined = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, _disc(7))
    solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, _disc(_SLENDEREST * min_size))
    boxes, confidences = [], []
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if max(width, height) < min_size or width * height > 0.9 * mask.size:
            continue
        window = np.s_[y : y + height, x : x + width]
        strength = cv2.mean(contrast[window], solid[window])[0]
        stoutness = cv2.countNonZero(solid[window]) / (width**2 + height**2)
        boxes.append((x, y, x + width, y + height))
        confidences.append(np.tanh(strength / 7) * np.tanh(stoutness / 0.08))
    return np.array(boxes, float).reshape(-1, 4), confidences


def _disc(diameter: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(diameter) | 1,) * 2)
