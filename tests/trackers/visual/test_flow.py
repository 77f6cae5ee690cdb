import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trackers.visual.scenes import texture
from uwdash.trackers.medianflow import MedianFlow
from uwdash.trackers.visual.flow import median_flow
from uwdash.video import read_frames


def assert_as_opencv(before, after, rects):
    for rect, ours in zip(rects, median_flow(before, after, rects), strict=True):
        tracker = MedianFlow.create()
        tracker.init(before, rect)
        found, theirs = tracker.update(after)
        assert ours == (pytest.approx(theirs, abs=1e-9) if found else None), rect


def random_rects(random, width, height, count):
    sides = random.uniform(1, (width, height), (count, 2)) * random.choice([0.2, 1], (count, 1))
    centres = random.uniform(0, (width, height), (count, 2))
    return [tuple(rect) for rect in np.hstack([centres - sides / 2, sides]).tolist()]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 999), st.integers(8, 200), st.integers(8, 200), st.floats(0, 1), st.booleans()
)
def test_each_box_moves_as_in_opencv(seed, width, height, blank, related):
    before = texture(seed, height, width)[..., 0].astype(np.uint8)
    before[: round(blank * height)] = 0
    warp = cv2.getRotationMatrix2D((9, 9), 1, 1.02)
    after = cv2.warpAffine(before, warp, (width, height)) if related else before[::-1].copy()
    assert_as_opencv(before, after, random_rects(np.random.default_rng(seed), width, height, 8))


@pytest.mark.parametrize("name", ["rov-shrimp", "counter-salmon"])
def test_real_footage_moves_as_in_opencv(public_data, name):
    frames = read_frames(public_data / "clips" / f"{name}.mp4", [110, 111])
    before, after = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for _, image in frames)
    assert_as_opencv(before, after, random_rects(np.random.default_rng(0), 640, 360, 100))
