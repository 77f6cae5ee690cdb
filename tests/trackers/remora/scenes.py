"""Scenes that each need one of remora's ideas, and a way to run it on them."""

from dataclasses import replace

import numpy as np

import uwdash
from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import track_footage

SIZE = (960, 540)


def remora(detections, frames=None, stride=1, **parameters):
    footage = Footage(frames or max(detections.last_frame, 1), SIZE)
    return on_footage(detections, footage, stride, **parameters)


def on_footage(detections, footage, stride=1, tracker="remora", **parameters):
    config = TrackConfig(tracker=tracker, stride=stride, parameters=parameters)
    return track_footage(detections, footage, config)


def count(tracks):
    return len(np.unique(tracks.id))


def metrics(truth, tracks):
    return uwdash.score(truth, tracks).headline


def jittered(truth, pixels=1.0, seed=0):
    noise = np.random.default_rng(seed).normal(0, pixels, truth.xyxy.shape)
    return replace(truth, xyxy=truth.xyxy + noise)


def sea_floor(speed, shake=0.0, frames=300):
    """The truth of a transect over thirty or so identical, sessile animals at a time."""
    random = np.random.default_rng(0)
    length = SIZE[1] + speed * frames
    places = random.uniform(0, 1, (int(length / 18), 2)) * (SIZE[0], length)
    jolts = np.zeros((frames, 2))
    for frame in range(1, frames):
        jolts[frame] = 0.8 * jolts[frame - 1] + random.normal(0, shake, 2)
    centres = places - (0, length - SIZE[1]) + np.cumsum(jolts + np.array([0, speed]), 0)[:, None]
    frame, animal = np.nonzero(((centres > 0) & (centres < SIZE)).all(axis=2))
    centre = centres[frame, animal]
    return Boxes.of(frame + 1, np.hstack([centre - 15, centre + 15]), animal, 0.9)
