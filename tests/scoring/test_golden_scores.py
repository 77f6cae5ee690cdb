"""Cached scores are keyed by version, so no output may change while the version stays."""

import json
from dataclasses import replace

import numpy as np

from tests.scoring.scenes import random_scene
from uwdash.hashing import hash_of
from uwdash.scoring import SCORING_VERSION, score

GOLDEN = (1, "516918acde83ba4f94e3")
SETTINGS = (
    {},
    {"iou": 0.3, "protocol": "motmetrics"},
    {"match_species": True, "frames": "2-20"},
    {"taxa": ("species 0", "species 1")},
)


def stored_output(seed, settings):
    truth, tracks = random_scene(seed, species=3)
    truth = replace(truth, confidence=(np.arange(len(truth)) % 17 > 0).astype(float))
    result = score(truth, tracks, **settings)
    tables = [table.to_pydict() for table in (result.event_columns, result.animal_columns)]
    text = json.dumps([result.metrics, result.totals, result.blocks, tables])
    # The last bits of a sum differ between machines.
    return json.loads(text, parse_float=lambda number: round(float(number) + 3.719e-7, 5))


def test_the_scorers_output_changes_only_with_its_version():
    outputs = [stored_output(seed, settings) for seed in range(6) for settings in SETTINGS]
    found = SCORING_VERSION, hash_of(outputs)
    assert found == GOLDEN, f"If the output changed, raise SCORING_VERSION. Now: {found}"
