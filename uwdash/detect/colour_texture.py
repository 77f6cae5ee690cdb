"""The default appearance descriptor: histograms of colour and edges. It needs no weights."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.compiled import kernel

SIDE = 32
_BANDS, _LIGHTS, _HUES, _ANGLES = 3, 8, 7, 6
_COLOURS = _LIGHTS + _HUES * _HUES
_EDGE_SHARE = 0.35


def _bin_positions() -> NDArray[np.float32]:
    """Where each Lab value falls among the bins. They are finest near grey, as water is."""
    values = np.arange(256)
    hue = (np.tanh((values - 128) / 22) + 1) / 2 * (_HUES - 1)
    return np.array([values / 256 * (_LIGHTS - 1), hue * 0.9999], np.float32)


def _centre_weights() -> NDArray[np.float32]:
    """The corners of a box are mostly background."""
    squared = np.linspace(-1, 1, SIDE, dtype=np.float32) ** 2
    return np.maximum(1 - squared[:, None] * 0.8 - squared, 0) ** 2


_POSITIONS, _WEIGHTS = _bin_positions(), _centre_weights()


def colour_texture(crops: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A vector for each BGR crop of `SIDE` x `SIDE` pixels."""
    lab = cv2.cvtColor(crops.reshape(-1, SIDE, 3), cv2.COLOR_BGR2Lab).reshape(crops.shape)
    colours = np.zeros((len(crops), _BANDS, _COLOURS), np.float32)
    edges = np.full((len(crops), 4, _ANGLES), 1e-3, np.float32)
    _fill_histograms(np.asarray(lab, np.uint8), _POSITIONS, _WEIGHTS, colours, edges)
    parts = _hellinger(colours, 1 - _EDGE_SHARE), _hellinger(edges, _EDGE_SHARE)
    return np.hstack(parts)


def _hellinger(histograms: NDArray[np.float32], share: float) -> NDArray[np.float32]:
    flat = histograms.reshape(len(histograms), -1)
    return np.sqrt(flat * (share / flat.sum(axis=1, keepdims=True)))


@kernel
def _fill_histograms(
    lab: NDArray[np.uint8],
    positions: NDArray[np.float32],
    weights: NDArray[np.float32],
    colours: NDArray[np.float32],
    edges: NDArray[np.float32],
) -> None:
    """Each pixel is shared between its nearest bins, so that noise moves a vector little."""
    for n in range(len(lab)):
        for y in range(1, SIDE - 1):
            band = y * _BANDS // SIDE
            for x in range(1, SIDE - 1):
                weight = weights[y, x]
                if weight == 0:
                    continue
                light = positions[0, lab[n, y, x, 0]]
                a, b = positions[1, lab[n, y, x, 1]], positions[1, lab[n, y, x, 2]]
                for i in range(2):
                    colours[n, band, int(light) + i] += weight * abs(1 - i - light + int(light))
                    for j in range(2):
                        share = abs(1 - i - a + int(a)) * abs(1 - j - b + int(b))
                        cell = _LIGHTS + (int(a) + i) * _HUES + int(b) + j
                        colours[n, band, cell] += weight * share
                dx = float(lab[n, y, x + 1, 0]) - float(lab[n, y, x - 1, 0])
                dy = float(lab[n, y + 1, x, 0]) - float(lab[n, y - 1, x, 0])
                angle = int((math.atan2(dy, dx) / math.pi + 1) * _ANGLES + 0.5) % _ANGLES
                quarter = 2 * (2 * y // SIDE) + 2 * x // SIDE
                edges[n, quarter, angle] += weight * (dx * dx + dy * dy)
