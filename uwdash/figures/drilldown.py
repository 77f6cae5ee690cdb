"""Figures of one species' errors: why, when and where."""

from collections.abc import Mapping
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from uwdash.figures.species import LABELLED_BARS, row_targets
from uwdash.figures.style import CAUSE_COLOURS, GREY, chart_label, chart_text, figure, row_axis

_HEIGHT = 200
_FIXED = {"fixedrange": True}


def cause_bars(counts: pd.Series, meanings: Mapping[str, str], chosen: str = "") -> go.Figure:
    """A bar for each cause, in the colours of `errors_over_time`. A point's `y` is its row."""
    reach = 1.4 * max(counts.max(), 1)
    notes = ["<br>".join(wrap(meanings[cause], 40)) for cause in counts.index]
    bars = {"x": counts.tolist(), "text": [f"{count:,}" for count in counts]}
    return figure(
        [
            row_targets(reach, notes, [cause == chosen for cause in counts.index]),
            LABELLED_BARS | bars | {"marker": {"color": list(CAUSE_COLOURS.values())}},
        ],
        _HEIGHT,
        title=_title("Why"),
        barmode="overlay",
        showlegend=False,
        xaxis={"visible": False, "range": [0, reach], **_FIXED},
        yaxis=row_axis(list(counts.index)) | _FIXED,
    )


def errors_over_time(spans: pd.DataFrame, videos: Mapping[str, str]) -> go.Figure:
    """The causes stacked in each span, and videos end to end. A point's index is its row."""
    lengths = (spans["last"] - spans["first"] + 1).to_numpy()
    starts = spans["first"].iloc[0] + lengths.cumsum() - lengths
    notes = [
        f"{chart_text(videos[row.video])}, frames {row.first:,} to {row.last:,}"
        for row in spans[["video", "first", "last"]].itertuples()
    ]
    causes = spans.columns.drop(["video", "scored", "first", "last"])
    traces = [
        {
            "type": "bar",
            "name": cause,
            "x": (starts + (lengths - 1) / 2).tolist(),
            "width": (0.92 * lengths).tolist(),
            "y": spans[cause].tolist(),
            "marker": {"color": colour},
            "hovertext": notes,
            "hovertemplate": "%{hovertext}<br>%{fullData.name}: %{y:,}<extra></extra>",
        }
        for cause, colour in zip(causes, CAUSE_COLOURS.values(), strict=False)
    ]
    xaxis: dict[str, Any] = {"title": {"text": "Frame", "standoff": 4}, "tickformat": ",d"}
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
    shapes = [
        band | {"x0": start - 0.5, "x1": start + length - 0.5, "fillcolor": "#8884"}
        for start, length in zip(starts[~spans["scored"]], lengths[~spans["scored"]], strict=True)
    ]
    title = f"When, in {lengths.max():,}-frame spans" + " (grey is not scored)" * bool(shapes)
    if len(videos) > 1:
        edges = starts[~spans["video"].duplicated()] - 0.5
        middles = (edges + np.append(edges[1:], starts[-1] + lengths[-1])) / 2
        names = [chart_label(videos[id], 30) for id in spans["video"].unique()]
        xaxis = {"tickvals": middles.tolist(), "ticktext": names}
        line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY}}
        shapes += [line | {"x0": edge, "x1": edge} for edge in edges[1:]]
    return figure(
        traces,
        _HEIGHT,
        title=_title(title),
        barmode="stack",
        showlegend=False,
        shapes=shapes,
        xaxis=xaxis | _FIXED,
        yaxis={"rangemode": "tozero", **_FIXED},
    )


def error_places(counts: NDArray[np.int64], size: tuple[int, int], image: str | None) -> go.Figure:
    """The counts of a grid over the image, on the picture at this address if there is one."""
    (rows, columns), height = counts.shape, size[1] / size[0]
    trace = {
        "type": "heatmap",
        "z": [[count or None for count in row] for row in counts.tolist()],
        "x": np.linspace(0, 1, columns + 1).tolist(),
        "y": np.linspace(0, height, rows + 1).tolist(),
        "colorscale": [[0, "#B4531F"], [0.4, "#F0A030"], [1, "#FFF7C0"]],
        "zmin": 0,
        "colorbar": {"thickness": 8, "nticks": 4, "outlinewidth": 0},
        "hoverongaps": False,
        "hovertemplate": "%{z:,} boxes here<extra></extra>",
    }
    place = {"xref": "x", "yref": "y", "layer": "below"}
    frame = {"type": "rect", "x0": 0, "y0": 0, "x1": 1, "y1": height, "line": {"width": 0}}
    picture = {"source": image, "x": 0, "y": 0, "sizex": 1, "sizey": height, "sizing": "stretch"}
    axis = {"visible": False, "constrain": "domain", **_FIXED}
    return figure(
        [trace],
        _HEIGHT,
        title=_title("Where in the frame"),
        shapes=[] if image else [frame | place | {"fillcolor": "#10202B"}],
        images=[picture | place] if image else [],
        xaxis=axis | {"range": [0, 1]},
        yaxis=axis | {"range": [height, 0], "scaleanchor": "x"},
    )


def _title(text: str) -> dict[str, Any]:
    return {"text": text, "font": {"size": 14}, "x": 0}
