"""A run along time: how many errors there are, where each begins, and one animal's story."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uwdash.analysis.entries import Result
from uwdash.analysis.events import ERRORS, ask, events_file, name_of
from uwdash.frames import FrameRanges
from uwdash.workspace import Workspace
from uwdash.workspace.results import tracks_of

Role = Literal["animal", "track"]

MOST_BINS = 900


@lru_cache(16)
def timeline(workspace: Workspace, result: Result) -> dict[str, Any]:
    """Counts in bins of `width` frames: each kind of error, or with no score the track boxes."""
    width = -(-result.video.frame_count // MOST_BINS)
    bins = -(-result.video.frame_count // width)

    def binned(frames: NDArray[np.int64]) -> list[int]:
        return np.bincount((frames - 1) // width, minlength=bins).tolist()

    if not result.score:
        frames = tracks_of(workspace, result.run, result.basis).frame
        return {"width": width, "counts": {"track": binned(frames)}, "scored": None}
    counts = {kind: [0] * bins for kind in ERRORS.values()}
    query = """
        SELECT kind, (frame - 1) // $width AS bin, count(*) AS errors
        FROM events WHERE kind <> 'match' GROUP BY ALL
    """
    for row in ask(events_file(workspace, result), query, width=width).to_pylist():
        counts[row["kind"]][row["bin"]] = row["errors"]
    scored = binned(result.basis.scored_frames.numbers())
    return {"width": width, "counts": counts, "scored": scored}


def next_errors(
    workspace: Workspace,
    result: Result,
    frame: int,
    backwards: bool,
    kinds: Collection[str],
    only: tuple[Role, int] | None = None,
) -> list[dict[str, Any]]:
    """The errors that begin on the nearest frame beyond this one.

    A track that is false for 300 frames on end is one error here, not 300.
    """
    if not result.score:
        return []
    found = _stretches(events_file(workspace, result), result.basis.frames, only)
    beyond = found["first"] < frame if backwards else found["first"] > frame
    found = found[beyond & found["kind"].isin(set(kinds) - {"match"})]
    nearest = found["first"].max() if backwards else found["first"].min()
    return _records(found[found["first"] == nearest])


def story(workspace: Workspace, result: Result, role: Role, id: int) -> list[dict[str, Any]]:
    """Each stretch of frames in which the same thing happened to one animal or track."""
    if result.score:
        found = _stretches(events_file(workspace, result), result.basis.frames, (role, id))
        if len(found):
            return _records(found)
    tracks = workspace.artifacts.boxes("tracks", result.run.tracks)
    own = result.basis.prepare(tracks[tracks.id == id])
    if role == "animal" or not len(own):
        return []
    span = {"first": int(own.frame[0]), "last": own.last_frame, "frames": len(own)}
    species = own.species_names[own.species[0]]
    return [span | {"kind": "track", "track_name": own.id_name(id), "species": species}]


@lru_cache(16)
def _stretches(file: Path, scored: str, only: tuple[Role, int] | None) -> pd.DataFrame:
    """All events of one animal or track, or else the errors of all, joined into stretches."""
    role, id = only or (None, None)
    query = f"""
        SELECT frame, kind, animal::TEXT AS animal, track::TEXT AS track,
            {name_of("animal")} AS animal_name, {name_of("track")} AS track_name,
            {"predicted_species" if role == "track" else "species"} AS species, cause,
            dense_rank() OVER (ORDER BY kind, events.animal, events.track) AS who
        FROM events WHERE {f"{role} = $id" if role else "kind <> 'match'"} ORDER BY who, frame
    """
    events = ask(file, query, **{"id": id} if role else {})
    frame, who = events["frame"].to_numpy(), events["who"].to_numpy()
    # Where only every fifth frame was annotated, those frames follow each other.
    place = FrameRanges.parse(scored).numbers().searchsorted(frame)
    starts = np.flatnonzero((np.diff(who, prepend=0) != 0) | (np.diff(place, prepend=0) != 1))
    lengths = np.diff(starts, append=len(frame))
    table = events.drop_columns(["frame", "who"]).take(starts).to_pandas()
    table = table.assign(first=frame[starts], last=frame[starts + lengths - 1], frames=lengths)
    return table.sort_values("first", kind="stable")


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))
