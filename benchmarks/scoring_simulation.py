"""Simulated footage in any amount, on which the intervals can be checked."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.scoring import compare, intervals, pool, score
from uwdash.scoring.metrics import Metrics


def passage(seed: int, frames: int, trackers: int = 1) -> tuple[Boxes, ...]:
    """The truth of animals that pass through view, and then equally good trackers' output.

    Errors come in runs and depend on the animal, so that neighbouring frames are far from
    independent.
    """
    random = np.random.default_rng(seed)
    animals = random.poisson(frames / 12)
    stay = random.integers(10, 50, animals)
    animal = np.repeat(np.arange(animals), stay)
    age = np.arange(len(animal)) - np.repeat(np.cumsum(stay) - stay, stay)
    frame = random.integers(1, frames - 48, animals)[animal] + age
    corners = np.array([0.0, 0, 20, 20]) + np.outer(animal * 100, [1, 0, 1, 0])
    progress = age / stay[animal]
    difficulty = random.random(animals)

    def tracker() -> Boxes:
        lost_from = 1 - difficulty * random.random(animals)
        switch_at = random.uniform(0, 2, animals)
        shift = random.normal(0, 4 * difficulty)[animal] + random.normal(0, 1, len(animal))
        ids = 2 * animal + (progress > switch_at[animal])
        kept = progress < lost_from[animal]
        return Boxes.of(frame[kept], (corners + np.outer(shift, [1, 0, 1, 0]))[kept], ids[kept])

    return Boxes.of(frame, corners, animal), *(tracker() for _ in range(trackers))


@cache
def true_scores() -> Metrics:
    """The scores on footage so long that chance hardly matters."""
    videos = (passage(10**6 + seed, 60_000) for seed in range(6))
    return pool((score(*video).headline_totals for video in videos), species=False)


def trials(frames: int, videos: int, count: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each interval held the true score, and whether equal trackers were told apart.

    Each has a row for each trial that gave intervals, and columns for MOTA, IDF1 and HOTA.
    """
    covered, differed = [], []
    for trial in range(count):
        scenes = [passage(videos * trial + video, frames, trackers=2) for video in range(videos)]
        a, b = ([score(scene[0], scene[run]).blocks for scene in scenes] for run in (1, 2))
        if found := intervals(a).by_metric:
            covered.append(
                [i.low <= true_scores()[metric] <= i.high for metric, i in found.items()]
            )
            differed.append([gap.differs for gap in compare(a, b).by_metric.values()])
    return np.array(covered), np.array(differed)
