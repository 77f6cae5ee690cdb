"""Remora on tiny, empty, odd and rescored input."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uwdash
from tests.trackers.remora.scenes import count, jittered, metrics, on_footage, remora
from tests.trackers.scenes import school, swimmer
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.footage import Footage
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import track_footage


def test_no_detections_give_no_tracks():
    assert not len(uwdash.track(Boxes.empty(), "remora"))
    assert not len(remora(swimmer([2, 3, 4], 100.0), stride=10))


@pytest.mark.parametrize("frames", [[1], [1, 2], range(40, 45), range(1, 31)])
@pytest.mark.parametrize("speed", [0, 6])
def test_one_short_clean_track_survives(frames, speed):
    seen = swimmer(frames, 300.0 + speed * np.array(frames))
    for tracks in (uwdash.track(seen, "remora"), remora(seen, frames=100)):
        assert tracks.id.tolist() == [1] * len(seen)
        np.testing.assert_allclose(tracks.xyxy, seen.xyxy, atol=3)


def test_one_box_is_a_blink_only_in_footage_that_is_known_to_go_on():
    assert len(uwdash.track(swimmer([50], 300.0), "remora")) == 1
    assert not len(remora(swimmer([50], 300.0), frames=100))


def test_every_animal_of_a_single_image_survives():
    assert count(remora(swimmer([1, 1, 1], [100.0, 300.0, 500.0]))) == 3


def snow(specks, seed=0):
    random = np.random.default_rng(seed)
    x, y, score = random.uniform((0, 0, 0.2), (940, 520, 0.6), (specks, 3)).T
    return swimmer(random.integers(1, 301, specks), x, y, -1, score, size=16.0)


@pytest.mark.parametrize("specks", [30, 300, 3000])
@pytest.mark.parametrize("stride", [1, 10])
def test_marine_snow_alone_gives_no_animal(specks, stride):
    assert not any(len(remora(snow(specks, seed), 300, stride)) for seed in range(5))


def test_a_fish_seen_for_thirty_frames_is_found_in_snow():
    frames = np.arange(100, 130)
    fish = swimmer(frames, 25.0 * (frames - 98), size=120.0)
    tracks = remora(Boxes.concat([snow(300), jittered(fish, 4)]), frames=300)
    assert tracks.frame.tolist() == frames.tolist()


def test_faint_weed_alone_gives_no_animal():
    assert not len(remora(jittered(swimmer(range(1, 129), 300.0, confidence=0.1, size=200.0), 8)))


@pytest.fixture(scope="module")
def scene():
    return make_scene("fish-pass", seed=21, frames=400)


def test_the_scale_of_the_scores_does_not_matter(scene):
    found = scene.detections
    usual, low = (
        on_footage(replace(found, confidence=share * found.confidence), scene.footage)
        for share in (1, 0.125)
    )
    np.testing.assert_array_equal(usual.xyxy, low.xyxy)


@pytest.mark.parametrize("score", [0.0, 1.0])
def test_scores_that_say_nothing(scene, score):
    found = scene.detections[scene.detections.confidence > 0.3]
    tracks = on_footage(replace(found, confidence=np.full(len(found), score)), scene.footage)
    assert metrics(scene.truth, tracks)["hota"] > 0.75


def test_detections_made_at_a_longer_stride_are_tracked_at_that_stride(scene):
    sparse = scene.detections[scene.detections.frame % 6 == 1]
    unsaid, said = (on_footage(sparse, scene.footage, stride) for stride in (1, 6))
    assert metrics(said, unsaid)["hota"] > 0.97


def test_a_span_is_not_overstepped(scene):
    config = TrackConfig(tracker="remora", stride=10, span=(95, 205))
    tracks = track_footage(scene.detections, scene.footage, config)
    assert tracks.frame[[0, -1]].tolist() == [101, 205]


def test_row_order_within_a_frame_does_not_matter():
    seen = school(4)
    flipped = Boxes.of(seen.frame[::-1], seen.xyxy[::-1], confidence=seen.confidence[::-1])
    np.testing.assert_allclose(remora(seen).xyxy, remora(flipped).xyxy)


def test_a_few_boxes_in_very_long_footage_cost_little():
    frames = np.arange(1, 31)
    seen = Boxes.concat([swimmer(start + frames, 8.0 * frames) for start in (0, 9_000_000)])
    assert count(on_footage(seen, Footage(9_000_100, fps=1000), stride=3)) == 2


boxes = st.tuples(
    st.integers(1, 25),
    *[st.sampled_from([-50, 0, 10, 11, 30, 1e5])] * 2,
    *[st.sampled_from([0, 0.01, 20, 21, 5000])] * 2,
    st.sampled_from([0, 0.3, 1, 87]),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(boxes, min_size=1, max_size=80), st.sampled_from([1, 2, 7, 100]))
@pytest.mark.filterwarnings("error")
def test_any_boxes_give_well_formed_tracks(rows, stride):
    frame, x, y, width, height, score = np.array(rows).T
    seen = Boxes.of(frame, np.column_stack([x, y, x + width, y + height]), confidence=score)
    tracks = uwdash.track(seen, "remora", stride=stride)
    assert np.isfinite(tracks.xyxy).all()
    assert (tracks.xyxy[:, 2:] > tracks.xyxy[:, :2]).all()
    assert ((tracks.frame >= 1) & (tracks.frame <= seen.last_frame)).all()
    assert len(set(zip(tracks.frame, tracks.id, strict=True))) == len(tracks)
