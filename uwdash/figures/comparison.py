"""Figures that compare runs. They take the rows of `uwdash.analysis.standings.standings`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from uwdash.figures.style import (
    GREY,
    KIND_COLOURS,
    axis_title,
    chart_label,
    chart_text,
    figure,
    row_axis,
    rows_height,
    stacked_bars,
    tracker_fill,
    tracker_marker,
)
from uwdash.scoring.glossary import GLOSSARY

TIME = "CPU s/min"
MOST_ROWS = 48
GROUPINGS = {
    "tracker": ["Tracker", "Scale", "Stride"],
    "scale": ["Scale", "Tracker", "Stride"],
    "stride": ["Stride", "Tracker", "Scale"],
}
_PANELS = ("hota", "mota", "idf1", "motp", TIME)
_ERRORS = {"fp": "false positive", "fn": "miss", "idsw": "switch"}


def grouped(runs: pd.DataFrame, by: str = "tracker") -> pd.DataFrame:
    """As many runs as a chart can show, in groups. Of too many, each setting keeps its best."""
    order = GROUPINGS[by]
    if len(runs) > MOST_ROWS:
        runs = runs.drop_duplicates(order)
        turn = runs.groupby("tracker").cumcount()
        runs = runs.loc[turn.sort_values(kind="stable").index[:MOST_ROWS]]
    return runs.sort_values(order, ascending=[column != "Scale" for column in order], kind="stable")


def score_panels(runs: pd.DataFrame, by: str = "tracker") -> go.Figure:
    """A row for each run: its scores with their intervals, its time, and its errors stacked."""
    traces = [_panel(runs, metric) | {"xaxis": f"x{n}"} for n, metric in enumerate(_PANELS, 1)]
    colours = {metric: KIND_COLOURS[kind] for metric, kind in _ERRORS.items()}
    traces += [bars | {"xaxis": "x6"} for bars in stacked_bars(runs, colours, list(runs["Run"]))]
    titles = [f"<b>{GLOSSARY[metric].name}</b><br>higher is better" for metric in _PANELS[:-1]]
    titles += ["<b>CPU s a minute</b><br>lower is better", "<b>Errors</b><br>lower is better"]
    edges = [0, 0.155, 0.31, 0.465, 0.62, 0.775, 1.02]
    axes: dict[str, Any] = {}
    for n, (metric, title) in enumerate(zip((*_PANELS, None), titles, strict=True)):
        axes[f"xaxis{n + 1}"] = {
            "domain": [edges[n], edges[n + 1] - 0.02],
            "anchor": "y",
            "side": "top",
            "title": {"text": title, "font": {"size": 13}, "standoff": 4},
            "nticks": 4,
            "tickangle": 0,
        }
        if metric in GLOSSARY:
            axes[f"xaxis{n + 1}"]["range"] = [min(0, runs[metric].fillna(0).min() * 1.05), 1]
    axes["xaxis6"]["rangemode"] = "nonnegative"
    legend = {"orientation": "h", "x": 1, "xanchor": "right", "y": 0, "yanchor": "top"}
    return figure(
        traces,
        rows_height(len(runs)),
        barmode="relative",
        legend=legend | {"traceorder": "normal"},
        yaxis=row_axis([chart_label(label) for label in runs["Run"]]),
        shapes=_dividers(runs, by),
        **axes,
    )


def run_stacks(runs: pd.DataFrame, colours: Mapping[str, str], unit: str, by: str) -> go.Figure:
    """A row for each run, with these counts stacked."""
    return figure(
        stacked_bars(runs, colours, list(runs["Run"]), numbered=True),
        rows_height(len(runs)),
        barmode="stack",
        xaxis={"title": {"text": unit}},
        yaxis=row_axis([chart_label(label) for label in runs["Run"]]),
        shapes=_dividers(runs, by),
    )


def best_trade_offs(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The runs that no other beats on both time and the metric, the quickest first."""
    sign = 1 if GLOSSARY[metric].better == "higher" else -1
    timed = runs.dropna(subset=[TIME, metric]).sort_values(
        [TIME, metric], ascending=[True, sign < 0]
    )
    merit = sign * timed[metric]
    return timed[merit > merit.cummax().shift(fill_value=np.iinfo(np.int64).min)]


