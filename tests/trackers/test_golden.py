"""Cached runs are keyed by version, so no output may change while its version stays."""

import hashlib
from importlib.metadata import version

import numpy as np
import pytest

import uwdash
from tests.trackers.scenes import COMPILED, run, school
from uwdash.trackers import ultralytics
from uwdash.trackers.core import postprocess
from uwdash.trackers.core.registry import get_tracker
from uwdash.trackers.core.tracker import PostProcessing

GOLDEN = {
    "bytetrack": (1, "e75148991019"),
    "deepsort": (1, "a618b503b944"),
    "finish": (1, "c492cfe93442"),
    "ocsort": (1, "72b63bc75edf"),
    "sort": (1, "3805d335ac64"),
    "strongsort": (1, "6cb6dbd8b27d"),
    "ultralytics-botsort": (1, "883bb0bfa27b"),
    "ultralytics-bytetrack": (1, "883bb0bfa27b"),
    "ultralytics-deepocsort": (1, "4f2ec93889fb"),
    "ultralytics-fasttrack": (1, "e7a2c5948275"),
    "ultralytics-ocsort": (1, "8c72bc43fa74"),
    "ultralytics-tracker": (1, "92ad2fb56298"),
    "ultralytics-tracktrack": (1, "3dad21ff1cad"),
}
ULTRALYTICS_RELEASE = "8.4.277"


def check(name, stated_version, *outputs, per_pixel=8):
    digest = hashlib.sha256()
    for tracks in outputs:
        # The odd offset keeps round values, which the last bit could tip, off the boundary.
        values = np.floor(
            np.column_stack([tracks.xyxy * per_pixel, tracks.confidence * 8]) + 0.3719
        )
        digest.update(np.column_stack([tracks.frame, tracks.id, values]).astype("<i8").tobytes())
    found = stated_version, digest.hexdigest()[:12]
    assert found == GOLDEN.get(name), f"If the output changed, raise the version. {name}: {found}"


@pytest.mark.parametrize("name", COMPILED)
def test_compiled_trackers(name):
    drift = np.tile([[1, 1 / 512, 0.25], [-1 / 512, 1, -0.5]], (150, 1, 1))
    every_frame = run(name, school(1), warps=drift if name == "strongsort" else None)
    check(name, get_tracker(name).version, every_frame, run(name, school(2), stride=3))


def test_post_processing():
    options = PostProcessing(fill_gaps=8, smooth=True, link_gap=20, min_length=10)
    scene = school(3)
    scene.id[:] += 100 * (scene.frame // 40)  # break each animal's track into pieces
    _, one_a_frame = np.unique(scene.frame * 1000 + scene.id, return_index=True)
    check("finish", postprocess.VERSION, postprocess.finish(scene[np.sort(one_a_frame)], options))


@pytest.mark.parametrize("tracker", ultralytics.TRACKERS, ids=lambda tracker: tracker.name)
def test_the_ultralytics_adapter(tracker):
    if version("ultralytics") != ULTRALYTICS_RELEASE:
        pytest.skip("Another release may differ, and its number is in the hash.")
    tracks = uwdash.track(school(1, frames=40), tracker.name)
    check(tracker.name, tracker.version, tracks, per_pixel=0.05)  # their boxes are float32
