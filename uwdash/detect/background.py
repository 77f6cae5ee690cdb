"""A Gaussian-mixture model of what a fixed camera sees when no animal is there."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.detect.frames import Image

_BRIGHTEST = 250
_THRESHOLD = 16.0
_LEAST_VARIANCE = 5.0
_REFRESH = 15
_DRIFT = 2
_GRID = 24


class Background:
    def __init__(self, samples: Sequence[Image], memory: float) -> None:
        """Start from the samples' median, so that animals in the first frame leave no ghost.

        `memory` is the number of frames in which the model forgets.
        """
        self.reference = _median(samples)
        for _ in range(3):  # A median sees past animals only once the samples are lit alike.
            relit = [self.reference + _change(sample, self.reference)[0] for sample in samples]
            self.reference = _median(relit)
        self.rate, self.seen = 1 / memory, 0
        self.mixture = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        self.mixture.setNMixtures(3)
        self.mixture.setBackgroundRatio(0.7)
        self.mixture.setVarInit(2 * _LEAST_VARIANCE)
        self.mixture.setVarMin(_LEAST_VARIANCE)
        self.mixture.apply(self.reference, learningRate=1)
        stirred = [_surroundings(self._compare(sample, 0)[0]) for sample in samples]
        self.unrest = np.asarray(np.mean(stirred, axis=0), np.float32)
        """For each pixel, the share of the time that something moves beside it."""

    def foreground(self, image: Image) -> tuple[Image, Image]:
        """Learn from the next frame. Returns its foreground mask and each pixel's contrast."""
        mask, change = self._compare(image, self.rate)
        cv2.accumulateWeighted(_surroundings(mask), self.unrest, self.rate)
        self.seen += 1
        if self.seen % _REFRESH == 0:
            self.reference = np.asarray(self.mixture.getBackgroundImage(), np.uint8)
        contrast = cv2.transform(cv2.convertScaleAbs(change), np.full((1, 3), 1 / 3))
        return mask, np.asarray(contrast, np.uint8)

    def _compare(self, image: Image, rate: float) -> tuple[Image, NDArray[np.int16]]:
        change, noise = _change(image, self.reference)
        # A little of the change in light is let through, so that the model follows the day.
        relit = np.clip(image - change - self.reference, -_DRIFT, _DRIFT)
        relit += change + self.reference
        self.mixture.setVarThreshold(_THRESHOLD * max(1, 3 * noise**2 / _LEAST_VARIANCE))
        mask = self.mixture.apply(relit.clip(0, 255).astype(np.uint8), learningRate=rate)
        return np.asarray(mask, np.uint8), change


def _median(images: Sequence[np.ndarray]) -> Image:
    return np.sort(np.stack(images, axis=-1))[..., len(images) // 2].clip(0, 255).astype(np.uint8)


def _surroundings(mask: Image) -> Image:
    """1 near foreground that is more than a speck."""
    reach = max(mask.shape) // 20 | 1
    patches = cv2.erode(mask & 1, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.dilate(patches, np.ones((reach, reach), np.uint8)), np.uint8)


def _change(image: Image, reference: Image) -> tuple[NDArray[np.int16], float]:
    """The difference that neither exposure nor broad lighting explains, and its usual size."""
    step = max(1, max(image.shape) // 64)
    now, then = (
        one[::step, ::step].reshape(-1, 3).astype(np.float32) for one in (image, reference)
    )
    usable = (np.maximum(now, then) < _BRIGHTEST).all(axis=1)
    gain = np.median((now[usable] + 4) / (then[usable] + 4), axis=0) if usable.any() else np.ones(3)
    # Where either image is burnt out, both are cut off alike.
    ceiling = (*(_BRIGHTEST * np.minimum(gain, 1)).tolist(), 0)
    expected = cv2.min(cv2.transform(reference, np.diag(gain)), ceiling)
    change = cv2.min(image, ceiling).astype(np.int16) - np.asarray(expected, np.uint8)

    cell = max(1, max(image.shape) // _GRID)
    coarse = (change[cell // 2 :: cell, cell // 2 :: cell] + 128).clip(0, 255).astype(np.uint8)
    lighting = cv2.medianBlur(coarse, _GRID // 2 + 1).astype(np.int16) - 128
    change -= np.asarray(cv2.resize(lighting, image.shape[1::-1]), np.int16)
    return change, float(np.median(np.abs(change[::step, ::step]).mean(axis=2)))
