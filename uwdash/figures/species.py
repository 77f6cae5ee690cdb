"""Figures that set species side by side."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from uwdash.figures.style import (
    BLUE,
    GREEN,
    GREY,
    KIND_COLOURS,
    ORANGE,
    PALETTE,
    SKY,
    chart_label,
    chart_species,
    chart_text,
    figure,
    row_axis,
    rows_height,
)
from uwdash.scoring.glossary import GLOSSARY

MOST_SPECIES = 20
"""Rows of a chart. The table under it has them all."""
CLEAR = "rgba(0,0,0,0)"
LABELLED_BARS = {
    "type": "bar",
    "orientation": "h",
    "textposition": "outside",
    "constraintext": "none",
    "cliponaxis": False,
    "hoverinfo": "skip",
}

_SCORE_MARKS = {"hota": (BLUE, "circle"), "idf1": (GREEN, "square"), "mota": (ORANGE, "diamond")}
_LONGEST_NAME = 32


def species_label(name: str) -> str:
    """In italics and short enough for an axis."""
    short = name if len(name) <= _LONGEST_NAME else f"{name[:18]}…{name[-13:]}"
    return chart_species(short)


def row_targets(reach: float, notes: list[str], chosen: list[bool]) -> dict[str, Any]:
    """Bars that let a whole row take a click, however short its own bar. They shade the chosen."""
    return {
        "type": "bar",
        "orientation": "h",
        "x": [reach] * len(notes),
        "width": 1,
        "hovertext": notes,
        "hoverinfo": "text",
        "hoverlabel": {"align": "left", "bgcolor": "#14232E", "font": {"color": "white"}},
        "marker": {"color": ["#8883" if shaded else CLEAR for shaded in chosen]},
        "showlegend": False,
    }


def share_bars(shares: pd.DataFrame, kind: str, title: str, chosen: str = "") -> go.Figure:
    """Each species' share of the errors over its share of the truth. A point's `y` is its row."""
    rows, rest = shares.head(MOST_SPECIES), shares.iloc[MOST_SPECIES:]
    if len(rest):
        others = rest.drop(columns="species").sum().to_dict()
        rows = pd.concat([rows, pd.DataFrame([others | {"species": f"({len(rest):,} others)"}])])
    rows = rows.fillna(0)
    reach = 1.4 * max(rows["error_share"].max(), rows["truth_share"].max(), 0.01)
    notes = [
        f"{species_label(row.species)}<br>{title}: {row.errors:,.0f} ({row.error_share:.1%})"
        f"<br>True boxes: {row.truth_boxes:,.0f} ({row.truth_share:.1%})"
        for row in rows.itertuples()
    ]
    traces = [
        row_targets(reach, notes, [name == chosen for name in rows["species"]]),
        LABELLED_BARS
        | {"name": title, "x": rows["error_share"].tolist(), "offset": -0.42, "width": 0.46}
        | {"text": [f"{r.errors:,.0f} ({r.error_share:.0%})" for r in rows.itertuples()]}
        | {"marker": {"color": KIND_COLOURS[kind]}},
        LABELLED_BARS
        | {"name": "True boxes", "x": rows["truth_share"].tolist(), "offset": 0.08, "width": 0.3}
        | {"texttemplate": "%{x:.0%}", "textfont": {"size": 10}}
        | {"marker": {"color": CLEAR, "line": {"color": GREY, "width": 1.5}}},
    ]
    return figure(
        traces,
        max(320, 100 + 34 * len(rows)),
        barmode="overlay",
        xaxis={"title": {"text": "Share"}, "tickformat": ".0%", "range": [0, reach]}
        | {"fixedrange": True},
        yaxis=row_axis([species_label(name) for name in rows["species"]]) | {"fixedrange": True},
    )


def species_by_run(counts: pd.DataFrame, labels: list[str], title: str) -> go.Figure:
    """A row for each run. A trace's `meta` is its species, or empty for the rarer ones joined."""
    named = len(PALETTE) if counts.shape[1] <= len(PALETTE) else len(PALETTE) - 1
    parts = [(name, species_label(name), counts[name]) for name in counts.columns[:named]]
    if (rest := counts.iloc[:, named:]).shape[1]:
        parts.append(("", f"{rest.shape[1]:,} others", rest.sum(axis=1)))
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "meta": species,
            "x": values.tolist(),
            "marker": {"color": colour},
            "hovertext": [f"{chart_text(label)}<br>{name}" for label in labels],
            "hovertemplate": "%{hovertext}: %{x:,}<extra></extra>",
            "text": [f"{count:,}" if count else "" for count in values],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
        }
        for (species, name, values), colour in zip(parts, PALETTE, strict=False)
    ]
    return figure(
        traces,
        rows_height(len(labels)),
        barmode="stack",
        uniformtext={"minsize": 10, "mode": "hide"},
        xaxis={"title": {"text": title}},
        yaxis=row_axis([chart_label(label) for label in labels]),
    )


