"""Metrics from sums. Several videos pool their sums, as in TrackEval; scores are never averaged."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.scoring.glossary import CAUSES, COVERAGE, TRACK_OUTCOMES
from uwdash.species import species_key

Totals = dict[str, Any]
Metrics = dict[str, Any]

HOTA_THRESHOLDS = np.arange(0.05, 0.99, 0.05)
HOTA_SUMS = ("hota_tp", "hota_assa", "hota_assre", "hota_asspr", "hota_iou")
"""At each threshold: the number of matches, and what their scores add up to."""

_SHOWN = (
    *("tp", "fp", "fn", "idsw", "frag", *COVERAGE.values()),
    *("truth_boxes", "track_boxes", "animals", "tracks"),
    *CAUSES.values(),
    *(*TRACK_OUTCOMES.values(), "count_missed"),
)


def pool(totals: Iterable[Mapping[str, Any]], *, species: bool = True) -> Metrics:
    """The metrics of several videos together. `species=False` leaves those out, and is quicker."""
    totals = list(totals)
    sums = _added(totals, ("frames", "iou_sum", "idtp", *_SHOWN))
    metrics = _overall(sums) | {name: sums[name] for name in ("frames", *_SHOWN)}
    metrics |= _count_scores(sums)
    if species:
        metrics["species"] = {name: _species(parts) for name, parts in _by_name(totals).items()}
    return metrics


def mota(tp: Any, idsw: Any, truth_boxes: Any, track_boxes: Any) -> Any:
    return (2 * tp - track_boxes - idsw) / truth_boxes


def idf1(idtp: Any, truth_boxes: Any, track_boxes: Any) -> Any:
    return 2 * idtp / (truth_boxes + track_boxes)


def hota(tp: NDArray[np.float64], association: NDArray[np.float64], boxes: Any) -> Any:
    """The root of DetA times AssA, averaged over the last axis, which is the thresholds."""
    return np.sqrt(association / (boxes - tp)).sum(-1) / len(HOTA_THRESHOLDS)


def _added(totals: Sequence[Mapping[str, Any]], names: Sequence[str]) -> Totals:
    rows = [[part[name] for name in names] for part in totals] or [[0] * len(names)]
    sums: Totals = dict(zip(names, map(sum, zip(*rows, strict=True)), strict=True))
    curves = np.array([[part[name] for name in HOTA_SUMS] for part in totals], np.float64)
    sums["hota"] = curves.reshape(-1, len(HOTA_SUMS), len(HOTA_THRESHOLDS)).sum(0)
    return sums


def _by_name(totals: Sequence[Mapping[str, Any]]) -> dict[str, list[Totals]]:
    """Each species' sums from every video, under a spelling that some truth uses."""
    groups: dict[str, list[tuple[str, Totals]]] = {}
    for video in totals:
        for name, sums in video["species"].items():
            groups.setdefault(species_key(name), []).append((name, sums))
    return {
        max(group, key=lambda entry: entry[1]["animals"] > 0)[0]: [sums for _, sums in group]
        for _, group in sorted(groups.items())
    }


def _overall(sums: Totals) -> Metrics:
    truth, tracks, tp, idtp = sums["truth_boxes"], sums["track_boxes"], sums["tp"], sums["idtp"]
    matches = sums["hota"][0]
    # TrackEval takes LocA as 1 at a threshold that no match reaches.
    means = sums["hota"][1:] / np.maximum(matches, 1)
    means[3, matches == 0] = 1
    assa, assre, asspr, loca = (means.sum(1) / len(matches)).tolist() if matches[0] else [None] * 4
    mean_matches = float(matches.sum()) / len(matches)
    return _scores(sums, tp, sums["idsw"]) | {
        "motp": _ratio(sums["iou_sum"], tp),
        "idp": _ratio(idtp, tracks),
        "idr": _ratio(idtp, truth),
        "deta": float((matches / (truth + tracks - matches)).mean()) if truth else None,
        "assa": assa,
        "loca": loca,
        "detre": _ratio(mean_matches, truth),
        "detpr": _ratio(mean_matches, tracks),
        "assre": assre,
        "asspr": asspr,
        "precision": _ratio(tp, tracks),
        "recall": _ratio(tp, truth),
        "errors_per_frame": _ratio(sums["fp"] + sums["fn"] + sums["idsw"], sums["frames"]),
    }


def _species(parts: Sequence[Totals]) -> Metrics:
    sums = _added(parts, ("idtp", "named", "named_tp", "named_idsw", *_SHOWN))
    return (
        _scores(sums, sums["named_tp"], sums["named_idsw"])
        | {name: sums[name] for name in _SHOWN}
        | {"found": sums["tp"], "named": sums["named"]}
        | _count_scores(sums)
    )


def _scores(sums: Totals, tp: int, idsw: int) -> Metrics:
    truth, tracks = sums["truth_boxes"], sums["track_boxes"]
    if not truth:
        return dict.fromkeys(("mota", "idf1", "hota"))
    return {
        "mota": mota(tp, idsw, truth, tracks),
        "idf1": idf1(sums["idtp"], truth, tracks),
        "hota": float(hota(sums["hota"][0], sums["hota"][1], truth + tracks)),
    }


def _count_scores(sums: Totals) -> Metrics:
    true, animals, tracks = sums["count_true"], sums["animals"], sums["tracks"]
    return {
        "count_error": sums["count_false"] + sums["count_repeat"] + sums["count_missed"],
        "count_precision": _ratio(true, tracks),
        "count_recall": _ratio(true, animals),
        "count_f1": 2 * true / (animals + tracks) if animals else None,
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
