"""Trains an appearance model: crops of one animal are drawn together, those of others apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from uwdash.detect.embedders import (
    METADATA_KEY,
    Backbone,
    Crops,
    best_device,
    load_network,
    torch_embedder,
)
from uwdash.detect.safe_import import import_extra
from uwdash.detect.training.crops import sampled_boxes
from uwdash.detect.training.record import TrainingReport, deliver, phase, workshop
from uwdash.detect.training.split import (
    LabelledVideo,
    Training,
    check_ids,
    hold_out_animals,
    split_videos,
)
from uwdash.errors import InputError
from uwdash.progress import Progress, silent

_ANIMALS_IN_BATCH, _CROPS_OF_EACH = 12, 4
_TEMPERATURE = 0.1
_MOST_QUERIES = 2000


class AppearanceTraining(Training):
    base: str = Field(
        "timm/mobilenetv3_small_100.lamb_in1k",
        description="A timm model on Hugging Face, or a model that uwdash trained, to start from.",
    )
    epochs: int = Field(10, ge=1, le=10_000, description="Passes over the crops.")
    image_size: int | None = Field(
        None, ge=32, le=512, description="The side of a crop, in pixels. Unset: the base's."
    )
    crops_per_animal: int = Field(32, ge=2, le=10_000, description="Spread over its stay.")
    learning_rate: float = Field(0.0005, gt=0, le=1, description="AdamW's highest rate.")


@dataclass(frozen=True)
class _Gallery:
    crops: Crops
    stays: list[NDArray[np.int64]]
    """For each animal that has several crops, their rows in order of time."""


def train_appearance(
    videos: Sequence[LabelledVideo],
    out: Path,
    config: AppearanceTraining,
    progress: Progress = silent,
) -> TrainingReport:
    """Write the model to `out`, a new .safetensors file."""
    check_ids(videos)
    split = split_videos(videos, config, hold_out_animals)
    with workshop(out, ".safetensors") as folder:
        network, backbone = load_network(config.base)
        if config.image_size and not network.pretrained_cfg.get("fixed_input_size"):
            backbone = backbone.model_copy(update={"size": (config.image_size,) * 2})
        training, validation = (
            _gallery(side, config, backbone, folder / name, phase(progress, start, start + 0.05))
            for side, name, start in ((split.training, "a", 0), (split.validation, "b", 0.05))
        )
        before = _reidentify(network, backbone, validation, phase(progress, 0.1, 0.12))
        _fit(network, backbone, training, config, phase(progress, 0.12, 0.98))
        metrics = _reidentify(network, backbone, validation, phase(progress, 0.98, 1))
        metrics |= {f"{name}_before": value for name, value in before.items()}
        images = len(training.crops), len(validation.crops)
        del training, validation  # Windows cannot remove a file that is still mapped.

        weights = {name: part.cpu().contiguous() for name, part in network.state_dict().items()}
        stored = import_extra("safetensors.torch").save(
            weights, {METADATA_KEY: backbone.model_dump_json()}
        )
        (folder / out.name).write_bytes(stored)
        return deliver(folder / out.name, out, config, config.base, split, images, metrics)


def _gallery(
    videos: Sequence[LabelledVideo],
    config: AppearanceTraining,
    backbone: Backbone,
    file: Path,
    progress: Progress,
) -> _Gallery:
    """The crops lie in a file, so that memory does not limit their number."""
    from uwdash.detect.appearance import resized_crops

    tables = list(sampled_boxes(videos, config.crops_per_animal))
    ids = np.concatenate([boxes.id for boxes in tables])
    stays = np.split(np.argsort(ids, kind="stable"), np.cumsum(np.bincount(ids))[:-1])
    stays = [rows for rows in stays if len(rows) > 1]
    if len(stays) < 2:
        raise InputError(
            "Training and validation each need two or more animals that are labelled in several "
            "frames. Add another labelled video."
        )
    crops = np.memmap(file, np.uint8, "w+", shape=(len(ids), *backbone.size[::-1], 3))
    row = 0
    for video, boxes in zip(videos, tables, strict=True):
        for crop in resized_crops(video.footage, boxes, backbone.size):
            crops[row], row = crop, row + 1
            progress(row / len(crops))
    return _Gallery(crops, stays)


def _fit(
    network: Any,
    backbone: Backbone,
    gallery: _Gallery,
    config: AppearanceTraining,
    progress: Progress,
) -> None:
    torch, device, random = import_extra("torch"), best_device(), np.random.default_rng(config.seed)
    torch.manual_seed(config.seed)
    animal_count = min(_ANIMALS_IN_BATCH, len(gallery.stays))
    steps = max(10, config.epochs * len(gallery.crops) // (animal_count * _CROPS_OF_EACH))
    optimiser = torch.optim.AdamW(network.to(device).train().parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, config.learning_rate, steps)
    animals = torch.arange(animal_count, device=device).repeat_interleave(_CROPS_OF_EACH)
    for step in range(steps):
        chosen = random.choice(len(gallery.stays), animal_count, replace=False)
        rows = np.concatenate([random.choice(gallery.stays[one], _CROPS_OF_EACH) for one in chosen])
        crops = np.stack([_varied(gallery.crops[row], random) for row in rows])
        vectors = network(torch.from_numpy(backbone.inputs(crops)).to(device))
        optimiser.zero_grad()
        _contrastive_loss(vectors, animals).backward()
        optimiser.step()
        schedule.step()
        progress((step + 1) / steps)


def _varied(crop: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """The crop as it could also have been: in a detector's loose box, turned, in other light."""
    import cv2

    sides = np.array(crop.shape[1::-1])
    zoom = random.lognormal(0, 0.07, 2) * [int(random.choice([-1, 1])), 1]
    shift = sides * ((1 - zoom) / 2 + random.normal(0, 0.04, 2))
    warp = np.column_stack([np.diag(zoom), shift])
    moved = cv2.warpAffine(crop, warp, crop.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.convertScaleAbs(moved, alpha=random.lognormal(0, 0.12)), np.uint8)


