"""A simulated detector. Its errors last for runs of frames, as those of real detectors do."""

import numpy as np

from uwdash.boxes import Boxes
from uwdash.demo.cast import (
    HEIGHT,
    WIDTH,
    Cast,
    Floats,
    Random,
    area,
    clipped,
    corners,
    spans,
    wander,
)

CONFIDENCE_FLOOR = 0.05


def simulate_detections(cast: Cast, random: Random, planted: int | None) -> Boxes:
    """Detections at the layout's size. The `planted` species also gets most of the decoys."""
    animals = _animals(cast, random)
    animals = animals[animals.confidence > 0]
    if not len(animals):
        return animals
    found = Boxes.concat(
        [
            animals,
            _duplicates(animals, random),
            _decoys(cast, animals, random, planted),
            _specks(cast, animals, random),
        ]
    )
    sides = found.xyxy[:, 2:] - found.xyxy[:, :2]
    return found[(found.confidence >= CONFIDENCE_FLOOR) & (sides >= 4).all(axis=1)]


def _animals(cast: Cast, random: Random) -> Boxes:
    count, boxes = len(cast.frame), clipped(cast.xyxy)
    evidence = (
        2.7
        + random.normal(0, 0.45, len(cast.kinds))[cast.actor]
        + 0.65 * wander(random, count, 9)
        + random.normal(0, 0.3, count)
        - 3.4 * (1 - cast.uncovered)
        - 3.0 * (1 - cast.clarity)
        - 2.6 * (1 - cast.in_image)
        - 1.5 * np.maximum(1 - np.sqrt(area(boxes)) / 45, 0)
    )
    confidence = _sigmoid(evidence)
    blinks = wander(random, count, 6) < -1.0 - 0.9 * confidence
    found = cast.is_animal & ~blinks & (cast.uncovered > 0.2) & (cast.in_image > 0.25)

    look_alike = np.array([cast.species.index(cast.look_alike[name]) for name in cast.species])
    species = np.minimum(cast.kind, len(cast.species) - 1)
    confused = wander(random, count, 8) > 1.1 + 0.8 * confidence
    species = np.where(confused, look_alike[species], species)
    boxes = _misplaced(boxes, 0.024 + 0.055 * (1 - confidence), random)
    return Boxes.of(cast.frame, boxes, cast.actor, confidence * found, species, cast.species)


def _duplicates(animals: Boxes, random: Random) -> Boxes:
    """A second, looser box on the same animal, which suppression let through."""
    by_animal = np.argsort(animals.id, kind="stable")
    rows = by_animal[wander(random, len(animals), 4) > 2.0]
    return Boxes.of(
        animals.frame[rows],
        _misplaced(animals.xyxy[rows], np.full(len(rows), 0.13), random),
        confidence=animals.confidence[rows] * random.uniform(0.25, 0.75, len(rows)),
        species=animals.species[rows],
        species_names=animals.species_names,
    )


def _decoys(cast: Cast, animals: Boxes, random: Random, planted: int | None) -> Boxes:
    """Debris that looks alive for a moment. It takes names as often as the animals do."""
    rows = np.flatnonzero(~cast.is_animal & (cast.in_image > 0.5))
    interest = wander(random, len(rows), 5)
    evidence = np.where(interest > 1.1, 1.1 * interest - 1.8, -np.inf)
    burst = np.cumsum(interest <= 1.1)
    species = random.choice(animals.species, len(rows) + 1)[burst]
    if planted is not None:
        fooled = (cast.kind[rows] == len(cast.species)) & (wander(random, len(rows), 16) > -0.15)
        evidence[fooled] = (2.2 * cast.clarity[rows] - 0.9 + 0.6 * interest)[fooled]
        species[fooled] = planted
    boxes = _misplaced(clipped(cast.xyxy[rows]), np.full(len(rows), 0.05), random)
    return Boxes.of(cast.frame[rows], boxes, -1, _sigmoid(evidence), species, cast.species)


def _specks(cast: Cast, animals: Boxes, random: Random) -> Boxes:
    """Marine snow and bubbles: small, doubtful and gone in a few frames."""
    count = len(animals) // 45
    speck, frame = spans(
        random.integers(1, cast.frame_count + 1, count), random.geometric(0.5, count)
    )
    speck, frame = speck[frame <= cast.frame_count], frame[frame <= cast.frame_count]
    x, y, width, height = random.uniform(0, 1, (4, count))[:, speck]
    boxes = corners(x * WIDTH, y * HEIGHT, 12 + 22 * width, 12 + 18 * height)
    return Boxes.of(
        frame,
        _misplaced(boxes, np.full(len(frame), 0.12), random),
        confidence=_sigmoid(random.normal(-1.4, 0.7, len(frame))),
        species=random.choice(animals.species, count)[speck],
        species_names=cast.species,
    )


def _misplaced(xyxy: Floats, error: Floats, random: Random) -> Floats:
    """Each edge strays slowly and also jitters, by `error` times the box's side."""
    count = len(xyxy)
    stray = 0.9 * wander(random, 4 * count, 7) + 0.45 * random.standard_normal(4 * count)
    sides = np.tile(xyxy[:, 2:] - xyxy[:, :2], 2)
    return clipped(xyxy + stray.reshape(4, count).T * sides * error[:, None])


def _sigmoid(evidence: Floats) -> Floats:
    return 1 / (1 + np.exp(-evidence))
