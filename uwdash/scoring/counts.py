"""The counts that surveys publish. They need no truth, and with truth each has an error."""

import math
from typing import Any

import numpy as np

from uwdash.boxes import Boxes, require_boxes
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.scoring.crossings import Line, crossings
from uwdash.scoring.individuals import Individuals, Ints, scored_frames

Counts = dict[str, Any]


def count(
    tracks: Boxes,
    *,
    frames: FrameRanges | str | None = None,
    line: Line | None = None,
    area: float | None = None,
) -> Counts:
    """The measures of all tracks together, and under `species` those of each species.

    They are `individuals`, `max_n`, `max_n_frame` and `mean_count`; with a line `up`, `down` and
    `net`; with an area `density`. Give `frames` if the footage runs on after the last box.
    """
    require_boxes(tracks, "tracks")
    counted = scored_frames(frames, tracks, tracks)
    individuals = Individuals.of(tracks.renamed(), "tracks").within(counted)
    return _counts(individuals, set(individuals.species.tolist()), len(counted), line, area)


def count_errors(
    truth: Individuals, tracks: Individuals, frames: int, line: Line | None, area: float | None
) -> dict[str, Counts]:
    """The counts of `truth` and of `tracks`, and as `error` the second less the first."""
    species = {*truth.species.tolist(), *tracks.species.tolist()}
    true, tracked = (_counts(side, species, frames, line, area) for side in (truth, tracks))
    errors = {name: _excess(of, true["species"][name]) for name, of in tracked["species"].items()}
    return {"truth": true, "tracks": tracked, "error": _excess(tracked, true) | {"species": errors}}


def _excess(tracked: Counts, true: Counts) -> Counts:
    return {
        measure: None if value is None else value - true[measure]
        for measure, value in tracked.items()
        if measure not in ("max_n_frame", "species")
    }


def _counts(
    individuals: Individuals, species: set[int], frames: int, line: Line | None, area: float | None
) -> Counts:
    if area is not None and not 0 < area < math.inf:
        raise InputError(f"The surveyed area must be a number above 0, not {area}.")
    boxes = individuals.boxes
    kinds = len(boxes.species_names)
    numbers = {"individuals": np.bincount(individuals.species, minlength=kinds)}
    if line is not None:
        rows, up = crossings(individuals, line)
        numbers["up"] = np.bincount(boxes.species[rows[up]], minlength=kinds)
        numbers["down"] = np.bincount(boxes.species[rows[~up]], minlength=kinds)
        numbers["net"] = numbers["up"] - numbers["down"]

    def measures(codes: slice, frame: Ints) -> Counts:
        counts: Counts = {name: int(values[codes].sum()) for name, values in numbers.items()}
        counts |= _max_n(frame) | {"mean_count": len(frame) / frames if frames else None}
        return counts | ({"density": counts["individuals"] / area} if area else {})

    ordered = boxes.frame[np.argsort(boxes.species, kind="stable")]
    by_species = np.split(ordered, np.cumsum(np.bincount(boxes.species, minlength=kinds)))
    return measures(slice(None), boxes.frame) | {
        "species": {
            boxes.species_names[code]: measures(slice(code, code + 1), by_species[code])
            for code in sorted(species, key=lambda code: boxes.species_names[code].casefold())
        }
    }


def _max_n(frame: Ints) -> Counts:
    """The most boxes in one frame, and the first frame that has so many."""
    if not len(frame):
        return {"max_n": 0, "max_n_frame": None}
    starts = np.flatnonzero(np.diff(frame, prepend=-1))
    sizes = np.diff(starts, append=len(frame))
    return {"max_n": int(sizes.max()), "max_n_frame": int(frame[starts[sizes.argmax()]])}
