"""Detectors: what to run, and running it on the frames that are asked for."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from uwdash.boxes import Boxes
from uwdash.config import Config
from uwdash.detect.models import MOTION, content_hash, library_versions, model_file
from uwdash.footage import Footage
from uwdash.progress import Progress, silent

VERSION = 1
_TABLES_IN_CHUNK = 1000

Image = NDArray[np.uint8]
OnFrame = Callable[[int, Image, Boxes], None]
Found = Iterator[tuple[int, Image, Boxes]]


class DetectorConfig(Config):
    model: str = Field(
        MOTION,
        min_length=1,
        description="`motion`, a .pt or .onnx file in the model folder, or a Hugging Face name.",
    )
    min_size: float = Field(
        0,
        ge=0,
        le=100_000,
        description="The shortest animal: its box's longer side, in pixels of the full-size image. "
        "At 0, the motion detector takes a fortieth of the image's longer side.",
    )
    confidence_floor: float = Field(
        0.01, ge=0.0001, le=1, description="Boxes that score less are not kept."
    )
    image_size: int | None = Field(
        None,
        ge=32,
        le=8192,
        description="The longer side of the image that a model sees. Unset: as it was trained.",
    )

    @model_validator(mode="before")
    @classmethod
    def _without_unused(cls, values: Any) -> Any:
        """What cannot change the result must not change a hash."""
        is_motion = isinstance(values, dict) and values.get("model", MOTION) == MOTION
        return {**values, "image_size": None} if is_motion else values

    @property
    def frames_are_independent(self) -> bool:
        """Whether a frame can be detected without looking at those before it."""
        return self.model != MOTION

    def fingerprint(self) -> str:
        """Everything that can change the boxes. Renaming the model's file does not."""
        parts = [f"detector-{VERSION}", self.model_dump_json(exclude={"model"})]
        if self.model == MOTION:
            return ":".join([*parts, MOTION, library_versions("opencv-contrib-python-headless")])
        file = model_file(self.model, "detector")
        engine = "onnxruntime" if file.suffix.lower() == ".onnx" else "torch"
        return ":".join([*parts, content_hash(file), library_versions("ultralytics", engine)])


def detect(
    footage: Footage,
    config: DetectorConfig,
    frames: ArrayLike | None = None,
    progress: Progress = silent,
    on_frame: OnFrame | None = None,
) -> Boxes:
    """The boxes on these frames, or on all. `on_frame` sees each full-size image with its boxes."""
    every = np.arange(1, footage.frame_count + 1)
    numbers = every if frames is None else np.unique(np.asarray(frames, np.int64))
    if not len(numbers):
        return Boxes.empty()
    chunks, tables = [], []
    for number, image, boxes in _found(footage, config, numbers, progress):
        length = (boxes.xyxy[:, 2:] - boxes.xyxy[:, :2]).max(axis=1)
        boxes = boxes[(length >= config.min_size) & (boxes.confidence >= config.confidence_floor)]
        if on_frame:
            on_frame(number, image, boxes)
        if len(boxes):
            tables.append(boxes)
        if len(tables) == _TABLES_IN_CHUNK:  # A table for each frame would outweigh the boxes.
            chunks.append(Boxes.concat(tables))
            tables = []
    return Boxes.concat(chunks + tables)


def _found(
    footage: Footage, config: DetectorConfig, frames: NDArray[np.int64], progress: Progress
) -> Found:
    if config.model == MOTION:
        from uwdash.detect.motion import find_movers

        return find_movers(footage, frames, config.min_size, progress)
    from uwdash.detect.yolo import find_with_model

    file = model_file(config.model, "detector")
    return find_with_model(
        footage, frames, file, config.confidence_floor, config.image_size, progress
    )
