"""What holds for every compiled tracker."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uwdash
from tests.trackers.scenes import COMPILED, count, run, school, swimmer
from uwdash.boxes import Boxes
from uwdash.errors import InputError

every_tracker = pytest.mark.parametrize("tracker", COMPILED)


@every_tracker
def test_empty_frames_age_a_track(tracker):
    brief, long = (swimmer(np.r_[1:11, start : start + 10], 100.0) for start in (12, 200))
    assert count(run(tracker, brief)) == 1
    assert count(run(tracker, long)) == 2


@every_tracker
def test_frames_that_the_stride_skips_do_not_age_a_track(tracker):
    frames = np.arange(1, 1002)
    tracks = run(tracker, swimmer(frames, frames / 50), stride=100)
    assert count(tracks) == 1
    assert np.array_equal(tracks.frame, np.arange(tracks.frame[0], 1002))
    assert tracks.frame[0] <= 201


@every_tracker
def test_a_run_does_not_depend_on_earlier_runs_or_change_its_input(tracker):
    scene = school(4)
    first = run(tracker, scene)
    run(tracker, school(5))
    again = run(tracker, scene)
    assert np.array_equal(first.id, again.id)
    assert np.array_equal(first.xyxy, again.xyxy)
    assert np.array_equal(scene.xyxy, school(4).xyxy)


@every_tracker
def test_thousands_of_animals_at_once_each_keep_one_track(tracker):
    animal, frames = np.tile(np.arange(5000), 6), np.arange(1, 7).repeat(5000)
    tracks = run(tracker, swimmer(frames, animal % 70 * 50 + frames, animal // 70 * 50, animal))
    assert count(tracks) == 5000
    assert len(set(np.bincount(tracks.id)[1:])) == 1


@every_tracker
def test_a_long_empty_stretch_and_no_detections_at_all(tracker):
    assert count(run(tracker, swimmer(np.r_[1:9, 2_000_000:2_000_009], 5.0))) == 2
    assert len(run(tracker, Boxes.empty())) == 0


side = st.sampled_from([0, 1e-3, 1, 20, 25, 300, 1e6])
place = st.sampled_from([-50, 0, 3, 10, 1e6])
rows = st.lists(
    st.tuples(st.integers(1, 9), place, place, side, side, st.sampled_from([0, 0.3, 0.9, 1, 50])),
    max_size=60,
)


@every_tracker
@settings(derandomize=True, deadline=None, max_examples=60)
@given(rows, st.integers(1, 2))
def test_any_detections_give_valid_tracks(tracker, rows, stride):
    frame, x, y, width, height, score = np.reshape(rows, (-1, 6)).T
    scene = Boxes.of(frame, np.column_stack([x, y, x + width, y + height]), 0, score)
    tracks = run(tracker, scene, stride, min_confidence=0)
    assert np.all(np.diff(tracks.frame) >= 0)
    assert len(set(zip(tracks.frame, tracks.id, strict=True))) == len(tracks)
    assert list(dict.fromkeys(tracks.id)) == list(range(1, count(tracks) + 1))
    assert np.isfinite(tracks.xyxy).all()
    assert np.all(tracks.xyxy[:, 2:] > tracks.xyxy[:, :2])
    assert np.all(tracks.confidence > 0)


@pytest.mark.parametrize(
    ("tracker", "parameters"),
    [
        ("bytetrack", {"track_thresh": 0.001, "track_buffer": 300}),
        ("ocsort", {"det_thresh": 0.001, "max_age": 300}),
        ("sort", {"min_confidence": 0.001, "max_age": 300}),
    ],
)
def test_a_very_low_threshold_and_a_long_buffer_take_effect(tracker, parameters):
    faint = swimmer(np.r_[5:25, 300:320], 100.0, confidence=0.004)
    assert len(uwdash.track(faint, tracker)) == 0
    tracks = uwdash.track(faint, tracker, **parameters)
    assert (count(tracks), tracks.last_frame) == (1, 319)


def test_a_given_min_confidence_holds():
    faint = swimmer(np.arange(1, 20), 100.0, confidence=0.05)
    assert len(uwdash.track(faint, "bytetrack", track_thresh=0.01, min_confidence=0.1)) == 0


@pytest.mark.parametrize("tracker", ["deepsort", "strongsort"])
def test_a_tracker_that_needs_video_says_so(tracker):
    with pytest.raises(InputError, match="needs the video"):
        uwdash.track(school(1), tracker)
