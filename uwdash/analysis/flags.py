"""False tracks that somebody has seen to be real animals, for whoever corrects the truth."""

from collections.abc import Iterable

import pandas as pd

from uwdash.analysis.labels import tracker_title, video_label
from uwdash.errors import InputError
from uwdash.hashing import hash_of
from uwdash.workspace import Workspace
from uwdash.workspace.records import Flag, Run, Video

LONGEST_NOTE = 500
_COLUMNS = (
    *("Video", "Tracker", "Track", "species", "Note", "First frame", "Last frame", "Boxes"),
    *("Frame", "x1", "y1", "x2", "y2", "Run id"),
)


def flagged_tracks(workspace: Workspace, run: Run) -> dict[int, Flag]:
    flags = workspace.catalog.of_video(Flag, run.video_id)
    return {flag.track_id: flag for flag in flags if flag.run_id == run.id}


def set_flag(workspace: Workspace, run: Run, track_id: int, note: str | None) -> None:
    """Flag a track, or change its note. With None, take the flag away."""
    with workspace.catalog.lock:
        known = flagged_tracks(workspace, run).get(track_id)
        if note is None:
            workspace.catalog.commit(delete=[known] if known else [])
            return
        # The run may have been deleted while its cards were still on somebody's screen.
        workspace.catalog.get(Run, run.id)
        if not (known or track_id in workspace.artifacts.boxes("tracks", run.tracks).id):
            raise InputError(f"This run has no track {track_id}.")
        id = hash_of(run.id, track_id)
        flag = known or Flag(id=id, video_id=run.video_id, run_id=run.id, track_id=track_id)
        workspace.catalog.put(flag.changed(note=note.strip()[:LONGEST_NOTE]))


def remove_flags(workspace: Workspace, ids: Iterable[str]) -> None:
    workspace.catalog.commit(delete=filter(None, map(workspace.catalog.all(Flag).get, ids)))


def flagged_table(workspace: Workspace, videos: Iterable[Video]) -> pd.DataFrame:
    """A row for each flag, by its id, with the box from the middle of its track."""
    rows = {}
    for video in videos:
        for flag in sorted(workspace.catalog.of_video(Flag, video.id), key=lambda f: f.run_id):
            run = workspace.catalog.get(Run, flag.run_id)
            tracks = workspace.artifacts.boxes("tracks", run.tracks)
            own = tracks[tracks.id == flag.track_id].renamed(workspace.basis(video).species_map)
            middle = len(own) // 2
            rows[flag.id] = (
                *(video_label(video), tracker_title(run), own.id_name(flag.track_id)),
                *(own.species_names[own.species[middle]], flag.note),
                *(own.frame[0], own.last_frame, len(own)),
                *(own.frame[middle], *own.xyxy[middle].round(1), run.id),
            )
    table = pd.DataFrame(list(rows.values()), list(rows), list(_COLUMNS))
    return table.sort_values(["Video", "First frame"])
