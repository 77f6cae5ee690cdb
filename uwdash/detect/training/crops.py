"""Crops of labelled animals: what an appearance model learns from."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from uwdash.boxes import Boxes
from uwdash.detect.training.split import LabelledVideo, check_ids, check_videos, evenly
from uwdash.errors import InputError
from uwdash.progress import Progress, silent


def sampled_boxes(videos: Sequence[LabelledVideo], per_animal: int | None) -> Iterator[Boxes]:
    """For each video, boxes from all over each animal's stay. Ids count from 0 across videos."""
    first_id = 0
    for video in videos:
        animals = video.animals
        _, ids, lengths = np.unique(animals.id, return_inverse=True, return_counts=True)
        stays = np.split(np.argsort(ids, kind="stable"), np.cumsum(lengths)[:-1])
        rows = np.concatenate([evenly(stay, per_animal or len(stay)) for stay in stays])
        yield replace(animals, id=ids + first_id)[np.sort(rows)]
        first_id += len(lengths)


def export_crops(
    videos: Sequence[LabelledVideo],
    folder: Path,
    per_animal: int | None = None,
    progress: Progress = silent,
) -> Path:
    """Write JPEG crops into an empty folder, and return crops.csv, which lists them.

    Its columns are `image_pth` (from the folder), `pid` (the animal) and `camid` (the video).
    """
    from uwdash.detect.appearance import box_crops
    from uwdash.video.crops import jpeg

    check_videos(videos)
    check_ids(videos)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Choose a new one for the crops.")
    (folder / "images").mkdir(parents=True)
    tables = list(sampled_boxes(videos, per_animal))
    total, rows = sum(map(len, tables)), []
    for camera, (video, boxes) in enumerate(zip(videos, tables, strict=True)):
        crops = box_crops(video.footage, boxes)
        for animal, frame, crop in zip(boxes.id.tolist(), boxes.frame.tolist(), crops, strict=True):
            name = f"images/{animal:05}_c{camera}_f{frame:06}.jpg"
            (folder / name).write_bytes(jpeg(crop, 95))
            rows.append((name, animal, camera))
            progress(len(rows) / total)
    with (folder / "crops.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("image_pth", "pid", "camid"), *rows])
    return folder / "crops.csv"
