from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uwdash
from tests.trackers.visual.scenes import TRACKERS, write_scene
from uwdash.boxes import Boxes
from uwdash.trackers.core.registry import get_tracker
from uwdash.trackers.visual.loop import pair_by_overlap
from uwdash.trackers.visual.trail import carried, safe_rect


def lives(tracks):
    """The first and last frame of each track."""
    frames = [tracks.frame[tracks.id == id] for id in np.unique(tracks.id)]
    return [(int(each[0]), int(each[-1])) for each in frames]


def test_every_tracker_follows_between_detections(squares):
    for outcome in squares.outcomes([squares.config(name) for name in TRACKERS]):
        metrics = uwdash.score(squares.truth, outcome.tracks).metrics
        assert (metrics["mota"], metrics["idf1"]) == (1, 1), TRACKERS[outcome.index]
        seeded = outcome.tracks.between(6, 6)
        assert np.array_equal(seeded.xyxy, squares.truth.between(6, 6).xyxy)


def test_boxes_are_full_size_at_any_scale(squares):
    configs = [squares.config(stride=11, scale=scale) for scale in (1, 0.7, 0.5)]
    for outcome in squares.outcomes(configs):
        assert np.abs(outcome.tracks.xyxy - squares.truth.xyxy).max() < 2


def test_missed_seedings_end_a_track_unless_that_is_off(squares):
    configs = [squares.config(stride=3, max_missed=most) for most in (0, 1, 2, None)]
    outcomes = squares.outcomes(configs, squares.truth.between(1, 1))
    assert [lives(outcome.tracks)[0] for outcome in outcomes] == [(1, 3), (1, 6), (1, 9), (1, 12)]


def test_a_seeding_resets_the_count_and_a_late_one_starts_anew(squares):
    truth = squares.truth
    seen = truth[(truth.id == 1) & np.isin(truth.frame, [1, 3, 5, 10])]
    [outcome] = squares.outcomes([squares.config(stride=1, max_missed=1)], seen)
    assert lives(outcome.tracks) == [(1, 6), (10, 11)]


def test_a_jump_or_leaving_the_frame_ends_a_track(tmp_path):
    scene = write_scene(tmp_path, [(190, 60, 4, 0)], frames=20)
    configs = [scene.config(stride=50, max_jump=jump) for jump in (1, 0.05)]
    left, jumped = scene.outcomes(configs)
    [(_, last)] = lives(left.tracks)
    assert 5 <= last <= 9
    assert lives(jumped.tracks) == [(1, 1)]


def test_species_is_the_vote_of_detections_alone(squares):
    seen = squares.truth[squares.truth.id == 1]
    seen = replace(
        seen,
        species=(seen.frame == 11).astype(np.int32),
        species_names=("Elpidia", "Peniagone"),
        confidence=np.where(seen.frame == 11, 0.9, 0.4),
    )
    [outcome] = squares.outcomes([squares.config()], seen)
    assert list(outcome.tracks.to_pandas().species) == ["Peniagone"] * 12


def test_spans_and_empty_water(squares):
    [part] = squares.outcomes([squares.config(span=(4, 9))])
    assert lives(part.tracks) == [(6, 9), (6, 9)]
    [empty] = squares.outcomes([squares.config()], Boxes.empty())
    assert len(empty.tracks) == 0


def test_one_bad_box_costs_nothing_else(tmp_path):
    scene = write_scene(tmp_path, [(150, 10, 1, 0)], frames=3, size=(400, 120))
    bad = [
        [20, 100, 320, 104],
        [5, 5, 6, 6],
        [60, 0, 61, 120],
        [9, 9, 9, 9],
        [-50, -50, -10, -10],
        [390, 110, 900, 900],
        [-1e9, -1e9, 1e9, 1e9],
    ]
    seen = Boxes.concat([scene.truth, Boxes.of([1] * len(bad), bad)])
    configs = [scene.config(name, scale=scale) for scale in (1, 0.01) for name in TRACKERS]
    outcomes = scene.outcomes(configs, seen)
    assert [outcome.error for outcome in outcomes] == [None] * 10
    assert all(np.isfinite(outcome.tracks.xyxy).all() for outcome in outcomes)
    assert [lives(outcome.tracks)[0] for outcome in outcomes[:5]] == [(1, 3)] * 5


def test_the_largest_overlap_re_seeds():
    tracks = [(0, 0, 10, 10), (4, 0, 14, 10)]
    detections = [(3, 0, 13, 10), (5, 0, 15, 12), (50, 50, 60, 60)]
    assert pair_by_overlap(tracks, detections, 0.2) == {0: 1, 1: 0}
    assert pair_by_overlap(tracks, detections, 0.5) == {0: 1}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from(TRACKERS),
    st.tuples(st.integers(1, 500), st.integers(1, 500)),
    st.tuples(st.floats(-50, 500), st.floats(-50, 500), st.floats(0, 900), st.floats(0, 900)),
)
def test_a_tracker_gets_only_boxes_that_it_can_take(name, size, place):
    kind, box = get_tracker(name).run.follower, (*place[:2], *np.add(place[:2], place[2:]))
    if rect := safe_rect(kind, box, (0.5, 0.5), size):
        x, y, width, height = rect
        assert 0 <= x <= size[0] - width and 0 <= y <= size[1] - height
        assert min(width, height) >= kind.smallest_side
        assert max(width, height) <= min(width, height) * kind.longest_shape(size)
        assert carried(box, rect, rect, (0.5, 0.5)) == pytest.approx(box, abs=1e-9)
