"""The sums behind every metric. They add up over species and over videos."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.matching import Ints
from uwdash.scoring.evaluation import Evaluation
from uwdash.scoring.glossary import CAUSES, COVERAGE, TRACK_OUTCOMES
from uwdash.scoring.metrics import HOTA_SUMS, Totals

Sums = dict[str, NDArray[Any]]
"""Each sum, with one row a species."""


def overall_totals(evaluation: Evaluation, frames: int) -> Totals:
    columns = _found(evaluation) | _judged(evaluation)
    return {"frames": frames} | {name: sums.sum(0).tolist() for name, sums in columns.items()}


def species_totals(found: Evaluation, named: Evaluation) -> dict[str, Totals]:
    """Errors as the headline counts them, and scores that need the right name."""
    truth, tracks = found.overlaps.truth, found.overlaps.tracks
    matches = found.clear.matches
    true_species = truth.boxes.species[matches.truth_row]
    rightly_named = true_species[true_species == tracks.boxes.species[matches.track_row]]
    columns = _found(found) | _judged(named)
    columns["named"] = _by_species(found, rightly_named)
    columns["named_tp"] = _by_species(found, truth.species, named.clear.matched)
    columns["named_idsw"] = _by_species(found, truth.species, named.clear.switches)
    lists = {name: sums.tolist() for name, sums in columns.items()}
    return {
        truth.boxes.species_names[code]: {name: sums[code] for name, sums in lists.items()}
        for code in np.flatnonzero(columns["truth_boxes"] + columns["track_boxes"])
    }


def _found(evaluation: Evaluation) -> Sums:
    """What the CLEAR matching gives."""
    truth, tracks, clear = evaluation.overlaps.truth, evaluation.overlaps.tracks, evaluation.clear
    false = evaluation.false_positives
    false_species = tracks.boxes.species[false.track_row]
    columns = {
        "tp": _by_species(evaluation, truth.species, clear.matched),
        "fp": _by_species(evaluation, false_species),
        "fn": _by_species(evaluation, truth.species, truth.lengths - clear.matched),
        "idsw": _by_species(evaluation, truth.species, clear.switches),
        "frag": _by_species(evaluation, truth.species, clear.fragments),
        "truth_boxes": _by_species(evaluation, truth.species, truth.lengths),
        "track_boxes": _by_species(evaluation, tracks.species, tracks.lengths),
        "animals": _by_species(evaluation, truth.species),
        "tracks": _by_species(evaluation, tracks.species),
    }
    for status, name in enumerate(COVERAGE.values()):
        columns[name] = _by_species(evaluation, truth.species[clear.status == status])
    for cause, name in enumerate(CAUSES.values()):
        columns[name] = _by_species(evaluation, false_species[false.cause == cause])
    matched_species = truth.boxes.species[clear.matches.truth_row]
    iou_sum = np.bincount(matched_species, clear.matches.iou, len(columns["tp"]))
    return {**columns, "iou_sum": iou_sum}


def _judged(evaluation: Evaluation) -> Sums:
    """What the counts, the identity matching and the HOTA matching give."""
    truth, tracks = evaluation.overlaps.truth, evaluation.overlaps.tracks
    outcomes, hota = evaluation.outcomes, evaluation.hota
    columns = {
        name: _by_species(evaluation, tracks.species[outcomes.of_track == outcome])
        for outcome, name in enumerate(TRACK_OUTCOMES.values())
    }
    columns["count_missed"] = _by_species(evaluation, truth.species[outcomes.counted_by < 0])
    columns["idtp"] = _by_species(evaluation, truth.boxes.species[evaluation.identified])
    species = truth.species[hota.matches.link_animal][hota.matches.link]
    sums = hota.sums(species, len(truth.boxes.species_names))
    return columns | dict(zip(HOTA_SUMS, sums.swapaxes(0, 1), strict=True))


def _by_species(evaluation: Evaluation, species: NDArray[Any], counts: Ints | None = None) -> Ints:
    kinds = len(evaluation.overlaps.truth.boxes.species_names)
    return np.bincount(species, counts, kinds).astype(np.int64)
