"""Species that a detector names and the truth does not, with the names that they may stand for."""

from difflib import SequenceMatcher

import numpy as np

from uwdash.alignment.overlap import nearest
from uwdash.boxes import Boxes
from uwdash.species import UNLABELLED, species_key

_SAME_ANIMAL_IOU = 0.5
_LEAST_SHARE = 0.1
_LEAST_LIKENESS = 0.75
_SUGGESTIONS = 3


def unmatched_species(detections: Boxes, truth: Boxes) -> dict[str, list[str]]:
    """Each such name and its likely matches, best first, by the animals under it and spelling."""
    detections, truth = detections.renamed(), truth.renamed()
    true_names = {code: truth.species_names[code] for code in np.unique(truth.species).tolist()}
    true_names = {code: name for code, name in true_names.items() if name != UNLABELLED}
    known = {UNLABELLED, *map(species_key, true_names.values())}
    found = {}
    for code in np.unique(detections.species).tolist():
        name = detections.species_names[code]
        if species_key(name) not in known:
            shares = _shares_of_animals(detections[detections.species == code], truth)
            scores = {
                true: shares[true_code] + _likeness(name, true)
                for true_code, true in true_names.items()
            }
            likely = [true for true, score in scores.items() if score >= _LEAST_SHARE]
            found[name] = sorted(likely, key=lambda true: -scores[true])[:_SUGGESTIONS]
    return found


def _shares_of_animals(detections: Boxes, truth: Boxes) -> list[float]:
    overlaps, rows = nearest(detections.frame, detections.xyxy, truth)
    under = truth.species[rows[overlaps >= _SAME_ANIMAL_IOU]]
    return (np.bincount(under, minlength=len(truth.species_names)) / max(len(under), 1)).tolist()


def _likeness(name: str, other: str) -> float:
    """From 0 to 1 for a near spelling, a shared genus, or `P. vitrea` for `Peniagone vitrea`."""
    name, other = species_key(name), species_key(other)
    words, other_words = name.replace(".", " ").split(), other.replace(".", " ").split()
    ratio = SequenceMatcher(None, name, other).ratio()
    shared = {word for word in words if len(word) > 3} & {*other_words}
    return ratio if ratio >= _LEAST_LIKENESS or shared else 0
