"""The sequences of the remora benchmark, and how a run on them is scored."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import uwdash
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.demo.scene import Kind
from uwdash.footage import Footage
from uwdash.formats.sequence import read_source
from uwdash.frames import FrameRanges
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import track_footage
from uwdash.tuning import TuningVideo

SIMULATED = ("deepsea-benthic", "deepsea-midwater", "salmon-weir")
REAL = ("zebrafish-03-front", "zebrafish-04-top")
ANIMALS = SIMULATED + REAL
PEOPLE = ("mot17-02", "mot17-04", "mot17-09", "mot17-10")
KINDS: tuple[Kind, ...] = ("benthic-transect", "fish-pass")


@dataclass(frozen=True)
class Result:
    """One tracker on one or more sequences. HOTA is their mean, from 0 to 100; counts are sums."""

    hota: float
    true: int
    false: int
    repeats: int
    missed: int

    @classmethod
    def over(cls, results: Iterable[Result]) -> Result:
        rows = np.array([list(vars(result).values()) for result in results])
        return cls(rows[:, 0].mean(), *rows[:, 1:].sum(axis=0).astype(int).tolist())

    @property
    def count_error(self) -> int:
        return self.false + self.repeats + self.missed

    @property
    def precision(self) -> float:
        return self.true / (self.true + self.false + self.repeats)

    @property
    def recall(self) -> float:
        return self.true / (self.true + self.missed)

    def __str__(self) -> str:
        return f"{self.hota:.1f} ({self.count_error})"


@cache
def load(folder: Path) -> TuningVideo:
    source = read_source(folder)
    assert source.detections and source.truth and source.frame_count and source.fps
    footage = Footage(source.frame_count, source.size, source.fps, source.video)
    boxes = uwdash.read_boxes(source.detections), uwdash.read_boxes(source.truth)
    return TuningVideo(source.name, footage, *boxes, FrameRanges.span(1, source.frame_count))


def rendered(seeds: Iterable[int]) -> list[TuningVideo]:
    scenes = [make_scene(kind, seed) for seed in seeds for kind in KINDS]
    return [TuningVideo(f"{s.kind}-{s.seed}", s.footage, s.detections, s.truth) for s in scenes]


def without_video(video: TuningVideo) -> TuningVideo:
    return replace(video, footage=replace(video.footage, video=None))


def scored(video: TuningVideo, tracks: Boxes) -> Result:
    metrics = uwdash.score(video.truth, tracks, frames=video.scored_frames).headline
    counts = (metrics[f"count_{kind}"] for kind in ("true", "false", "repeat", "missed"))
    return Result(100 * metrics["hota"], *counts)


def result(
    videos: Sequence[TuningVideo], stride: int, tracker: str = "remora", **parameters: Any
) -> Result:
    config = TrackConfig(tracker=tracker, stride=stride, parameters=parameters)
    return Result.over(
        scored(video, track_footage(video.detections, video.footage, config)) for video in videos
    )


def peer_gap(stride: int) -> int:
    """The longest gap to fill in a comparison, as it was filled for the recorded peers."""
    return max(20, 3 * stride)


def peers(data: Path, stride: int, sequences: Sequence[str]) -> dict[str, Result]:
    """The recorded result of each published tracker that has one on all these sequences."""
    found = defaultdict(list)
    with (data / "reference" / "peer-trackers.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            wanted = row["stride"] == str(stride) and row["gaps_filled"] == "True"
            if wanted and row["sequence"] in sequences:
                false, repeats, missed = (int(row[k]) for k in ("false", "repeat", "missed"))
                true, hota = int(row["tracks"]) - false - repeats, 100 * float(row["hota"])
                found[row["tracker"]].append(Result(hota, true, false, repeats, missed))
    return {name: Result.over(rows) for name, rows in found.items() if len(rows) == len(sequences)}
