"""A visual tracker as one would write it first: OpenCV's reader, a resize, whole-frame trackers.

It keeps uwdash's rules for seeding and ending tracks, and takes none of its short cuts.
"""

import ctypes
import math
import sys
from dataclasses import dataclass
from typing import Any

import cv2

from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import tracker_input
from uwdash.trackers.core.postprocess import finish
from uwdash.trackers.visual.definition import Following
from uwdash.trackers.visual.follower import Rect
from uwdash.trackers.visual.loop import jump, pair_by_overlap
from uwdash.trackers.visual.trail import Box, carried, is_in_view, safe_rect
from uwdash.video.pixels import scaled_size


@dataclass
class Animal:
    id: int
    tracker: Any
    seed: Box
    first_rect: Rect | None
    box: Box
    confidence: float
    species: int
    missed: int = 0


def plain_loop(footage: Footage, config: TrackConfig, detections: Boxes) -> Boxes:
    following, rules = config.definition.run, config.parameters
    assert footage.size and isinstance(following, Following)
    given = tracker_input(detections, footage, config)
    size = scaled_size(footage.size, config.scale)
    zoom = (size[0] / footage.size[0], size[1] / footage.size[1])

    def follow(animal: Animal, image: Any) -> bool:
        if animal.first_rect is None:
            return False
        found, rect = animal.tracker.update(image)
        if not found or not is_in_view(rect, size):
            return False
        before, animal.box = animal.box, carried(animal.seed, animal.first_rect, rect, zoom)
        animal.confidence = math.nan
        return jump(before, animal.box) <= rules["max_jump"]

    def seed(id: int, image: Any, box: Box, confidence: float, species: int) -> Animal:
        tracker = following.follower.create()
        if rect := safe_rect(following.follower, box, zoom, size):
            if config.tracker == "tld" and sys.platform != "win32":
                ctypes.CDLL(None).srand(1)
            tracker.init(image, rect)
        return Animal(id, tracker, box, rect, box, confidence, species)

    capture = cv2.VideoCapture(str(footage.video))
    animals: list[Animal] = []
    rows, started = [], 0
    for frame in range(1, given.last_frame + 1):
        image = capture.read()[1]
        if size != footage.size:
            image = cv2.resize(image, size)
        animals = [animal for animal in animals if follow(animal, image)]
        if (frame - 1) % config.stride == 0:
            seen = given.detections.between(frame, frame)
            boxes = [tuple(box) for box in seen.xyxy.tolist()]
            owners = pair_by_overlap([a.box for a in animals], boxes, rules["min_overlap"])
            for animal in animals:
                animal.missed += 1
            for n, found in enumerate(zip(boxes, seen.confidence, seen.species, strict=True)):
                if n in owners:
                    animals[owners[n]] = seed(animals[owners[n]].id, image, *found)
                else:
                    started += 1
                    animals.append(seed(started, image, *found))
            if rules["max_missed"] is not None:
                animals = [animal for animal in animals if animal.missed <= rules["max_missed"]]
        rows += [(frame, a.box, a.id, a.confidence, a.species) for a in animals]
    capture.release()
    columns = list(zip(*rows, strict=True)) or [()] * 5
    frames, corners, ids, confidences, species = columns
    tracks = Boxes.of(frames, corners, ids, confidences, species, detections.species_names)
    return finish(tracks, config.typed_parameters)
