"""Recognises truth that began as a tracker's output, by the boxes that nobody has moved."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Run

_UNMOVED_SHARE = 0.3
"""Of the truth's boxes, to the pixel. No tracker meets a drawn box's four edges so often."""
_FRAMES_TRIED = 200
_BOXES_READ = 10_000_000
"""The newest runs are tried up to this size, since the catalog is held meanwhile."""


def origin_of(workspace: Workspace, basis: Basis, truth: Boxes) -> str | None:
    """The tracker of the run that is most like this truth, or the origin of the truth it mends."""
    frames = np.unique(truth.frame)
    frames = frames[:: 1 + len(frames) // _FRAMES_TRIED]
    drawn = _to_the_pixel(truth, frames)
    origin, most = None, _UNMOVED_SHARE * len(drawn)
    for name, boxes in _candidates(workspace, basis):
        if (unmoved := len(drawn & _to_the_pixel(boxes, frames))) > most:
            origin, most = name, unmoved
    return origin


def _candidates(workspace: Workspace, basis: Basis) -> Iterator[tuple[str | None, Boxes]]:
    # The earlier truth comes first and so wins ties: a run may have had it as its detections.
    if basis.truth:
        yield basis.truth_made_from, workspace.artifacts.boxes("inputs", basis.truth)
    runs, room = workspace.catalog.of_video(Run, basis.video_id), _BOXES_READ
    tried = set()
    for run in sorted(runs, key=lambda run: run.created, reverse=True):
        stored = workspace.artifacts.path("tracks", run.tracks, ".parquet").exists()
        if room > 0 and stored and run.output_hash not in tried:
            room -= run.box_count
            tried.add(run.output_hash)
            yield run.tracker, workspace.artifacts.boxes("tracks", run.tracks)


def _to_the_pixel(boxes: Boxes, frames: NDArray[np.int64]) -> set[tuple[float, ...]]:
    rows = np.isin(boxes.frame, frames)
    return set(map(tuple, np.column_stack([boxes.frame[rows], boxes.xyxy[rows].round()]).tolist()))
