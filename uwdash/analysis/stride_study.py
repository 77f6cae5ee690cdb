"""One tracker's results at several strides, beside what its detector costs at each."""

import math
from collections.abc import Sequence

import pandas as pd

from uwdash.analysis.entries import Entry

SECONDS, FRAMES = "Detector seconds per minute of footage", "Detector frames per minute of footage"


def stride_table(entries: Sequence[Entry], metrics: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """The rows, and the name of their cost: time where every video's detector has a known rate."""
    ordered = sorted(entries, key=lambda entry: entry.run.stride)
    seconds = [entry.seconds["detection"] for entry in ordered]
    cost, costs = (SECONDS, seconds) if all(seconds) else (FRAMES, list(map(_frames, ordered)))
    columns = {"Stride": [entry.run.stride for entry in ordered], cost: costs}
    scores = {metric: [entry.metrics[metric] for entry in ordered] for metric in metrics}
    return pd.DataFrame(columns | scores), cost


def _frames(entry: Entry) -> int:
    videos = [result.video for result in entry.results]
    detected = sum(math.ceil(video.frame_count / entry.run.stride) for video in videos)
    return math.ceil(60 * detected / sum(video.frame_count / video.fps for video in videos))
