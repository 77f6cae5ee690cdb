"""A tracker's output may change only with its version, or cached runs would outlive the change.

After raising a version, record the new output: python -m tests.trackers.visual.test_golden
"""

import json
import platform
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from tests.trackers.visual.scenes import TRACKERS, two_squares
from uwdash.trackers.core.registry import get_tracker

GOLDEN = Path(__file__).with_name("golden.json")
PIXELS = 0.05
"""Processors round differently, by far less than this on so clear a scene."""


def outputs(scene):
    truth = scene.truth
    seen = truth[(truth.id == 1) | (truth.frame == 1)]
    seen = replace(seen, xyxy=seen.xyxy + np.array([-2.25, 1.5, 3, 0.75]))
    outcomes = scene.outcomes([scene.config(name, 5, 0.75) for name in TRACKERS], seen)
    return {
        name: np.column_stack([o.tracks.frame, o.tracks.id, o.tracks.xyxy]).round(2).tolist()
        for name, o in zip(TRACKERS, outcomes, strict=True)
    }


@pytest.fixture(scope="module")
def current(squares):
    return outputs(squares)


@pytest.mark.parametrize("name", TRACKERS)
def test_output_changes_only_with_the_version(current, name):
    if name == "tld" and platform.libc_ver()[0] != "glibc":
        pytest.skip("Each C library has its own rand().")
    golden = json.loads(GOLDEN.read_text())[name]
    assert get_tracker(name).version == golden["version"], "Record the new version's output."
    np.testing.assert_allclose(
        current[name], golden["rows"], rtol=0, atol=PIXELS, err_msg="Raise the version."
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        found = outputs(two_squares(Path(folder)))
    lines = [
        f'"{name}": ' + json.dumps({"version": get_tracker(name).version, "rows": rows})
        for name, rows in found.items()
    ]
    GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")
