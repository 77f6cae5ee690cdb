"""From a file's rows to the box table: the checks that all formats share."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uwdash import limits
from uwdash.boxes import NO_ID, Boxes
from uwdash.errors import InputError
from uwdash.formats.core.format import Request, Role, renumbering
from uwdash.formats.core.moves import shifted_ranges
from uwdash.formats.core.rows import Rows, whole_ids
from uwdash.species import UNLABELLED

_FARTHEST_PIXEL = 1e9
_LEAST_SCORE = 1e-6
"""Above 0, which would flag a box as ignored."""


def checked_boxes(source: str, rows: Rows, request: Request) -> Boxes:
    """The rows as boxes. What was changed or left out is counted in `rows`."""
    first_frame = rows.first_frame if request.first_frame is None else request.first_frame
    _check_no_total(rows)
    frame = _frames(rows, first_frame)
    flat = _check_corners(rows)
    confidence = _confidences(rows, request.role)
    ids, id_names = _ids(rows, frame, confidence, request.role)
    codes, names = rows.species or (0, ())
    annotated = rows.stated.frames and shifted_ranges(rows.stated.frames, 1 - first_frame)
    if annotated and annotated.last > limits.LAST_FRAME:
        raise InputError(f"{source} states more than {limits.LAST_FRAME:,} frames, the limit.")
    boxes = Boxes.of(
        frame,
        rows.xyxy,
        ids,
        confidence,
        codes,
        [_tidy_name(name) for name in names] or [UNLABELLED],
        id_names=id_names,
        stated=replace(rows.stated, frames=annotated or None),
    ).renamed()
    _check_crowding(source, boxes)
    if flat and request.role == "detections":
        rows.ignored["with no width or height"] += flat
        return boxes[(boxes.xyxy[:, 2:] - boxes.xyxy[:, :2]).min(axis=1) > 0]
    if flat:
        rows.notes.append(f"Boxes with no width or height, which can match nothing: {flat:,}.")
    return boxes


def _tidy_name(name: str) -> str:
    """One spelling for an accent, and plain single spaces between words."""
    return re.sub(r"[\s\0-\x1f\ud800-\udfff]+", " ", unicodedata.normalize("NFC", name))


def _check_no_total(rows: Rows) -> None:
    """Ids may be names, so a spreadsheet's row of sums would pass for one more animal."""
    codes, ids = rows.id or (np.empty(0, int), [])
    if len(codes) and ids[codes[-1]].strip(" :").lower() in ("total", "totals", "sum"):
        raise InputError(f"{rows.place(len(codes) - 1)}: this row of totals is no box. Remove it.")


def _frames(rows: Rows, first_frame: int) -> NDArray[np.int64]:
    given = rows.frame
    rows.refuse(np.isnan(given), lambda _: "the frame number is missing.")
    rows.refuse(
        given != np.floor(given), lambda row: f"frame {given[row]:g} is not a whole number."
    )
    rows.refuse(
        given < first_frame,
        lambda row: (
            f"frame {given[row]:.0f}, but frames count from {first_frame} here."
            + f" If this file counts from 0, {renumbering(0)}" * bool(given[row] == 0)
        ),
    )
    rows.refuse(
        given - first_frame >= limits.LAST_FRAME,
        lambda row: f"frame {given[row]:.12g} is past frame {limits.LAST_FRAME:,}, the limit.",
    )
    return (given + (1 - first_frame)).astype(np.int64)


def _check_corners(rows: Rows) -> int:
    """Refuse what is no box, and count the boxes that have no area."""
    xyxy = rows.xyxy
    if len(xyxy) and not -_FARTHEST_PIXEL < xyxy.min() <= xyxy.max() < _FARTHEST_PIXEL:
        rows.refuse(
            ~(np.abs(xyxy).max(axis=1) < _FARTHEST_PIXEL),
            lambda row: (
                "a coordinate of the box is missing or not a number."
                if np.isnan(xyxy[row]).any()
                else "a coordinate of the box is infinite or far outside any image."
            ),
        )
    width, height = xyxy[:, 2] - xyxy[:, 0], xyxy[:, 3] - xyxy[:, 1]
    side = np.minimum(width, height)
    rows.refuse(
        side < 0, lambda row: f"the box has a negative size, {width[row]:g} by {height[row]:g}."
    )
    return int(np.count_nonzero(side == 0))


