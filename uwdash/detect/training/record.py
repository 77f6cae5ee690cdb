"""What a model was trained on, kept in a file beside it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from uwdash.detect.models import content_hash, local_file
from uwdash.detect.scratch import scratch_folder
from uwdash.detect.training.split import Split, Training
from uwdash.errors import InputError
from uwdash.progress import Progress

_SUFFIX = ".training.json"


@dataclass(frozen=True)
class TrainingReport:
    model: str
    """The path of the new file."""
    split: str
    training_videos: list[str]
    validation_videos: list[str]
    training_images: int
    validation_images: int
    metrics: dict[str, float]
    """On the validation images, which had no say in the weights."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def trained_on(model: str | Path) -> set[str]:
    """The content hashes of the videos that a model learnt from, as far as uwdash knows them."""
    file = local_file(str(model))
    if file is None:
        return set()
    hashes: set[str] = set()
    # A record names its weights by content: it follows a rename, and not a replacement.
    for path in file.parent.glob(f"*{_SUFFIX}"):
        try:
            record = json.loads(path.read_text("utf-8"))
            if record["weights"] == content_hash(file):
                hashes.update(record["trained_on"])
        except ValueError, KeyError, TypeError:
            continue  # Another program's file.
    return hashes


@contextmanager
def workshop(out: Path, suffix: str) -> Iterator[Path]:
    """A scratch folder beside the model to be, from which it can be moved into place at once."""
    if out.suffix != suffix:
        raise InputError(f"The model's file name must end in {suffix}, and {out.name} does not.")
    _refuse_existing(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(out.parent) as folder:
        yield folder


def deliver(
    weights: Path,
    out: Path,
    config: Training,
    base: str | None,
    split: Split,
    images: tuple[int, int],
    metrics: Mapping[str, float],
) -> TrainingReport:
    """Record the training, then put the model in place: it is never there without its record."""
    learnt, held = (
        [v for v in side if len(v.annotated)] for side in (split.training, split.validation)
    )
    names = [video.name for video in learnt], [video.name for video in held]
    report = TrainingReport(str(out), split.by, *names, *images, dict(metrics))
    hashes = {video.content_hash for video in learnt} | (trained_on(base) if base else set())
    record = {
        "weights": content_hash(weights),
        "trained_on": sorted(hashes - {""}),
        "config": config.model_dump(mode="json"),
        "report": report.as_dict() | {"model": out.name},
    }
    _refuse_existing(out)
    # Part of the hash is in the name, or this could replace the record of a renamed model.
    name = f"{out.stem}.{content_hash(weights)[:8]}{_SUFFIX}"
    out.with_name(name).write_text(json.dumps(record, indent=2), "utf-8")
    weights.replace(out)
    return report


def phase(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction)


def _refuse_existing(out: Path) -> None:
    if out.exists():
        raise InputError(f"There is already a model named {out.name}. Choose another name.")
