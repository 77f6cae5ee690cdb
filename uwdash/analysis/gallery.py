"""The gallery's cards: one for each false track, or each animal that was missed or switched."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uwdash.analysis.drilldown import CORNERS, Errors
from uwdash.analysis.entries import Result
from uwdash.analysis.playback import source_file

_QUICK_FRAMES = 16
"""Decoding this many frames to reach a picture is as good as none."""


@dataclass(frozen=True)
class Card:
    result: Result
    id: int
    name: str
    species: str
    errors: int
    first: int
    last: int
    cause: str
    """The commonest one."""
    confidence: float | None
    frame: int
    """Of the error that the card shows, whose corners are `box`."""
    box: list[float]
    keyframe: int
    """Cards of one video with the same keyframe can share one decoding."""
    no_picture: str | None
    """Why the video cannot be shown."""


def cards(errors: Errors, individuals: pd.DataFrame) -> list[Card]:
    """For these rows of `errors.individuals()`."""
    results = {result.video.id: result for result in errors.results}
    sources = {
        id: source_file(errors.entry.workspace, results[id].video)
        for id in individuals["video"].unique()
    }
    made = []
    for row in individuals.itertuples():
        own, (file, problem) = errors.of_individual(row.video, row.id), sources[row.video]
        place, keyframe = _pictured(own["frame"].to_numpy(), file)
        shown = own.iloc[place]
        confidence = own["confidence"].mean()
        made.append(
            Card(
                results[row.video],
                row.id,
                shown["name"],
                shown["species"],
                row.errors,
                row.first,
                row.last,
                Counter(own["cause"].tolist()).most_common(1)[0][0],
                None if pd.isna(confidence) else float(confidence),
                int(shown["frame"]),
                [round(float(shown[corner]), 1) for corner in CORNERS],
                keyframe,
                problem,
            )
        )
    return made


def _pictured(frames: NDArray[np.int64], file: Path | None) -> tuple[int, int]:
    """The one nearest the middle, of those that are quickest to decode, and its keyframe."""
    keys = frames
    if file:
        from uwdash.video.reading import keyframes_of

        keys = keyframes_of(file, frames)
    from_middle = np.abs(np.arange(len(frames)) - len(frames) // 2)
    best = np.lexsort((from_middle, (frames - keys) // _QUICK_FRAMES))[0]
    return int(best), int(keys[best])
