from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uwdash
from tests.trackers.scenes import swimmer
from uwdash.boxes import Boxes, Stated
from uwdash.errors import InputError
from uwdash.matching import iou
from uwdash.resources import DEMO_DATA
from uwdash.trackers.core import motion
from uwdash.trackers.core.advice import explain_empty, uses_future
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.kalman import VALUE, VELOCITY, new_filters
from uwdash.trackers.core.overlap import overlapping_pairs
from uwdash.trackers.core.registry import all_trackers


def test_four_small_filters_equal_the_full_matrix_filter():
    filters, random = new_filters(1), np.random.default_rng(0)
    motion.start_xysr(filters, 0, (0.0, 0.0, 20.0, 10.0))
    mean, covariance = np.array([10, 5, 200, 2, 0, 0, 0.0]), np.diag([10] * 4 + [1e4] * 3)
    advance, observe = np.eye(7) + np.eye(7, k=4), np.eye(4, 7)
    for step in range(40):
        motion.predict_xysr(filters, 0)
        mean = advance @ mean
        covariance = advance @ covariance @ advance.T + np.diag([1, 1, 1, 1, 1e-2, 1e-2, 1e-4])
        if step % 7 < 5:
            x, y, width, height = np.add([step, 5, 20, 10], random.random(4))
            motion.correct_xysr(filters, 0, (x, y, x + width, y + height))
            measured = [x + width / 2, y + height / 2, width * height, width / height]
            spread = observe @ covariance @ observe.T + np.diag([1, 1, 10, 10])
            gain = covariance @ observe.T @ np.linalg.inv(spread)
            mean = mean + gain @ (measured - observe @ mean)
            covariance = covariance - gain @ observe @ covariance
    assert [*filters[0, :, VALUE], *filters[0, :3, VELOCITY]] == pytest.approx(mean)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.integers(0, 10**6), st.integers(0, 40), st.sampled_from([0.0, 0.05, 0.3, 0.9]))
def test_the_grid_finds_exactly_the_pairs_that_trying_all_would(seed, count, least):
    random = np.random.default_rng(seed)
    corner = random.uniform(-100, 100, (60, 2))
    b = np.hstack([corner, corner + np.exp(random.uniform(0, 6, (60, 2)))])
    a = b + random.normal(0, 2, b.shape)
    a[0] = np.nan
    a_rows, b_rows = random.permutation(60)[:30], random.permutation(60)[:count]
    rows, columns, overlaps = overlapping_pairs(a, a_rows, b, b_rows, least)
    every = {(i, j): iou(a, p, b, q) for i, p in enumerate(a_rows) for j, q in enumerate(b_rows)}
    expected = [(*pair, value) for pair, value in every.items() if value > 0 and value >= least]
    assert sorted(zip(rows, columns, overlaps, strict=True)) == expected
    assert np.all(np.diff(rows) >= 0)


@pytest.mark.parametrize(
    ("stride", "parameters", "expected"),
    [
        (1, {}, False),
        (10, {}, True),
        (10, {"fill_gaps": 0}, False),
        (1, {"smooth": True, "fill_gaps": 0}, True),
        (1, {"link_gap": 5}, True),
        (1, {"min_length": 5}, True),
    ],
)
def test_runs_that_look_ahead_are_marked(stride, parameters, expected):
    assert (
        uses_future(TrackConfig(tracker="sort", stride=stride, parameters=parameters)) is expected
    )


@pytest.mark.parametrize(
    ("detections", "settings", "advice"),
    [
        (Boxes.empty(), {}, "no detections"),
        (swimmer([2, 3], 0.0), {"stride": 5}, "Lower the stride"),
        (
            swimmer([1, 2], 0.0, confidence=0.3),
            {},
            "scores 0.3. Lower track_thresh (now 0.45) below",
        ),
        (swimmer([1], 0.0, confidence=0.05), {}, "min_confidence (now 0.1) and track_thresh"),
        (swimmer([1], 0.0, confidence=-2), {}, "from 0 to 1"),
        (swimmer([1, 2], 0.0), {"min_length": 5}, "min_length (now 5)"),
    ],
)
def test_an_empty_result_is_explained(detections, settings, advice):
    assert len(uwdash.track(detections, "bytetrack", **settings)) == 0
    parameters = dict(settings)
    config = TrackConfig(
        tracker="bytetrack", stride=parameters.pop("stride", 1), parameters=parameters
    )
    assert advice in explain_empty(detections, config)


@pytest.mark.parametrize(
    ("tracker", "parameters", "message"),
    [
        ("bitetrack", {}, "no tracker 'bitetrack'.*bytetrack"),
        ("core", {}, "no tracker 'core'"),
        ("sort", {"track_thresh": 0.5}, "no parameter 'track_thresh'"),
        ("ocsort", {"det_thresh": 2}, "det_thresh = 2"),
        ("sort", {"stride": 0}, "stride = 0"),
    ],
)
def test_a_wrong_request_names_its_cause(tracker, parameters, message):
    with pytest.raises(InputError, match=message):
        uwdash.track(Boxes.empty(), tracker, **parameters)


def test_both_ends_of_every_tuning_range_are_valid():
    ranges = [
        (tracker.parameters, name, field.json_schema_extra["tune"])
        for tracker in all_trackers().values()
        for name, field in tracker.parameters.model_fields.items()
        if not isinstance(field.json_schema_extra["tune"], bool)
    ]
    assert len(ranges) > 30
    for model, name, (low, high) in ranges:
        assert getattr(model.checked(**{name: low}), name) < getattr(
            model.checked(**{name: high}), name
        )


@pytest.mark.parametrize(
    ("stated", "format", "last_frame", "left"),
    [(Stated(fps=5), "viame", 115, 100), (Stated(size=(1920, 1080)), "cvat", 20, 50)],
)
def test_detections_at_another_rate_or_size_must_be_converted(
    tmp_path, stated, format, last_frame, left
):
    video, file = DEMO_DATA / "fish-pass" / "video.mp4", tmp_path / "detections"
    boxes = Boxes.of(np.arange(1, 21), [[100, 100, 200, 200]] * 20, 1, 0.9)
    uwdash.write_boxes(replace(boxes, stated=stated), file, format)
    with pytest.raises(InputError, match=r"fps=30, size=\(960, 540\)"):
        uwdash.track(uwdash.read_boxes(file), "bytetrack", video=video)
    converted = uwdash.read_boxes(file, fps=30, size=(960, 540))
    tracks = uwdash.track(converted, "bytetrack", video=video)
    assert (tracks.last_frame, tracks.xyxy[0, 0]) == (last_frame, pytest.approx(left))


def test_a_path_is_not_detections():
    with pytest.raises(InputError, match="read_boxes"):
        uwdash.track("det.txt", "bytetrack")
