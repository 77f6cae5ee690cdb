"""How much of each animal's stay a run tracked, and with which tracks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from uwdash.analysis.entries import Result
from uwdash.workspace import Workspace
from uwdash.workspace.results import score_table, table_file


def animals(workspace: Workspace, result: Result) -> pd.DataFrame:
    """The scorer's table of animals, each with a `name`."""
    assert result.score
    table = score_table(workspace, result.score, "animals")
    return table.assign(name=_names(table, "animal"), species=table["species"].astype(str))


def stretches(workspace: Workspace, result: Result, animal_ids: Sequence[int]) -> pd.DataFrame:
    """Each stretch of frames in which one track held an animal, or none did.

    `turn` numbers an animal's tracks from 0 as they take it up, and is -1 where it was missed.
    """
    assert result.score
    events = pd.read_parquet(
        table_file(workspace.artifacts, result.score.artifact, "events"),
        columns=["frame", "kind", "animal", "track", "track_name"],
        filters=[("animal", "in", list(animal_ids))],
        dtype_backend="numpy_nullable",
    )
    events = events[events["kind"] != "switch"].sort_values(["animal", "frame"])
    animal, frame = (events[column].to_numpy(np.int64) for column in ("animal", "frame"))
    track = pd.factorize(events["track"])[0]
    # Where only every fifth frame was annotated, those frames follow each other.
    place = result.basis.scored_frames.numbers().searchsorted(frame)
    breaks = (np.diff(animal) != 0) | (np.diff(track) != 0) | (np.diff(place) != 1)
    starts = np.flatnonzero(np.append(True, breaks))
    ends = np.append(starts[1:], len(frame)) - 1
    table = pd.DataFrame(
        {
            "animal": animal[starts],
            "track": _names(events.iloc[starts], "track").to_numpy(),
            "first_frame": frame[starts],
            "last_frame": frame[ends],
            "frames": ends - starts + 1,
        }
    )
    turns = table.groupby("animal")["track"].transform(lambda held: pd.factorize(held)[0])
    return table.assign(turn=turns.astype(int))


def kept_and_lost(
    workspace: Workspace, keeper: Result, loser: Result, least_gap: float
) -> pd.DataFrame:
    """The animals that the first run mostly tracked, and the second did not.

    Without a least gap in coverage, 81% against 79% would pass for keeping against losing.
    """
    other = animals(workspace, loser)[["animal", "coverage", "status"]]
    both = animals(workspace, keeper).merge(other, on="animal", suffixes=("", "_other"))
    gap = both["coverage"] - both["coverage_other"]
    first, second = (both[status] == "mostly tracked" for status in ("status", "status_other"))
    kept = first & ~second & (gap >= least_gap - 1e-9)
    return both.loc[gap[kept].sort_values(ascending=False).index]


def _names(table: pd.DataFrame, role: str) -> pd.Series:
    """The file's own ids where they were not numbers."""
    return table[f"{role}_name"].astype("string").fillna(table[role].astype("string"))
