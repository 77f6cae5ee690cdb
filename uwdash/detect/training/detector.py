"""Trains a YOLO detector with ultralytics."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import Field

from uwdash.detect.embedders import best_device
from uwdash.detect.models import model_file
from uwdash.detect.safe_import import import_extra, import_ultralytics, load_yolo
from uwdash.detect.training.record import TrainingReport, deliver, phase, workshop
from uwdash.detect.training.split import LabelledVideo, Training, hold_out_ending, split_videos
from uwdash.errors import InputError
from uwdash.progress import Progress, silent

_PREPARED, _TRAINED = 0.05, 0.98
_MILD_CHANGES = {"mosaic": 0.0, "scale": 0.2, "hsv_h": 0.01, "hsv_s": 0.2, "hsv_v": 0.2}


class DetectorTraining(Training):
    base: str | None = Field(
        None, description="A .pt model to start from, which needs far fewer labels than scratch."
    )
    architecture: str = Field(
        "yolov8n",
        pattern=r"^yolo[a-z0-9-]{1,20}$",
        description="The ultralytics network to train from scratch when there is no base.",
    )
    epochs: int = Field(50, ge=1, le=10_000, description="Passes over the training images.")
    image_size: int = Field(
        640, ge=64, le=4096, multiple_of=32, description="The longer side of an image, in pixels."
    )
    batch: int = Field(8, ge=2, le=1024, description="Images in one step.")
    learning_rate: float = Field(0.001, gt=0, le=1, description="AdamW's rate at the start.")
    max_frames: int = Field(
        2000, ge=2, le=1_000_000, description="Training images, spread over the annotated frames."
    )
    species: bool = Field(True, description="Learn the species. Off: one class, `animal`.")
    augment: bool = Field(
        False, description="Mosaics and strong changes of size and colour. For long trainings."
    )


def train_detector(
    videos: Sequence[LabelledVideo],
    out: Path,
    config: DetectorTraining,
    progress: Progress = silent,
) -> TrainingReport:
    """Write the last epoch's weights to `out`, a new .pt file."""
    from uwdash.detect.training.dataset import write_dataset

    split = split_videos(videos, config, hold_out_ending)
    most = config.max_frames, max(2, round(config.max_frames * config.holdout))
    with workshop(out, ".pt") as folder:
        model = _starting_model(config)
        preparing = phase(progress, 0, _PREPARED)
        data, images = write_dataset(
            split, folder, config.image_size, most, config.species, preparing
        )
        model.add_callback("on_train_start", _quicken_normalisation)
        if config.base is None:
            model.add_callback("on_train_start", _start_with_small_boxes)
        _report_progress(model, config.epochs, phase(progress, _PREPARED, _TRAINED))
        # Unpadded images train faster, but ultralytics shuffles them only if they share a shape.
        unpadded = not config.augment and len({video.footage.size for video in videos}) == 1
        found = model.train(
            data=str(data), project=str(folder), rect=unpadded, **_recipe(config)
        ).box
        metrics = {
            "map50": float(found.map50),
            "map50_95": float(found.map),
            "precision": float(found.mp),
            "recall": float(found.mr),
        }
        return deliver(model.trainer.last, out, config, config.base, split, images, metrics)


def _starting_model(config: DetectorTraining) -> Any:
    if config.base is None:
        try:
            model = import_ultralytics().YOLO(f"{config.architecture}.yaml")
        except FileNotFoundError:
            raise InputError(f"ultralytics has no architecture {config.architecture!r}.") from None
    elif (file := model_file(config.base, "detector")).suffix.lower() == ".pt":
        model = load_yolo(file)
    else:
        raise InputError(f"Training cannot start from {file.name}. It needs the model's .pt file.")
    if model.task != "detect":
        raise InputError(f"The model to train is one for {model.task!r}, and the truth has boxes.")
    return model


def _recipe(config: DetectorTraining) -> dict[str, Any]:
    """Settings that learn from a few hundred images, where ultralytics' own expect thousands."""
    return {
        "epochs": config.epochs,
        "imgsz": config.image_size,
        "batch": config.batch,
        "nbs": config.batch,
        "optimizer": "AdamW",
        "lr0": config.learning_rate,
        "warmup_epochs": 0,
        **({} if config.augment else _MILD_CHANGES),
        "seed": config.seed,
        "device": best_device(),
        "workers": 0,  # A worker process may not have children.
        "amp": False,  # Its self-test downloads a model.
        "val": False,  # Only at the end, so that validation chooses nothing.
        "save": False,
        "plots": False,
        "verbose": False,
    }


def _quicken_normalisation(trainer: Any) -> None:
    """At ultralytics' pace, batch statistics lag so far that a short training detects nothing."""
    for layer in trainer.model.modules():
        if hasattr(layer, "running_var"):
            layer.momentum = 0.1


def _start_with_small_boxes(trainer: Any) -> None:
    """A new network guesses boxes 15 cells wide, and learns little until they overlap an animal."""
    head = trainer.model.model[-1]
    if getattr(head, "reg_max", 1) > 1:
        bins = import_extra("torch").arange(head.reg_max).repeat(4)
        for branch in head.cv2:
            branch[-1].bias.data[:] = -0.6 * bins


def _report_progress(model: Any, epochs: int, progress: Progress) -> None:
    steps = count(1)
    model.add_callback(
        "on_train_batch_end",
        lambda trainer: progress(min(1, next(steps) / (epochs * len(trainer.train_loader)))),
    )
    model.add_callback("on_val_batch_end", lambda validator: progress(1))
