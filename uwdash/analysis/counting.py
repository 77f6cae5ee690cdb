"""A run's counts on one video, beside the true ones where there is truth."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from uwdash.analysis.entries import Result
from uwdash.figures.tables import ALL_SPECIES
from uwdash.frames import FrameRanges
from uwdash.scoring import Line, ScoreConfig, count, score
from uwdash.scoring.glossary import GLOSSARY
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Run
from uwdash.workspace.results import tracks_of, truth_of

Sides = dict[str, dict[str, Any]]
"""What `count` gives for the `tracks`, and with truth for the `truth` and the `error` too."""

_MOST_PATHS, _POINTS_IN_PATH = 300, 30


def tracked_frames(result: Result) -> FrameRanges:
    return FrameRanges.span(*(result.run.span or (1, result.video.frame_count)))


@lru_cache(32)
def counts(
    workspace: Workspace,
    result: Result,
    scoring: ScoreConfig,
    everything: bool = False,
    line: Line | None = None,
    area: float | None = None,
) -> Sides:
    """Of what is scored, or of `everything` that was tracked, where the truth has no say."""
    if everything or not result.basis.truth:
        frames = tracked_frames(result) if everything else result.basis.scored_frames
        tracks = tracks_of(workspace, result.run, result.basis)
        return {"tracks": count(tracks, frames=frames, line=line, area=area)}
    return _counter(workspace, result.run.id, result.basis.id, scoring)(line=line, area=area)


def count_table(sides: Sides, measures: Sequence[str]) -> pd.DataFrame:
    """A row for each species and one for all, with each measure's true value and error."""
    columns: dict[str, list[Any]] = {"species": [*sides["tracks"]["species"], ALL_SPECIES]}
    for measure in measures:
        if measure == "max_n_frame":
            titles = {"tracks": "MaxN frame", "truth": "True MaxN frame"}
        else:
            name = GLOSSARY[measure].name
            titles = {"tracks": measure, "truth": f"{name}, true", "error": f"{name}, error"}
        for side, title in titles.items():
            if side in sides:
                columns[title] = [
                    of[measure] for of in (*sides[side]["species"].values(), sides[side])
                ]
    frames = {title: "Int64" for title in columns if title.endswith(" frame")}
    return pd.DataFrame(columns).astype(frames)


@lru_cache(4)
def track_paths(workspace: Workspace, result: Result) -> list[list[list[int]]]:
    """The centres along an even sample of the tracks: enough to see where animals pass."""
    tracks = tracks_of(workspace, result.run, result.basis)
    order = np.argsort(tracks.id, kind="stable")
    each = np.split(order, np.flatnonzero(np.diff(tracks.id[order])) + 1) if len(tracks) else []
    centres = tracks.centres.round().astype(int)
    return [
        centres[rows[_spread(len(rows), _POINTS_IN_PATH)]].tolist()
        for rows in (each[index] for index in _spread(len(each), _MOST_PATHS))
    ]


def image_size(workspace: Workspace, result: Result) -> tuple[int, int]:
    """The video's size, or where that is not known, enough to hold the tracks."""
    if size := workspace.footage(result.video).size:
        return size
    corners = tracks_of(workspace, result.run, result.basis).xyxy[:, 2:]
    width, height = np.ceil(corners.max(0, initial=100))
    return int(width), int(height)


def line_across(paths: list[list[list[int]]], size: tuple[int, int]) -> tuple[int, int, int, int]:
    """A first line: through the middle of the image, across the way that most animals go."""
    sideways, upwards = (
        sum(abs(path[-1][axis] - path[0][axis]) for path in paths) for axis in (0, 1)
    )
    width, height = size
    return (
        (width // 2, 0, width // 2, height)
        if sideways >= upwards
        else (0, height // 2, width, height // 2)
    )


@lru_cache(2)
def _counter(
    workspace: Workspace, run_id: str, basis_id: str, scoring: ScoreConfig
) -> Callable[..., Sides]:
    """Kept, so that moving the line does not choose the scored boxes again."""
    run, basis = workspace.catalog.get(Run, run_id), workspace.catalog.get(Basis, basis_id)
    truth = truth_of(workspace, basis)
    assert truth is not None
    tracks, settings = tracks_of(workspace, run, basis), scoring.model_dump()
    return score(truth, tracks, frames=basis.scored_frames, taxa=basis.taxa, **settings).counts


def _spread(length: int, most: int) -> list[int]:
    return [round(place) for place in np.linspace(0, length - 1, min(length, most))]
