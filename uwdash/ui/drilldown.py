"""From the chart of species to one species' errors, and from those to the video."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from uwdash.analysis.drilldown import REASONS, Errors
from uwdash.analysis.events import ERRORS
from uwdash.analysis.labels import video_label
from uwdash.analysis.playback import frame_size, source_file
from uwdash.figures.drilldown import cause_bars, error_places, errors_over_time
from uwdash.figures.species import MOST_SPECIES, share_bars
from uwdash.scoring.glossary import GLOSSARY
from uwdash.ui import view
from uwdash.ui.site import route_url, site
from uwdash.ui.widgets import chart

_BACKDROP_WIDTH = 480


def clickable(figure: go.Figure, name: str, act: Callable[[Any], None], **details: Any) -> None:
    """A chart whose points act as buttons: it forgets each click, so that one can be repeated."""
    key = f"plot-{name}-{st.session_state.setdefault(f'clicks-{name}', 0)}"

    def take_click() -> None:
        st.session_state[f"clicks-{name}"] += 1
        for point in st.session_state[key].selection.points[:1]:
            act(point)

    chart(figure, name, key=key, on_select=take_click, selection_mode="points", **details)


def show_shares(shares: pd.DataFrame, metric: str, chosen: str) -> None:
    def choose(point: Any) -> None:
        if (row := point["point_index"]) < MOST_SPECIES:
            name = shares["species"].iloc[row]
            view.put(species=None if name == chosen else name, page=None)

    figure = share_bars(shares, ERRORS[metric], GLOSSARY[metric].name, chosen)
    clickable(figure, "errors-by-species", choose)


def show_causes(errors: Errors, chosen: str) -> None:
    counts = errors.by_cause()

    def choose(point: Any) -> None:
        cause = counts.index[point["point_index"]]
        view.put(cause=None if cause == chosen else cause, page=None)

    clickable(cause_bars(counts, REASONS[errors.metric], chosen), "errors-by-cause", choose)


def show_times(errors: Errors) -> None:
    spans = errors.over_time()

    def watch(point: Any) -> None:
        span = spans.iloc[point["point_index"]]
        frames = errors.on(span["video"]).rows["frame"]
        first = min(frames[frames >= span["first"]], default=span["first"])
        view.go("review", run=errors.entry.id, video=span["video"], frame=first)

    videos = {result.video.id: video_label(result.video) for result in errors.results}
    clickable(errors_over_time(spans, videos), "errors-over-time", watch)


def show_places(errors: Errors) -> None:
    """On one video's first scored frame, which shows a reflection or a clock for what it is."""
    workspace, videos = site().workspace, errors.rows["video"].unique()
    result = errors.entry.on(videos[0]) if len(videos) else errors.results[0]
    assert result
    size, image = frame_size(workspace, result), None
    if len(videos) == 1 and source_file(workspace, result.video)[0]:
        frame = f"/api/videos/{result.video.id}/frames/{result.basis.scored_frames.first}"
        image = route_url(f"{frame}?scale={min(1, _BACKDROP_WIDTH / size[0]):.3f}")
    chart(error_places(errors.places(), size, image), "errors-in-the-frame")