def _contrastive_loss(vectors: Any, animals: Any) -> Any:
    """Supervised contrastive loss: each crop must pick its own animal's crops out of the batch."""
    torch = import_extra("torch")
    units = torch.nn.functional.normalize(vectors)
    itself = torch.eye(len(units), dtype=torch.bool, device=units.device)
    likeness = (units @ units.T / _TEMPERATURE).masked_fill(itself, -1e4)
    return -likeness.log_softmax(1)[(animals[:, None] == animals) & ~itself].mean()


def _reidentify(
    network: Any, backbone: Backbone, gallery: _Gallery, progress: Progress
) -> dict[str, float]:
    """Look for each animal's early crops among all late ones: neighbouring frames are too easy."""
    from uwdash.detect.appearance import unit

    embed, early, late = torch_embedder(network, backbone).embed, [], []
    for done, rows in enumerate(gallery.stays):
        third = max(1, len(rows) // 3)
        early.append(unit(embed(gallery.crops[rows[:third]])))
        late.append(unit(embed(gallery.crops[rows[-third:]])))
        progress(done / len(gallery.stays))
    animal = np.repeat(np.arange(len(early)), [len(vectors) for vectors in early])
    queries = np.arange(0, len(animal), -(-len(animal) // _MOST_QUERIES))
    likeness = np.concatenate(early)[queries] @ np.concatenate(late).T
    hits = animal[np.argsort(-likeness, axis=1)] == animal[queries, None]
    precision = hits.cumsum(axis=1) / np.arange(1, len(animal) + 1)
    average_precision = (precision * hits).sum(axis=1) / hits.sum(axis=1)
    return {"rank1": float(hits[:, 0].mean()), "map": float(average_precision.mean())}
