"""From a foreground mask to animals: which patches have the outline and the bulk of a body."""

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.detect.frames import Image

_SLENDEREST = 1 / 5
"""A body is at least this thick, as a share of the minimum size. Weed and rope are thinner."""
_HALO = 0.4
_SHARP_EDGE, _STRONG_CONTRAST = 6, 24  # grey levels
_GAP = 7  # pixels
_STRINGY = 0.08


def find_bodies(
    mask: Image, contrast: Image, unrest: NDArray[np.float32], min_size: float
) -> tuple[NDArray[np.float64], list[float]]:
    """The box of each body, and a confidence that grows with its sharpness and stoutness."""
    edges = cv2.morphologyEx(contrast, cv2.MORPH_GRADIENT, _square(3))
    matter = _filled(_without_light(mask, contrast, edges))
    framed = cv2.copyMakeBorder(matter, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    thickness = 2 * cv2.distanceTransform(framed, cv2.DIST_L2, 3)[1:-1, 1:-1]
    joined = cv2.morphologyEx(matter, cv2.MORPH_CLOSE, _disc(_GAP))
    solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, _disc(_SLENDEREST * min_size / 2))

    boxes, confidences = [], []
    for outline in _outlines(solid):
        x, y, width, height = cv2.boundingRect(outline)
        # A change of the whole image is the light or the camera.
        if max(width, height) < min_size or width * height > 0.9 * mask.size:
            continue
        window, body = np.s_[y : y + height, x : x + width], np.zeros((height, width), np.uint8)
        cv2.drawContours(body, [outline], 0, 255, cv2.FILLED, offset=(-x, -y))
        # Where something is always moving, as rooted weed is, it takes more bulk to convince.
        doubt = 1 + 2 * cv2.mean(unrest[window], body)[0] ** 2
        if cv2.minMaxLoc(thickness[window], body)[1] < _SLENDEREST * min_size * doubt:
            continue
        sharpness = cv2.minMaxLoc(edges[window], body)[1] / _SHARP_EDGE
        stoutness = cv2.countNonZero(body) / (width**2 + height**2) / _STRINGY
        boxes.append((x, y, x + width, y + height))
        confidences.append(0.99 / (1 + max(sharpness, 0.1) ** -3) / (1 + stoutness**-4))
    return np.array(boxes, float).reshape(-1, 4), confidences


def _without_light(mask: Image, contrast: Image, edges: np.ndarray) -> Image:
    """Shafts of light and soft shadows are faint and have no edge. Blur leaves a faint halo."""
    near_edge = cv2.dilate(edges, _square(_GAP)) >= _SHARP_EDGE
    above_halo = contrast > cv2.convertScaleAbs(cv2.dilate(contrast, _square(_GAP)), alpha=_HALO)
    keep = (near_edge | (contrast >= _STRONG_CONTRAST)) & above_halo
    return np.asarray(cv2.medianBlur(mask * keep, 3), np.uint8)


def _filled(mask: Image) -> Image:
    """Parts of an animal can match what is behind them."""
    cv2.drawContours(mask, _outlines(mask), -1, 255, cv2.FILLED)
    return mask


def _outlines(mask: np.ndarray) -> list[np.ndarray]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _disc(diameter: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(diameter) | 1,) * 2)