def species_scores(species: pd.DataFrame) -> go.Figure:
    """Each species' scores, beside how much of it was found and how much named rightly."""
    rows = list(range(len(species)))
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": GLOSSARY[metric].name,
            "x": species[metric].tolist(),
            "y": rows,
            "marker": {"color": colour, "symbol": symbol, "size": 10},
            "hovertemplate": "%{fullData.name}: %{x:.3f}<extra></extra>",
        }
        for metric, (colour, symbol) in _SCORE_MARKS.items()
    ]
    outcomes = {
        "Found and named": (species["named"], GREEN, ""),
        "Found, under another name": (species["found"] - species["named"], ORANGE, "/"),
        "Missed": (species["fn"], SKY, "."),
    }
    traces += [
        {
            "type": "bar",
            "orientation": "h",
            "xaxis": "x2",
            "name": name,
            "x": (boxes / species["truth_boxes"]).tolist(),
            "customdata": boxes.tolist(),
            "marker": {"color": colour, "pattern": {"shape": shape, "fillmode": "overlay"}},
            "hovertemplate": "%{fullData.name}: %{customdata:,} (%{x:.1%})<extra></extra>",
        }
        for name, (boxes, colour, shape) in outcomes.items()
    ]
    lowest = min(0, species["mota"].min())
    return figure(
        traces,
        rows_height(len(species)),
        barmode="stack",
        xaxis={"title": {"text": "Score (higher is better)"}, "domain": [0, 0.48]}
        | {"range": [lowest * 1.05 - 0.02, 1.02], "showgrid": True},
        xaxis2={"title": {"text": "Share of the true boxes"}, "domain": [0.53, 1]}
        | {"tickformat": ".0%", "anchor": "y"},
        yaxis=row_axis([species_label(name) for name in species["species"]]),
    )


def confusion_matrix(cells: pd.DataFrame) -> go.Figure:
    """Counts, shaded by their share of the row. The last row and column are always shown."""
    shares = cells.div(cells.sum(axis=1).clip(lower=1), axis=0)
    kept = tuple([*range(min(side - 1, MOST_SPECIES)), side - 1] for side in cells.shape)
    cells, shares = cells.iloc[kept], shares.iloc[kept]
    true, given = ([species_label(name) for name in names] for names in cells.axes)
    trace = {
        "type": "heatmap",
        "z": shares.astype(object).where(cells > 0, None).to_numpy().tolist(),
        "text": cells.map(lambda count: f"{count:,}" if count else "").to_numpy().tolist(),
        "texttemplate": "%{text}",
        "hovertext": [[f"{row}, taken as {column}" for column in given] for row in true],
        "hovertemplate": "%{hovertext}<br>%{text} boxes, %{z:.1%} of the row<extra></extra>",
        "hoverongaps": False,
        "colorscale": "Cividis",
        "zmin": 0,
        "zmax": 1,
        "colorbar": {"title": {"text": "Share of the row", "side": "right"}, "thickness": 12}
        | {"tickformat": ".0%"},
        "xgap": 2,
        "ygap": 2,
    }
    xaxis = {"tickvals": list(range(len(given))), "ticktext": given, "side": "top"}
    xaxis |= {"title": {"text": "Named as"}, "showgrid": False, "zeroline": False}
    yaxis = row_axis(true) | {"title": {"text": "True species"}}
    return figure([trace], 190 + 28 * len(true), xaxis=xaxis, yaxis=yaxis)
