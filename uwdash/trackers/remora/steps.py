"""Remora from start to end."""

import numpy as np

from uwdash.boxes import Boxes
from uwdash.matching import Floats
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.association import bridge, relink
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.fitting import fit_model
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.paths import tracks_of
from uwdash.trackers.remora.selection import animals_among, weights_of
from uwdash.trackers.remora.sightings import Sightings, sightings_of

ROUNDS = 2
PATIENCE = 8
"""Frames, or two steps if that is more, that a chain waits before it is left to the bridging."""
WK = 3.0
PC = 0.0


def run(given: TrackerInput, options: RemoraParameters) -> Boxes:
    seen = sightings_of(given)
    if seen is None:
        return given.detections[:0]
    weight = weights_of(seen, options.weak_score)
    chains = link(seen, weight, given.footage.fps, options)
    rows = chains.rows_of(animals_among(chains, weight, given, options))
    return tracks_of(chains, rows, given, options) if len(rows) else given.detections[:0]


def link(seen: Sightings, weight: Floats, fps: float, options: RemoraParameters) -> Chains:
    """Link with a broad guess, then fit the model to the result and link again."""
    patience = max(2, PATIENCE // seen.stride)
    longest = max(patience, round(options.bridge_seconds * fps / seen.stride))
    chains = Chains(seen, np.full(len(seen), -1))
    w = WK * weight
    if PC:
        w = w - PC * np.clip((seen.cover(seen.score) - 0.3) / 0.3, 0, 1)
    for round_ in range(1 + ROUNDS):
        model = fit_model(chains, w, longest, options)
        chains = relink(chains, model, patience, options.both_ways and round_ > 0)
    return bridge(chains, model) if options.bridge_seconds else chains
