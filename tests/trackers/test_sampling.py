from dataclasses import replace

import pytest

import uwdash
from uwdash.boxes import Stated
from uwdash.demo import make_scene
from uwdash.frames import FrameRanges


def sampled(scene, frames):
    stated = Stated(FrameRanges.of(frames), fps=5)
    return replace(scene.detections[stated.frames.contains(scene.detections.frame)], stated=stated)


@pytest.fixture(scope="module")
def scene():
    return make_scene("benthic-transect", seed=3, frames=1200)


@pytest.mark.parametrize(("asked", "used"), [(1, 3), (3, 3), (4, 6)])
def test_frames_that_the_detector_skipped_are_not_empty(scene, asked, used):
    tracks = uwdash.track(sampled(scene, range(1, 1201, 3)), "ocsort", stride=asked)
    expected = uwdash.track(scene.detections, "ocsort", stride=used)
    assert len(tracks) and tracks.xyxy.tolist() == expected.xyxy.tolist()


def test_a_rate_that_does_not_divide_the_videos_loses_little(scene):
    def hota(detections):
        return uwdash.score(scene.truth, uwdash.track(detections, "bytetrack")).metrics["hota"]

    drifting = sampled(scene, [1 + round(n * 2.99) for n in range(400)])
    assert hota(drifting) == pytest.approx(hota(sampled(scene, range(1, 1201, 3))), abs=0.08)
