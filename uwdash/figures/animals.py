"""Figures of individual animals: how long they were held, and how many were counted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from uwdash.figures.species import LABELLED_BARS
from uwdash.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    SKY,
    VERMILION,
    chart_label,
    chart_species,
    chart_text,
    figure,
    row_axis,
    rows_height,
    stacked_bars,
    tracker_fill,
)

COVERAGE_STACK = {"mt": BLUE, "pt": SKY, "ml": VERMILION}
COUNT_STACK = {
    "count_true": BLUE,
    "count_repeat": ORANGE,
    "count_false": VERMILION,
    "count_missed": PINK,
}
_TURNS = ("first track", "second", "third", "fourth", "fifth", "sixth")


def species_stacks(species: pd.DataFrame, colours: Mapping[str, str], unit: str) -> go.Figure:
    """A row for each species, with these counts stacked."""
    return figure(
        stacked_bars(species, colours, list(species["species"]), numbered=True),
        rows_height(len(species)),
        barmode="stack",
        xaxis={"title": {"text": unit}},
        yaxis=row_axis([chart_species(name) for name in species["species"]]),
    )


def counted_and_true(species: pd.DataFrame, tracker: str, true_column: str) -> go.Figure:
    """Each species' individuals as tracked, and as in the truth if the table has that column."""
    sides = {"individuals": ("Counted", tracker_fill(tracker))}
    if true_column in species:
        outline = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 1.5}}
        sides[true_column] = ("True", outline)
    bars = LABELLED_BARS | {"texttemplate": "%{x:,}"}
    return figure(
        [
            bars | {"name": name, "x": species[column].tolist(), "marker": marker}
            for column, (name, marker) in sides.items()
        ],
        rows_height(round(len(species) * (1 + len(sides)) / 2)),
        barmode="group",
        # Room for the longest bar's number, however narrow the screen.
        margin={"l": 10, "r": 40, "t": 30, "b": 10},
        xaxis={"title": {"text": "Individuals"}},
        yaxis=row_axis([chart_species(name) for name in species["species"]]),
    )


def timelines(animals: pd.DataFrame, stretches: pd.DataFrame) -> go.Figure:
    """A row for each animal, in the colours of the tracks that held it, and thin where missed.

    A point's `x` is a frame, and its `y` is the animal's row.
    """
    rows = {animal: row for row, animal in enumerate(animals["animal"])}
    stretches = stretches.assign(row=stretches["animal"].map(rows))
    # After the last colour they start again, with the second: the first is kept for first tracks.
    colour = stretches["turn"].map(
        lambda turn: turn if turn < 1 else 1 + (turn - 1) % (len(_TURNS) - 1)
    )
    traces = [_stretch_lines(part, int(turn)) for turn, part in stretches.groupby(colour)]
    labels = [
        f"{chart_species(row.species)} {chart_label(row.name, 14)} · lost {row.times_lost}×"
        for row in animals.itertuples()
    ]
    xaxis = {"title": {"text": "Frame"}, "showgrid": True, "zeroline": False}
    return figure(traces, rows_height(len(animals)), xaxis=xaxis, yaxis=row_axis(labels))


def _stretch_lines(stretches: pd.DataFrame, turn: int) -> dict[str, Any]:
    """One broken line for all of them: thousands of bars would be slow to draw."""
    first, last = (stretches[end].to_numpy(float) for end in ("first_frame", "last_frame"))
    points = [first - 0.49, (first + last) // 2, last + 0.49, np.full(len(first), np.nan)]
    held = [
        "Missed" if turn < 0 else f"Track {chart_text(str(name))}" for name in stretches["track"]
    ]
    notes = [
        f"{by}, frames {a:,.0f} to {b:,.0f}" for by, a, b in zip(held, first, last, strict=True)
    ]
    return {
        "type": "scatter",
        "mode": "lines+markers" if len(first) < 500 else "lines",
        "name": "missed" if turn < 0 else _TURNS[turn],
        "x": np.stack(points, 1).ravel(),
        "y": np.repeat(stretches["row"].to_numpy(), len(points)),
        "hovertext": np.repeat(notes, len(points)).tolist(),
        "hoverinfo": "text",
        "marker": {"opacity": 0},
        "line": {"color": GREY if turn < 0 else PALETTE[turn], "width": 2 if turn < 0 else 14},
    }
