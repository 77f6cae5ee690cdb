"""The motion detector, for fixed cameras: whatever differs from the background and has a body."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.detect.background import Background
from uwdash.detect.bodies import find_bodies
from uwdash.detect.camera import camera_moves
from uwdash.detect.frames import Image, frames_of, scale_to
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.progress import Progress
from uwdash.video.pixels import Size, scaled_size

_USUAL_MIN_SIZE = 1 / 40
_WORKING_SIDES = (400, 1280)
_PIXELS_ALONG_ANIMAL = 8
_MEMORY_SECONDS = 20
_SAMPLES = 15


def find_movers(
    footage: Footage, frames: NDArray[np.int64], min_size: float, progress: Progress
) -> Iterator[tuple[int, Image, Boxes]]:
    """The background learns from every frame, so the boxes do not depend on which are asked for."""
    images = frames_of(
        footage, np.union1d(np.arange(1, min(frames[-1], footage.frame_count)), frames)
    )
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
            xyxy, confidence = find_bodies(mask, contrast, background.unrest, min_size * scale)
            yield number, image, Boxes.of([number] * len(xyxy), xyxy * stretch, -1, confidence)
        progress(number / frames[-1])


def _reduced(image: Image, size: Size) -> Image:
    """Small and smooth. Linear halving averages every pixel, and is the quickest way down."""
    while image.shape[1] >= 2 * size[0] and len(image) >= 2 * size[1]:
        image = np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5), np.uint8)
    return np.asarray(cv2.GaussianBlur(cv2.resize(image, size), (3, 3), 0), np.uint8)
