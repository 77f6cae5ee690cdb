"""Textured squares that glide over a textured floor, saved without loss."""

from dataclasses import dataclass

import cv2
import numpy as np

from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.visual.sweep import sweep
from uwdash.video import probe

TRACKERS = ("medianflow", "kcf", "tld", "mosse", "csrt")
SIDE = 44


@dataclass
class Scene:
    footage: Footage
    truth: Boxes

    def config(self, tracker="medianflow", stride=5, scale=1.0, span=None, **parameters):
        return TrackConfig(
            tracker=tracker, stride=stride, scale=scale, span=span, parameters=parameters
        ).resolved(self.footage)

    def outcomes(self, configs, detections=None, cores=2):
        detections = self.truth if detections is None else detections
        found = sweep(self.footage, [(config, detections) for config in configs], cores=cores)
        return sorted(found, key=lambda outcome: outcome.index)


def texture(seed, height, width):
    coarse = np.random.RandomState(seed).randint(0, 256, (height // 4 + 1, width // 4 + 1, 3))
    fine = cv2.resize(
        coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_LINEAR_EXACT
    )
    return fine.astype(int)


def write_scene(folder, paths, frames=12, size=(240, 160)):
    """Each path is a square's left, top and its steps across and down."""
    margin, rows = 200, []
    floor = np.pad(40 + texture(0, size[1], size[0]) // 6, ((margin,) * 2, (margin,) * 2, (0, 0)))
    for frame in range(frames):
        image = floor.copy()
        for id, (left, top, across, down) in enumerate(paths, 1):
            x, y = left + across * frame, top + down * frame
            image[y + margin :, x + margin :][:SIDE, :SIDE] = texture(id, SIDE, SIDE)
            rows.append((frame + 1, (x, y, x + SIDE, y + SIDE), id))
        image = image[margin:-margin, margin:-margin].astype(np.uint8)
        cv2.imwrite(str(folder / f"{frame + 1}.bmp"), image)
    return Scene(probe(folder), Boxes.of(*zip(*rows, strict=True)))


def two_squares(folder):
    return write_scene(folder, [(20, 20, 2, 1), (170, 100, -2, 0)])


def same(a, b):
    columns = ("frame", "id", "xyxy", "confidence", "species")
    return all(np.array_equal(getattr(a, name), getattr(b, name)) for name in columns)
