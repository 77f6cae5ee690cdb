"""Appearance: a unit vector for each detection, so that trackers can tell animals apart."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.detect.embedders import Embedder, neural_embedder
from uwdash.detect.frames import frames_of
from uwdash.detect.models import COLOUR_TEXTURE, content_hash, library_versions, model_file
from uwdash.footage import Footage
from uwdash.progress import Progress, silent

DEFAULT_MODEL = COLOUR_TEXTURE
VERSION = 1
_BATCH = 32


def fingerprint(model: str) -> str:
    """Everything about the model that can change its vectors."""
    stage = f"appearance-{VERSION}:opencv={cv2.__version__}"
    if model == COLOUR_TEXTURE:
        return f"{stage}:{model}"
    file = model_file(model, "appearance")
    libraries = ("onnxruntime",) if file.suffix.lower() == ".onnx" else ("timm", "torch")
    return f"{stage}:{content_hash(file)}:{library_versions(*libraries)}"


def describe(
    footage: Footage,
    detections: Boxes,
    model: str = DEFAULT_MODEL,
    scale: float = 1.0,
    progress: Progress = silent,
) -> NDArray[np.float32]:
    """One row for each detection, from the image resized by `scale`."""
    embedder = load_embedder(model)
    crops = resized_crops(footage, detections, embedder.size, scale)
    blank = np.zeros((1, *embedder.size[::-1], 3), np.uint8)
    vectors = np.empty((len(detections), embedder.embed(blank).shape[1]), np.float32)
    for start in range(0, len(detections), _BATCH):
        vectors[start : start + _BATCH] = unit(
            embedder.embed(np.stack(list(islice(crops, _BATCH))))
        )
        progress(start / len(detections))
    return vectors


def load_embedder(model: str) -> Embedder:
    if model != COLOUR_TEXTURE:
        return neural_embedder(model)
    from uwdash.detect.colour_texture import SIDE, colour_texture

    return Embedder((SIDE, SIDE), colour_texture)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    vectors = vectors + np.float32(1e-12)  # All zeros would have no direction.
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def resized_crops(
    footage: Footage, boxes: Boxes, size: tuple[int, int], scale: float = 1.0
) -> Iterator[NDArray[np.uint8]]:
    for crop in box_crops(footage, boxes, scale):
        if crop.shape[0] > 2 * size[1] or crop.shape[1] > 2 * size[0]:
            # Two linear steps average enough pixels, at a tenth of the cost of averaging all.
            yield cv2.resize(cv2.resize(crop, (2 * size[0], 2 * size[1])), size)  # type: ignore[misc]
        else:
            yield cv2.resize(crop, size)  # type: ignore[misc]


def box_crops(footage: Footage, boxes: Boxes, scale: float = 1.0) -> Iterator[NDArray[np.uint8]]:
    """Each box's pixels, in row order. A box off the image gets the nearest pixel."""
    frames, starts = np.unique(boxes.frame, return_index=True)
    groups = np.split(boxes.xyxy, starts[1:])
    for (_, image), xyxy in zip(frames_of(footage, frames, scale), groups, strict=False):
        sides = np.array(image.shape[1::-1])
        corners = np.rint(xyxy.reshape(-1, 2, 2) * (sides / footage.size))
        low = corners[:, 0].clip(0, sides - 1).astype(int)
        high = corners[:, 1].clip(low + 1, sides).astype(int)
        for (x1, y1), (x2, y2) in zip(low.tolist(), high.tolist(), strict=True):
            yield image[y1:y2, x1:x2]
