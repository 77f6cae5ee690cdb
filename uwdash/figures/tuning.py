"""A search's progress, which parameters mattered, and what a longer stride costs."""

from itertools import accumulate

import pandas as pd
import plotly.graph_objects as go

from uwdash.figures.style import BLUE, GREY, ORANGE, axis_title, figure, row_axis, rows_height
from uwdash.scoring.glossary import GLOSSARY
from uwdash.tuning import TuneResult


def search_history(result: TuneResult) -> go.Figure:
    trials = {trial.number: trial.value for trial in result.trials if trial.value is not None}
    numbers, values = list(trials), list(trials.values())
    traces = [
        {"name": "Trial", "y": values, "mode": "markers", "marker": {"color": GREY, "size": 5}},
        {
            "name": "Best so far",
            "y": list(accumulate(values, max)),
            "mode": "lines",
            "line": {"color": BLUE, "shape": "hv"},
        },
        {
            "name": "Defaults",
            "y": values[:1],
            "mode": "markers",
            "marker": {"color": ORANGE, "size": 11},
        },
    ]
    return figure(
        [trace | {"type": "scatter", "x": numbers} for trace in traces],
        xaxis={"title": "Trial"},
        yaxis={"title": f"{GLOSSARY[result.config.objective].name} on the searched footage"},
    )


def importances(result: TuneResult) -> go.Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(result.importances.values()),
        "marker": {"color": BLUE},
        "texttemplate": "%{x:.0%}",
        "hoverinfo": "skip",
    }
    return figure(
        [bars],
        rows_height(len(result.importances)),
        xaxis={"title": "Share of what sets the best trials apart", "tickformat": ".0%"},
        yaxis=row_axis(list(result.importances)),
    )


def stride_costs(
    rows: pd.DataFrame, cost: str, metric: str, chosen: int, limit: float | None
) -> go.Figure:
    """A measure against the detector's `cost`, with the chosen stride ringed."""
    line = {
        "name": "Stride",
        "x": rows[cost].tolist(),
        "y": rows[metric].tolist(),
        "text": [str(stride) for stride in rows["Stride"]],
        "mode": "lines+markers+text",
        "textposition": "top left",
        "cliponaxis": False,
        "marker": {"color": BLUE, "size": 8},
        "hovertemplate": "Stride %{text}: %{y:.4~g} for %{x:,.4~r}<extra></extra>",
    }
    enough = rows[rows["Stride"] == chosen]
    ring = {
        "name": "Enough",
        "x": enough[cost].tolist(),
        "y": enough[metric].tolist(),
        "mode": "markers",
        "marker": {"color": ORANGE, "size": 18, "symbol": "circle-open", "line": {"width": 3}},
        "hoverinfo": "skip",
    }
    traces = [line, ring]
    if limit is not None:
        ends, dashed = [rows[cost].min(), rows[cost].max()], {"color": GREY, "dash": "dash"}
        traces.append(
            {"name": "Your limit", "x": ends, "y": [limit] * 2, "mode": "lines", "line": dashed}
        )
    return figure(
        [trace | {"type": "scatter"} for trace in traces],
        xaxis={"title": cost, "type": "log", "dtick": "D2", "minorloglabels": "complete"},
        yaxis={"title": axis_title(metric), "rangemode": "tozero"},
    )
