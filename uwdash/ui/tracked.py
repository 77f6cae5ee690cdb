"""One tracked video: its overlay, its counts and its downloads."""

from html import escape

import pandas as pd
import streamlit as st

from uwdash.analysis.counting import count_table
from uwdash.analysis.labels import tracker_title
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.figures.tables import number_text
from uwdash.frames import FrameRanges
from uwdash.jobs.media import overlay_path
from uwdash.jobs.requests import OverlayRequest
from uwdash.scoring import count
from uwdash.scoring.glossary import GLOSSARY
from uwdash.ui import view
from uwdash.ui.annotating import format_links
from uwdash.ui.changes import show_error
from uwdash.ui.jobs import show_job
from uwdash.ui.site import route_url, site
from uwdash.ui.text import plain
from uwdash.ui.widgets import explain, table
from uwdash.workspace.records import Basis, Run
from uwdash.workspace.results import tracks_of

_MAIN_FORMATS = {"frame-json": "Frame JSON", "cvat": "CVAT XML"}


def show_tracked(run: Run, basis: Basis) -> None:
    workspace = site().workspace
    video, tracks = workspace.video(run.video_id), tracks_of(workspace, run, basis)
    counts = count(tracks, frames=FrameRanges.span(*run.span or (1, video.frame_count)))
    picture, numbers = st.columns([3, 2], gap="large")
    with picture:
        playable = _show_overlay(run, basis)
        detections = run.detections + " (simulated)" * (run.simulated and not run.detector)
        st.caption(plain(f"Detections: {detections}. Tracker: {tracker_title(run)}."))
    with numbers:
        with st.container(horizontal=True):
            for measure in ("individuals", "max_n"):
                term = GLOSSARY[measure]
                st.metric(term.name, number_text(measure, counts[measure]), help=term.help)
        if len(tracks):
            st.caption("Watch the video before you trust a count: a broken track counts twice.")
        else:
            st.info(f"No animal was found. {plain(run.note or '')}")
        _offer_downloads(run, basis, playable)
        measures = ["individuals", "max_n", "max_n_frame", "mean_count"]
        table(count_table({"tracks": counts}, measures), "counts")
        explain(["individuals", "max_n", "mean_count"])
    if len(tracks):
        st.subheader("Each track", anchor=False)
        rows = _each_track(tracks)
        table(rows, "tracks", static=len(rows) <= 20)
    with st.container(horizontal=True, vertical_alignment="center"):
        advice = "If weed, a reflection or a clock is counted, raise the minimum size above it, or"
        st.caption(advice, width="content")
        if st.button("draw a zone around it", type="tertiary", icon=":material/crop_free:"):
            view.go("videos", tab="library", video=video.id, section="zones")


def _show_overlay(run: Run, basis: Basis) -> bool:
    if not overlay_path(site().workspace, run, basis).exists():
        try:
            show_job(site().runner.ensure(OverlayRequest(run_id=run.id, basis_id=basis.id)))
        except InputError as error:
            show_error(error)
        return False
    # Not st.video, which would hold the whole file in memory.
    source = escape(route_url(f"/api/runs/{run.id}/overlay?basis={basis.id}"))
    style = "width: 100%; max-height: 75vh"
    st.html(
        f'<video src="{source}" style="{style}" controls autoplay muted loop playsinline></video>'
    )
    return True


def _offer_downloads(run: Run, basis: Basis, with_overlay: bool) -> None:
    icon, tracks = ":material/download:", f"/api/runs/{run.id}/tracks?basis={basis.id}&"
    overlay = route_url(f"/api/runs/{run.id}/overlay?basis={basis.id}")
    with st.container(horizontal=True, gap="xsmall"):
        st.link_button("Video with tracks", overlay, icon=icon, disabled=not with_overlay)
        for name, title in _MAIN_FORMATS.items():
            st.link_button(title, route_url(f"{tracks}format={name}"), icon=icon)
        with st.popover("Other formats"):
            format_links(tracks, tuple(_MAIN_FORMATS))


def _each_track(tracks: Boxes) -> pd.DataFrame:
    boxes = tracks.to_pandas()
    boxes["length"] = (tracks.xyxy[:, 2:] - tracks.xyxy[:, :2]).max(axis=1)
    columns = {
        "species": ("species", "last"),
        "First frame": ("frame", "min"),
        "Last frame": ("frame", "max"),
        "Frames seen": ("frame", "size"),
        "Usual length in pixels": ("length", "median"),
    }
    rows = boxes.groupby("id", sort=False).agg(**columns).rename_axis("Track").reset_index()
    return rows.round().astype({"Track": str, "species": str, "Usual length in pixels": int})