def _confidences(rows: Rows, role: Role | None) -> NDArray[np.float64]:
    """Scores from 0 to 1 in the file's own order. A box with no score is certain."""
    if rows.confidence is None or not len(rows.frame):
        return np.ones(len(rows.frame))
    given = rows.confidence
    rows.refuse(np.isinf(given), lambda _: "the confidence is infinite.")
    unscored = np.isnan(given) | (given == -1)
    if role in ("tracks", "detections") and not given.any():
        rows.notes.append("Every confidence is 0, so the boxes count as having no score.")
        return np.ones(len(given))
    scores = given[~unscored] if unscored.any() else given
    if 0 < len(scores) < len(given):
        rows.converted["from no confidence to 1"] += len(given) - len(scores)
    if len(scores) and not 0 <= scores.min() <= scores.max() <= 1:
        given = _squeezed(rows, given, scores, role)
    if role == "truth" and (flagged := np.count_nonzero(given == 0)):
        rows.notes.append(f"Boxes flagged as ignored, which are not scored: {flagged:,}.")
    return np.where(unscored, 1.0, given)


def _squeezed(
    rows: Rows, given: NDArray[np.float64], scores: NDArray[np.float64], role: Role | None
) -> NDArray[np.float64]:
    low, high = scores.min(), scores.max()
    odd = np.count_nonzero((scores < 0) | (scores > 1))
    # A few odd scores must not change the meaning of all the others.
    are_few = odd <= len(scores) * (0.1 if low < 0 else 0.5)
    if role == "truth" or are_few or (low >= 0 and high < 1.001):
        rows.notes.append(f"Confidences outside 0 to 1, moved to the nearer end: {odd:,}.")
        return np.where(given < 0, _LEAST_SCORE, np.minimum(given, 1))
    if low >= 0 and 10 < high <= 100 and np.median(scores[scores > 0]) > 1:
        rows.notes.append("The confidences are percentages, and were divided by 100.")
        return given / 100
    rows.notes.append(
        f"The confidences run from {low:g} to {high:g}. The logistic function brought them "
        "between 0 and 1, in the same order."
    )
    squeezed = 1 / (1 + np.exp(-np.clip(given, -50, 50)))
    return squeezed if role == "detections" else np.where(given == 0, 0, squeezed)


def _ids(
    rows: Rows, frame: NDArray[np.int64], confidence: NDArray[np.float64], role: Role | None
) -> tuple[NDArray[np.int64], dict[int, str]]:
    nameless = np.full(len(frame), NO_ID)
    if role == "detections" or not len(frame):
        return nameless, {}
    codes, texts = rows.id or (np.zeros(len(frame), np.int32), [""])
    numbers, names = whole_ids(texts)
    ids = numbers[codes]
    if role:
        _require_ids(rows, ids, confidence, role)
    repeats = _repeats(frame, np.unique(numbers, return_inverse=True)[1][codes], ids != NO_ID)
    if len(repeats) and role is None and len(texts) == 1 and (confidence != 1).any():
        return nameless, {}  # Scored boxes that all carry one id are a detector's.
    if len(repeats):
        row = int(repeats.min())
        first = int(((frame == frame[row]) & (ids == ids[row])).argmax())
        raise InputError(
            f"{rows.place(row)}: id {texts[codes[row]].strip()} appears twice in frame "
            f"{rows.frame[row]:.0f} (first at {rows.place(first).rsplit(', ', 1)[-1]}). "
            "An animal can have only one box in a frame."
        )
    return ids, names


def _require_ids(
    rows: Rows, ids: NDArray[np.int64], confidence: NDArray[np.float64], role: Role
) -> None:
    """Regions that are flagged as ignored are no animals, so they get ids of their own here."""
    missing = ids == NO_ID
    regions = missing & (confidence == 0) & (role == "truth")
    advice = "Can the file be detections?" if missing.all() else "Give it one, or remove it."
    rows.refuse(
        missing & ~regions,
        lambda _: (
            f"the box has no id, but {role} must say which animal each box belongs to. {advice}"
        ),
    )
    count = np.count_nonzero(regions)
    if count:
        ids[regions] = np.setdiff1d(np.arange(1, len(ids) + 1), ids)[:count]


def _repeats(
    frame: NDArray[np.int64], rank: NDArray[np.int64], named: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """The rows whose frame and id an earlier row has too."""
    keys = (frame << 32 | rank)[named]
    order = np.argsort(keys, kind="stable")
    return np.flatnonzero(named)[order[1:][np.diff(keys[order]) == 0]]


def _check_crowding(source: str, boxes: Boxes) -> None:
    most = limits.BOXES_IN_FRAME
    crowded = boxes.frame[most:][boxes.frame[most:] == boxes.frame[:-most]]
    if len(crowded):
        raise InputError(f"{source}: frame {crowded[0]} has more than {most:,} boxes, the limit.")