def accuracy_against_time(runs: pd.DataFrame, metric: str) -> go.Figure:
    def points(rows: pd.DataFrame) -> dict[str, Any]:
        return {
            "type": "scatter",
            "x": rows[TIME].clip(lower=1e-3).tolist(),
            "y": rows[metric].tolist(),
        }

    best = best_trade_offs(runs, metric)
    front = points(best) | {
        "name": "Best trade-offs",
        "mode": "lines+markers+text" if len(best) <= 8 else "lines+markers",
        "text": [chart_label(label) for label in best["Run"]],
        "textposition": _label_sides(best[metric], GLOSSARY[metric].better == "higher"),
        "cliponaxis": False,
        "textfont": {"size": 11},
        "line": {"color": GREY, "dash": "dot", "shape": "hv", "width": 1},
        "marker": {"symbol": "circle-open", "size": 22, "color": GREY},
        "hoverinfo": "skip",
    }
    trackers = [
        points(rows)
        | {
            "name": chart_text(rows["Tracker"].iloc[0]),
            "mode": "markers",
            "marker": tracker_marker(str(tracker)) | {"size": 11 if len(runs) < 100 else 6},
            "text": [chart_text(label) for label in rows["Run"]],
            "hovertemplate": "%{text}<br>%{y:.3~f} in %{x:.3~g} s<extra></extra>",
        }
        for tracker, rows in runs.dropna(subset=[TIME]).groupby("tracker")
    ]
    seconds = "CPU seconds for a minute of footage (lower is better)"
    xaxis: dict[str, Any] = {
        "type": "log",
        "title": {"text": seconds},
        "dtick": "D2",
        "minorloglabels": "complete",
    }
    if len(best):
        # Room on the left for the quickest run's name.
        low, high = np.log10(runs[TIME].clip(lower=1e-3).agg(["min", "max"]))
        xaxis["exponentformat"] = "none"
        xaxis["range"] = [low - 0.2 * max(high - low, 1), high + 0.1 * max(high - low, 1)]
    yaxis: dict[str, Any] = {"title": {"text": axis_title(metric)}}
    if GLOSSARY[metric].unit == "fraction":
        yaxis["autorangeoptions"] = {"clipmax": 1.05}
    return figure([*trackers, front], 460, xaxis=xaxis, yaxis=yaxis)


def stride_by_scale(runs: pd.DataFrame, metric: str) -> go.Figure:
    """A column for each stride, and a row for each tracker and scale. A cell shows its best run."""
    best = "max" if GLOSSARY[metric].better == "higher" else "min"
    cells = runs.groupby(["Tracker", "Scale", "Stride"])[metric].agg(best).unstack()
    cells = cells.sort_index(ascending=[True, False])
    cells.index = [f"{tracker}, scale {scale:g}" for tracker, scale in cells.index]
    return heat_map(cells.rename(columns=lambda stride: f"stride {stride}"), metric)


def heat_map(cells: pd.DataFrame, metric: str) -> go.Figure:
    """Bluer is better, whichever way the metric runs."""
    term = GLOSSARY[metric]
    digits = ",.0f" if term.unit == "count" else ".3f"
    trace = {
        "type": "heatmap",
        "z": cells.astype(object).where(cells.notna(), None).to_numpy().tolist(),
        "text": cells.map(lambda value: "" if pd.isna(value) else f"{value:{digits}}")
        .to_numpy()
        .tolist(),
        "texttemplate": "%{text}",
        # Light throughout, so that dark figures can be read on every cell, in both themes.
        "colorscale": [[0, "#fff7e0"], [0.5, "#c5e3e6"], [1, "#4a9fd8"]],
        "textfont": {"color": "#10212b"},
        # From zero, so that a difference that means nothing does not look like much.
        "zmin": min(0, cells.fillna(0).min(axis=None)),
        "zmax": 1 if term.unit == "fraction" else max(1, cells.fillna(0).max(axis=None)),
        "reversescale": term.better == "lower",
        "colorbar": {"title": {"text": axis_title(metric), "side": "right"}, "thickness": 12},
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    names = [chart_label(str(column)) for column in cells]
    xaxis = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "side": "top",
        "zeroline": False,
    }
    yaxis = row_axis([chart_label(label) for label in cells.index])
    return figure(
        [trace], max(260, rows_height(len(cells))), xaxis=xaxis | {"showgrid": False}, yaxis=yaxis
    )


def _label_sides(scores: pd.Series[float], rising: bool) -> list[str]:
    """Where no other run can lie: quicker and better. Close neighbours take turns."""
    free, other = ("top left", "bottom right") if rising else ("bottom left", "top right")
    sides: list[str] = []
    for close in scores.diff().abs() < 0.05 * (scores.max() - scores.min()):
        sides.append(other if close and sides[-1] == free else free)
    return sides


def _panel(runs: pd.DataFrame, metric: str) -> dict[str, Any]:
    fills = [tracker_fill(tracker) for tracker in runs["tracker"]]
    name = GLOSSARY[metric].name if metric in GLOSSARY else metric
    pattern = {"shape": [fill["pattern"]["shape"] for fill in fills], "fillmode": "overlay"}
    bars = {
        "type": "bar",
        "name": name,
        "orientation": "h",
        "x": runs[metric].tolist(),
        "marker": {"color": [fill["color"] for fill in fills], "pattern": pattern},
        "hovertext": [chart_text(label) for label in runs["Run"]],
        "hovertemplate": f"%{{hovertext}}<br>{name} %{{x:.3f}}<extra></extra>",
        "showlegend": False,
    }
    if f"{name} low" in runs and runs[f"{name} low"].notna().any():
        above, below = runs[f"{name} high"] - runs[metric], runs[metric] - runs[f"{name} low"]
        whiskers = {"array": above.tolist(), "arrayminus": below.tolist()}
        return bars | {"error_x": whiskers | {"color": GREY, "thickness": 1.5, "width": 3}}
    return bars | {"texttemplate": "%{x:.2r}", "textangle": 0, "textfont": {"size": 11}}


def _dividers(runs: pd.DataFrame, by: str) -> list[dict[str, Any]]:
    group = runs[GROUPINGS[by][0]].to_numpy()
    line = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "line": {"color": GREY, "width": 0.5},
    }
    return [line | {"y0": y, "y1": y} for y in np.flatnonzero(group[1:] != group[:-1]) + 0.5]
