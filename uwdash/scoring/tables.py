"""The tables of events, animals and tracks, in Arrow. Building them does not import pandas."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from uwdash.matching import Ints
from uwdash.scoring.causes import nearest_truth
from uwdash.scoring.evaluation import Evaluation
from uwdash.scoring.glossary import ANIMAL_OUTCOMES, CAUSES, COVERAGE, KINDS, TRACK_OUTCOMES
from uwdash.scoring.individuals import Individuals, Mask

_MATCH, _FALSE_POSITIVE, _MISS, _SWITCH = range(4)
_OPTIONAL_IDS = ("animal", "track", "previous_track", "nearest_animal", "counted_by")


def event_table(evaluation: Evaluation) -> pa.Table:
    """A switch has a row of its own, beside the row of the match that made it."""
    truth, tracks = evaluation.overlaps.truth, evaluation.overlaps.tracks
    rows = _event_rows(evaluation)
    truth_row, track_row, nearest_row = rows["truth"], rows["track"], rows["nearest"]
    has_truth, has_track = truth_row >= 0, track_row >= 0
    true_species = _pick(truth.boxes.species, np.where(has_truth, truth_row, nearest_row), -1)
    predicted = _pick(tracks.boxes.species, track_row, -1)
    names = truth.boxes.species_names
    return _table(
        {
            "frame": _numbers(rows["frame"]),
            "kind": _labels(rows["kind"], KINDS),
            **_ids("animal", truth, truth_row),
            **_ids("track", tracks, track_row),
            "species": _labels(np.where(has_truth, true_species, predicted), names),
            "predicted_species": _labels(predicted, names),
            "true_species": _labels(true_species, names),
            "cause": _labels(rows["cause"], CAUSES),
            "iou": _numbers(rows["iou"], has_track),
            "confidence": _numbers(_pick(tracks.boxes.confidence, track_row), has_track),
            **_corners("truth", truth, truth_row),
            **_corners("track", tracks, track_row),
            **_ids("previous_track", tracks, rows["previous"]),
            **_ids("nearest_animal", truth, nearest_row),
        }
    )


def animal_table(evaluation: Evaluation) -> pa.Table:
    truth, tracks = evaluation.overlaps.truth, evaluation.overlaps.tracks
    clear, counted_by = evaluation.clear, evaluation.outcomes.counted_by
    return _table(
        {
            **_summary("animal", truth),
            "matched": _numbers(clear.matched),
            "coverage": _numbers(clear.matched / truth.lengths),
            "status": _labels(clear.status, COVERAGE),
            "times_lost": _numbers(clear.times_lost),
            "switches": _numbers(clear.switches),
            "outcome": _labels(counted_by < 0, ANIMAL_OUTCOMES),
            **_ids("counted_by", tracks, _pick(tracks.first_rows, counted_by, -1)),
        }
    )


def track_table(evaluation: Evaluation) -> pa.Table:
    tracks, matches = evaluation.overlaps.tracks, evaluation.clear.matches
    matched = np.bincount(matches.link_track[matches.link], minlength=len(tracks))
    return _table(
        {
            **_summary("track", tracks),
            "matched": _numbers(matched),
            "outcome": _labels(evaluation.outcomes.of_track, TRACK_OUTCOMES),
        }
    )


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

    rows: dict[str, NDArray[Any]] = {"frame": frame[order], "iou": np.zeros(len(frame))}
    rows |= {name: np.full(len(frame), -1) for name in ("truth", "track", "previous", "nearest")}
    rows |= {
        "kind": np.full(len(frame), _MISS, np.int32),
        "cause": np.full(len(frame), -1, np.int32),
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


def _summary(role: str, individuals: Individuals) -> dict[str, pa.Array]:
    boxes = individuals.boxes
    return {
        **_ids(role, individuals, individuals.first_rows),
        "species": _labels(individuals.species, boxes.species_names),
        "first_frame": _numbers(boxes.frame[individuals.first_rows]),
        "last_frame": _numbers(boxes.frame[individuals.last_rows]),
        "frames": _numbers(individuals.lengths),
    }


def _ids(role: str, individuals: Individuals, rows: Ints) -> dict[str, pa.Array]:
    """The id of each row, and its name too if the file's ids were not numbers."""
    boxes = individuals.boxes
    codes, names = np.full(len(rows), -1, np.int32), []
    if boxes.id_names:
        names = [boxes.id_name(id) for id in boxes.id[individuals.first_rows].tolist()]
        codes = _pick(individuals.owner, rows, -1)
    return {role: _numbers(_pick(boxes.id, rows), rows >= 0), f"{role}_name": _labels(codes, names)}


def _corners(role: str, individuals: Individuals, rows: Ints) -> dict[str, pa.Array]:
    valid = rows >= 0
    return {
        f"{role}_{corner}": _numbers(_pick(column, rows), valid)
        for corner, column in zip(("x1", "y1", "x2", "y2"), individuals.boxes.xyxy.T, strict=True)
    }


def _pick(column: NDArray[Any], rows: Ints, absent: int = 0) -> NDArray[Any]:
    """`column[rows]`, where row -1 gives `absent`."""
    return np.append(column, column.dtype.type(absent))[rows]


def _numbers(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [bits, pa.py_buffer(values)])


def _labels(codes: NDArray[Any], names: Iterable[str]) -> pa.Array:
    """Code -1 is null."""
    texts = [name.encode() for name in names]
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    dictionary = pa.StringArray.from_buffers(
        len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(texts))
    )
    indexes = _numbers(codes.astype(np.int32, copy=False), codes >= 0)
    return pa.DictionaryArray.from_arrays(indexes, dictionary, safe=False)


def _table(columns: Mapping[str, pa.Array]) -> pa.Table:
    fields = [
        pa.field(name, array.type, nullable=array.type != pa.int64() or name in _OPTIONAL_IDS)
        for name, array in columns.items()
    ]
    return pa.Table.from_arrays(list(columns.values()), schema=pa.schema(fields))
