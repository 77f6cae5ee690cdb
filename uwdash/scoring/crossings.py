"""Crossings of a counting line, as at a fish pass."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from uwdash.config import Config
from uwdash.scoring.individuals import Individuals, Ints, Mask


class Line(Config):
    """A segment in pixels. Drawn left to right, "up" is upwards; drawn downwards, rightwards."""

    x1: float
    y1: float
    x2: float
    y2: float
    dead_band: float = Field(
        10.0,
        ge=0,
        title="Dead band",
        description="How many pixels past the line an animal's centre must get, on each side.",
    )

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if (self.x1, self.y1) == (self.x2, self.y2):
            raise ValueError("The counting line needs two different ends")
        return self


def crossings(individuals: Individuals, line: Line) -> tuple[Ints, Mask]:
    """The row of the box that completes each crossing, and whether it went up."""
    rows = np.argsort(individuals.owner, kind="stable")
    x, y = (individuals.boxes.centres[rows] - (line.x1, line.y1)).T
    run, rise = line.x2 - line.x1, line.y2 - line.y1
    length = np.hypot(run, rise)
    along, across = (x * run + y * rise) / length, (x * rise - y * run) / length
    above = across > 0

    clear_of_band = np.flatnonzero(np.abs(across) > line.dead_band)
    before, after = clear_of_band[:-1], clear_of_band[1:]
    owner = individuals.owner[rows]
    ends = after[(above[before] != above[after]) & (owner[before] == owner[after])]

    # Where the path last met the line tells a crossing from a way round one end.
    meetings = np.flatnonzero(above[:-1] != above[1:])
    last = meetings[meetings.searchsorted(ends) - 1]
    fraction = across[last] / (across[last] - across[last + 1])
    met_at = along[last] + fraction * (along[last + 1] - along[last])
    ends = ends[(met_at >= 0) & (met_at <= length)]
    return rows[ends], above[ends]
