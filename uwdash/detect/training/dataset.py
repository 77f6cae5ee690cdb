"""Writes annotated frames as the image and label folders that ultralytics trains on."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from uwdash.boxes import Boxes
from uwdash.detect.frames import Image, frames_of, scale_to
from uwdash.detect.training.record import phase
from uwdash.detect.training.split import LabelledVideo, Split, evenly
from uwdash.progress import Progress
from uwdash.species import species_key
from uwdash.video.crops import jpeg

ONE_CLASS = "animal"
_EMPTY_SHARE = 0.1
_GREY = 114


def write_dataset(
    split: Split, folder: Path, side: int, most: tuple[int, int], species: bool, progress: Progress
) -> tuple[Path, tuple[int, int]]:
    """Returns the data set's description, and its numbers of training and validation images."""
    videos = [*split.training, *split.validation]
    named = Boxes.concat([video.animals for video in videos])
    names = [named.species_names[code] for code in np.unique(named.species)]
    classes = {species_key(name): index * species for index, name in enumerate(names)}
    counts, done = [], 0
    for part, members, limit in zip(
        ("train", "val"), (split.training, split.validation), most, strict=True
    ):
        for kind in ("images", "labels"):
            (folder / kind / part).mkdir(parents=True)
        chosen = _chosen(members, limit)
        for video in chosen:
            step = phase(progress, done / len(videos), (done + 1) / len(videos))
            _write_video(video, folder, f"{part}/{done}", side, classes, step)
            done += 1
        counts.append(sum(len(video.annotated) for video in chosen))
    description = folder / "dataset.yaml"
    facts = {"path": str(folder), "train": "images/train", "val": "images/val"}
    text = json.dumps(facts | {"names": names if species else [ONE_CLASS]}, ensure_ascii=False)
    description.write_text(text, "utf-8")  # JSON is YAML.
    return description, (counts[0], counts[1])


def _chosen(videos: Sequence[LabelledVideo], limit: int) -> list[LabelledVideo]:
    """Frames from all over, and few empty ones: a fish counter's footage is mostly empty water."""
    occupied = [np.unique(video.animals.frame) for video in videos]
    empty = [np.setdiff1d(v.annotated, frames) for v, frames in zip(videos, occupied, strict=True)]
    all_occupied, all_empty = sum(map(len, occupied)), sum(map(len, empty))
    empty_count = min(all_empty, _EMPTY_SHARE * min(limit, all_occupied))
    kept, kept_empty = (limit - empty_count) / all_occupied, empty_count / max(all_empty, 1)
    return [
        video.on(
            np.union1d(evenly(a, max(1, int(len(a) * kept))), evenly(b, int(len(b) * kept_empty)))
        )
        for video, a, b in zip(videos, occupied, empty, strict=True)
    ]


def _write_video(
    video: LabelledVideo,
    folder: Path,
    prefix: str,
    side: int,
    classes: dict[str, int],
    progress: Progress,
) -> None:
    size = np.tile(video.footage.size or 1, 2)
    animals, ignored = (
        replace(boxes, xyxy=boxes.xyxy / size)
        for boxes in (video.animals, video.truth[video.truth.ignored])
    )
    frames = video.annotated
    for done, (number, image) in enumerate(
        frames_of(video.footage, frames, scale_to(video.footage, side))
    ):
        here = animals.between(number, number)
        image = _without_ignored(image, ignored.between(number, number), here)
        (folder / "images" / f"{prefix}-{number}.jpg").write_bytes(jpeg(image, 95))
        labels = [classes[species_key(here.species_names[code])] for code in here.species]
        rows = np.column_stack([labels, here.centres, here.xyxy[:, 2:] - here.xyxy[:, :2]])
        np.savetxt(folder / "labels" / f"{prefix}-{number}.txt", rows, "%.6g")
        progress(done / len(frames))


def _without_ignored(image: Image, ignored: Boxes, animals: Boxes) -> Image:
    """What the truth ignores is painted out, or it would be learnt as background."""
    painted = image.copy()
    for boxes, source in ((ignored, np.full_like(image, _GREY)), (animals, image)):
        for x1, y1, x2, y2 in (
            (boxes.xyxy.clip(0, 1) * np.tile(image.shape[1::-1], 2)).round().astype(int)
        ):
            painted[y1:y2, x1:x2] = source[y1:y2, x1:x2]
    return painted
