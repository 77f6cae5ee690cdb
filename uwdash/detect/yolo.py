"""Any ultralytics model as a detector. It gets our decoded arrays, never the video's path."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.detect.embedders import best_device
from uwdash.detect.frames import Image, frames_of
from uwdash.detect.safe_import import load_yolo
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.progress import Progress

_TASKS_WITH_BOXES = ("detect", "segment", "pose", "obb")
_MOST_BOXES = 1000
_LARGEST_BATCH = 16
_PIXELS_IN_BATCH = 40_000_000
# On a processor, batches help only while they fit in its cache.
_INPUT_PIXELS_IN_BATCH = {"cpu": 640**2, "gpu": 16 * 640**2}


def find_with_model(
    footage: Footage,
    frames: NDArray[np.int64],
    file: Path,
    confidence_floor: float,
    image_size: int | None,
    progress: Progress,
) -> Iterator[tuple[int, Image, Boxes]]:
    images = frames_of(footage, frames)
    model = load_yolo(file)
    if model.task not in _TASKS_WITH_BOXES:
        raise InputError(f"{file.name} is a model for {model.task!r}, which gives no boxes.")
    options = {
        "conf": confidence_floor,
        "max_det": _MOST_BOXES,
        "device": best_device(),
        "data": None,  # A checkpoint names its data set, and could make ultralytics fetch it.
        "verbose": False,
    } | ({"imgsz": image_size} if image_size else {})
    done, batch_size = 0, 1
    while batch := list(islice(images, batch_size)):
        results = _predict(model, [image for _, image in batch], options, file)
        for (number, image), result in zip(batch, results, strict=True):
            yield number, image, _boxes_of(number, result)
        done, batch_size = done + len(batch), _batch_size(model.predictor, batch[0][1])
        progress(done / len(frames))


def _predict(model: Any, images: list[Image], options: dict[str, Any], file: Path) -> list[Any]:
    try:
        return model.predict(images, **options)
    except Exception as error:  # An ONNX file is first opened here.
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        raise InputError(
            f"{file.name} cannot be run as an ultralytics detector: {cause}"
        ) from error


def _batch_size(predictor: Any, image: Image) -> int:
    if predictor.model.format != "pt" and not predictor.model.dynamic:
        return 1
    budget = _INPUT_PIXELS_IN_BATCH["cpu" if predictor.device.type == "cpu" else "gpu"]
    fitting = budget // int(np.prod(predictor.imgsz)), _PIXELS_IN_BATCH // image[..., 0].size
    return max(1, min(_LARGEST_BATCH, *fitting))


def _boxes_of(frame: int, result: Any) -> Boxes:
    """A rotated box becomes the upright box around it."""
    found = (result.boxes if result.obb is None else result.obb).cpu().numpy()
    classes, species = np.unique(found.cls.astype(int), return_inverse=True)
    names = [str(result.names[number]) for number in classes.tolist()]
    boxes = Boxes.of(np.full(len(found), frame), found.xyxy, -1, found.conf, species, names)
    return boxes[np.flatnonzero((boxes.xyxy[:, 2:] > boxes.xyxy[:, :2]).all(axis=1))]
