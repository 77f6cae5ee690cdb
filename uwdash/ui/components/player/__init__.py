"""The player. The browser draws the boxes, and keeps the frame and the selection.

Open it with `view.go("review", run=entry.id, video=video.id, frame=120, animal=7)`.
"""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.flags import flagged_tracks
from uwdash.analysis.labels import video_label
from uwdash.analysis.playback import frame_size, source_file
from uwdash.analysis.timelines import timeline
from uwdash.jobs.media import playable_file
from uwdash.jobs.requests import PreviewRequest
from uwdash.ui import view
from uwdash.ui.components import component
from uwdash.ui.flagging import change_flag
from uwdash.ui.jobs import show_job
from uwdash.ui.site import can_change, route_url, site
from uwdash.ui.text import plain
from uwdash.workspace.records import Job, Video

_DEFAULTS = {
    **dict.fromkeys(("animal", "track", "other_track", "hide"), ""),
    **{"frame": "1", "follow": "false", "labels": "species", "speed": "1"},
}


def show_player(shown: Sequence[tuple[Entry, Result]]) -> None:
    """One or two runs on the same video."""
    workspace, result = site().workspace, shown[0][1]
    video, sizes = result.video, [frame_size(workspace, own) for _, own in shown]
    start = _start(result)
    with st.container():
        footage = _footage(video)

    def take_flag() -> None:
        change = st.session_state["player"]["flagged"]
        run = shown[change["pane"]][1].run
        change_flag(run, int(change["track"]), "" if change["flagged"] else None)

    component(Path(__file__).with_name("player"))(
        key="player",
        data={
            "modules": route_url("/api/review/modules/"),
            "start": start,
            "name": video_label(video),
            "frames": video.frame_count,
            "rate": video.fps,
            "size": [max(sides) for sides in zip(*sizes, strict=True)],
            "zones": [zone.points for zone in result.basis.zones],
            "hasTruth": result.basis.truth is not None,
            "runs": [_describe(entry, own) for entry, own in shown],
            "flags": [list(map(str, flagged_tracks(workspace, own.run))) for _, own in shown],
            "canFlag": can_change(),
            **footage,
        },
        on_flagged_change=take_flag,
    )


def _start(result: Result) -> dict[str, Any]:
    """Where a link or another page asks the player to be. It goes there once for each `ticket`."""
    video, start = result.video, st.session_state.get("player-start")
    asked = {key: view.get(key) for key in _DEFAULTS if view.get_many(key) is not None}
    if asked or start is None or start["video"] != video.id:
        frame = view.get_number("frame", result.basis.scored_frames.first, 1, video.frame_count)
        values = _DEFAULTS | asked | {"frame": str(frame)}
        start = {"ticket": secrets.token_hex(8), "video": video.id, "values": values}
        st.session_state["player-start"] = start
        view.forget(*_DEFAULTS)
    for key, value in start["values"].items():
        view.show(key, value)
    return dict(start)


def _footage(video: Video) -> dict[str, Any]:
    """Where the pictures are. Until there are some, say why the frame is blank."""
    workspace = site().workspace
    source, problem = source_file(workspace, video)
    if not source:
        say = st.warning if video.path else st.caption
        say(f"{plain(problem)} The boxes are drawn on a blank frame.")
        return {}
    if not playable_file(workspace, video):
        job = _preview_job(video)
        if job.status != "done":
            show_job(job)
            st.caption("Browsers cannot play this file frame by frame. Its boxes are shown now.")
            return {}

    from uwdash.video.preview import preview_rate

    return {
        "video": route_url(f"/api/videos/{video.id}/playback"),
        "times": source.is_file() and route_url(f"/api/review/videos/{video.id}/times"),
        "rate": preview_rate(workspace.footage(video)),
    }


def _preview_job(video: Video) -> Job:
    """One that was cancelled stays so, until somebody retries it."""
    request = PreviewRequest(video=video.id)
    jobs, asked = site().workspace.catalog.all(Job).values(), request.model_dump()
    cancelled = (job for job in jobs if job.status == "cancelled" and job.request == asked)
    return next(cancelled, None) or site().runner.ensure(request)


def _describe(entry: Entry, result: Result) -> dict[str, Any]:
    query = {"basis": result.basis.id, "score": result.score.id if result.score else ""}
    return {
        "id": result.run.id,
        "label": entry.label,
        "url": route_url(f"/api/review/runs/{result.run.id}"),
        "query": urlencode(query),
        "span": result.run.span,
        "scored": result.score is not None,
        "timeline": timeline(site().workspace, result),
    }
