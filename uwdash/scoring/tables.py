"""The tables of events, animals and tracks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.matching import Ints
from uwdash.scoring.causes import nearest_truth
from uwdash.scoring.columns import Columns, Labels, OptionalIds
from uwdash.scoring.evaluation import Evaluation
from uwdash.scoring.glossary import ANIMAL_OUTCOMES, CAUSES, COVERAGE, KINDS, TRACK_OUTCOMES
from uwdash.scoring.individuals import Individuals

_MATCH, _FALSE_POSITIVE, _MISS, _SWITCH = range(4)


def event_table(evaluation: Evaluation) -> Columns:
    """A switch has a row of its own, beside the row of the match that made it."""
    truth, tracks = evaluation.overlaps.truth, evaluation.overlaps.tracks
    rows = _event_rows(evaluation)
    truth_row, track_row, nearest_row = rows["truth"], rows["track"], rows["nearest"]
    has_truth = truth_row >= 0
    true_species = _pick(truth.boxes.species, np.where(has_truth, truth_row, nearest_row), -1)
    predicted = _pick(tracks.boxes.species, track_row, -1)
    names = truth.boxes.species_names
    return {
        "frame": rows["frame"],
        "kind": Labels(rows["kind"], KINDS),
        **_ids("animal", truth, truth_row),
        **_ids("track", tracks, track_row),
        "species": Labels(np.where(has_truth, true_species, predicted), names),
        "predicted_species": Labels(predicted, names),
        "true_species": Labels(true_species, names),
        "cause": Labels(rows["cause"], CAUSES),
        "iou": rows["iou"],
        "confidence": _pick(tracks.boxes.confidence, track_row, np.nan),
        **_corners("truth", truth, truth_row),
        **_corners("track", tracks, track_row),
        **_ids("previous_track", tracks, rows["previous"]),
        **_ids("nearest_animal", truth, nearest_row),
    }


def animal_table(evaluation: Evaluation) -> Columns:
    truth, tracks = evaluation.overlaps.truth, evaluation.overlaps.tracks
    clear, counted_by = evaluation.clear, evaluation.outcomes.counted_by
    return {
        **_summary("animal", truth),
        "matched": clear.matched,
        "coverage": clear.matched / truth.lengths,
        "status": Labels(clear.status, COVERAGE),
        "times_lost": clear.times_lost,
        "switches": clear.switches,
        "outcome": Labels(counted_by < 0, ANIMAL_OUTCOMES),
        **_ids("counted_by", tracks, _pick(tracks.first_rows, counted_by, -1)),
    }


def track_table(evaluation: Evaluation) -> Columns:
    tracks, matches = evaluation.overlaps.tracks, evaluation.clear.matches
    matched = np.bincount(matches.link_track[matches.link], minlength=len(tracks))
    return {
        **_summary("track", tracks),
        "matched": matched,
        "outcome": Labels(evaluation.outcomes.of_track, TRACK_OUTCOMES),
    }


def _event_rows(evaluation: Evaluation) -> dict[str, NDArray[Any]]:
    """The events in order of frame, as rows of the two box tables, with -1 for none."""
    truth, tracks = evaluation.overlaps.truth, evaluation.overlaps.tracks
    clear, false = evaluation.clear, evaluation.false_positives
    matches, switched = clear.matches, clear.switched_from >= 0
    switches = matches.where(switched)
    frames = [truth.boxes.frame, switches.frame, tracks.boxes.frame[false.track_row]]
    frame = np.concatenate(frames)
    order = np.argsort(frame, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    of_truth, of_switch, of_false = np.split(place, np.cumsum([len(part) for part in frames[:2]]))
    of_match = of_truth[matches.truth_row]

    rows: dict[str, NDArray[Any]] = {"frame": frame[order], "iou": np.full(len(frame), np.nan)}
    rows |= {name: np.full(len(frame), -1) for name in ("truth", "track", "previous", "nearest")}
    rows |= {
        "kind": np.full(len(frame), _MISS, np.int8),
        "cause": np.full(len(frame), -1, np.int8),
    }
    rows["truth"][of_truth] = np.arange(len(of_truth))
    for kind, at, pairs in ((_MATCH, of_match, matches), (_SWITCH, of_switch, switches)):
        rows["kind"][at], rows["iou"][at] = kind, pairs.iou
        rows["truth"][at], rows["track"][at] = pairs.truth_row, pairs.track_row
    rows["previous"][of_switch] = tracks.first_rows[clear.switched_from[switched]]
    rows["kind"][of_false], rows["cause"][of_false] = _FALSE_POSITIVE, false.cause
    rows["track"][of_false] = false.track_row
    nearest = nearest_truth(evaluation.overlaps, false.track_row)
    rows["nearest"][of_false], rows["iou"][of_false] = nearest
    return rows


def _summary(role: str, individuals: Individuals) -> Columns:
    boxes = individuals.boxes
    return {
        **_ids(role, individuals, individuals.first_rows),
        "species": Labels(individuals.species, boxes.species_names),
        "first_frame": boxes.frame[individuals.first_rows],
        "last_frame": boxes.frame[individuals.last_rows],
        "frames": individuals.lengths,
    }


def _ids(role: str, individuals: Individuals, rows: Ints) -> Columns:
    """The id of each row, and its name too if the file's ids were not numbers."""
    boxes = individuals.boxes
    codes, names = np.full(len(rows), -1, np.int8), []
    if boxes.id_names:
        names = [boxes.id_name(id) for id in boxes.id[individuals.first_rows].tolist()]
        codes = _pick(individuals.owner, rows, -1)
    return {
        role: OptionalIds(_pick(boxes.id, rows, 0), rows >= 0),
        f"{role}_name": Labels(codes, names),
    }


def _corners(role: str, individuals: Individuals, rows: Ints) -> Columns:
    return {
        f"{role}_{corner}": _pick(column, rows, np.nan)
        for corner, column in zip(("x1", "y1", "x2", "y2"), individuals.boxes.xyxy.T, strict=True)
    }


def _pick(column: NDArray[Any], rows: Ints, absent: float) -> NDArray[Any]:
    """`column[rows]`, where row -1 gives `absent`."""
    return np.append(column, column.dtype.type(absent))[rows]
