"""What every figure shares: colours that colour-blind readers can tell apart, and safe text."""

import html
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from uwdash.figures.tables import is_species
from uwdash.scoring.glossary import CAUSES, COVERAGE, GLOSSARY

if TYPE_CHECKING:
    import pandas as pd

# Okabe and Ito's palette. Grey stands for its black and its yellow, which vanish on dark and light.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, GREY = "#56B4E9", "#D55E00", "#737B82"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, "#ADB3B8")

KIND_COLOURS = {"match": GREEN, "false positive": VERMILION, "miss": SKY, "switch": PINK}
CAUSE_COLOURS = dict(zip(CAUSES, (BLUE, ORANGE, PINK, VERMILION), strict=True))
COVERAGE_COLOURS = dict(zip(COVERAGE, (BLUE, SKY, VERMILION), strict=True))

_BUILT_IN = (
    *("bytetrack", "ocsort", "remora", "medianflow", "kcf", "tld", "sort"),
    *("deepsort", "strongsort", "mosse", "csrt"),
)
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star", "triangle-down")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")


def tracker_colour(tracker: str) -> str:
    """By name alone, so that it is the same on every page and in every workspace."""
    return PALETTE[_place(tracker) % len(PALETTE)]


def tracker_marker(tracker: str) -> dict[str, Any]:
    """For points. Trackers that share a colour differ in shape."""
    return {"color": tracker_colour(tracker), "symbol": _SYMBOLS[_place(tracker) // len(PALETTE)]}


def tracker_fill(tracker: str) -> dict[str, Any]:
    """The `marker` of bars. Trackers that share a colour differ in pattern."""
    pattern = {"shape": _PATTERNS[_place(tracker) // len(PALETTE)], "fillmode": "overlay"}
    return {"color": tracker_colour(tracker), "pattern": pattern}


def chart_text(text: str) -> str:
    """A user's text for Plotly, which reads HTML. Never put it in a `hovertemplate` itself."""
    return html.escape(text, quote=False)


def chart_label(text: str, most: int = 48) -> str:
    """For an axis, where a long name would squeeze the chart. Both of its ends are kept."""
    half = most // 2
    return chart_text(text if len(text) <= most else f"{text[:half]}…{text[1 - half :]}")


def chart_species(name: str) -> str:
    return f"<i>{chart_text(name)}</i>" if is_species(name) else chart_text(name)


def axis_title(metric: str) -> str:
    term = GLOSSARY[metric]
    return f"{term.name} ({term.better} is better)" if term.better else term.name


def figure(traces: list[dict[str, Any]], height: int = 380, **layout: Any) -> go.Figure:
    """A figure with our margins and legend. Text and background are left to the theme."""
    shared = {
        "template": {"layout": {}},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
    }
    return (
        go.Figure(traces, shared | layout)
        .update_xaxes(automargin=True)
        .update_yaxes(automargin=True)
    )


def row_axis(labels: list[str]) -> dict[str, Any]:
    """A y axis with one of these safe labels at each of 0, 1, 2 and so on, from the top."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels}
    return ticks | {"range": [len(labels) - 0.5, -0.5], "showgrid": False, "zeroline": False}


def stacked_bars(
    rows: pd.DataFrame, colours: Mapping[str, str], labels: list[str], numbered: bool = False
) -> list[dict[str, Any]]:
    """Level bars for each of these metrics, one for each row."""
    return [
        {
            "type": "bar",
            "orientation": "h",
            "name": GLOSSARY[metric].name,
            "x": rows[metric].tolist(),
            "marker": {"color": colour},
            "hovertext": [chart_text(label) for label in labels],
            "hovertemplate": "%{hovertext}<br>%{fullData.name}: %{x:,}<extra></extra>",
            "text": [f"{count:,}" if count and numbered else "" for count in rows[metric]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
        }
        for metric, colour in colours.items()
    ]


def rows_height(rows: int) -> int:
    return 130 + 26 * rows


def _place(tracker: str) -> int:
    if tracker in _BUILT_IN:
        return _BUILT_IN.index(tracker)
    others = len(PALETTE) * len(_SYMBOLS) - len(_BUILT_IN)
    return len(_BUILT_IN) + zlib.crc32(tracker.encode()) % others
