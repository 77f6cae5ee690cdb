"""Placing the counting line: by dragging it over a frame and the tracks, or by its numbers."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from uwdash.analysis.counting import image_size, line_across, track_paths
from uwdash.analysis.entries import Result
from uwdash.scoring import Line
from uwdash.ui import view
from uwdash.ui.components import component
from uwdash.ui.site import route_url, site

_ENDS = {"x1": "From x", "y1": "From y", "x2": "To x", "y2": "To y"}


def place_line(result: Result, picture: DeltaGenerator, controls: DeltaGenerator) -> Line:
    """Each video keeps a line of its own."""
    workspace, video = site().workspace, result.video
    paths, size = track_paths(workspace, result), image_size(workspace, result)
    keys = {end: f"{end}.{video.id}" for end in _ENDS}
    defaults = dict(zip(_ENDS, line_across(paths, size), strict=True))
    band = Line.model_fields["dead_band"]

    def take_drawn() -> None:
        drawn = st.session_state["counting-line"]["drawn"]
        view.put(**{key: drawn[end] for end, key in keys.items()})

    with controls:
        grid = st.grid(2, min_column_width=120)
        with grid:
            ends = {
                end: view.number(label, keys[end], defaults[end], 0, 100_000, step=10)
                for end, label in _ENDS.items()
            }
        dead_band = view.number(
            "Dead band in pixels", "dead_band", int(band.default), 0, 10_000, help=band.description
        )
    footage = workspace.footage(video).video
    has_image = footage is not None and footage.exists()
    frame = route_url(f"/api/videos/{video.id}/frames/{result.basis.scored_frames.first}")
    with picture:
        component(Path(__file__))(
            key="counting-line",
            data={
                "image": frame if has_image else None,
                "size": size,
                "paths": paths,
                "line": ends,
                "band": dead_band,
            },
            on_drawn_change=take_drawn,
        )
        st.caption("Drag to draw a new line, or drag either end. The arrow shows which way is up.")
    return Line.checked(**ends, dead_band=dead_band)
