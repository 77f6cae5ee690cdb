from dataclasses import replace

import numpy as np
import pytest

from tests.trackers.scenes import count, swimmer
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.trackers.core import smoothing
from uwdash.trackers.core.postprocess import finish
from uwdash.trackers.core.tracker import PostProcessing


def finished(*tracks, **options):
    return finish(Boxes.concat(tracks), PostProcessing(**options))


@pytest.mark.parametrize("ids", [(3, 0, 2), (10**12, -4, 7)])
def test_ids_run_from_one_in_order_of_appearance(ids):
    tracks = finished(*(swimmer([n, 5], 0.0, animal=id) for n, id in enumerate(ids, 1)))
    assert tracks.id.tolist() == [1, 2, 3, 1, 2, 3]


def test_gaps_are_filled_up_to_the_limit_and_never_between_tracks():
    tracks = finished(
        swimmer([1, 5, 10], [0.0, 8.0, 50.0]), swimmer([12], 0.0, animal=1), fill_gaps=3
    )
    assert tracks.frame.tolist() == [1, 2, 3, 4, 5, 10, 12]
    assert tracks.xyxy[:5, 0].tolist() == [0, 2, 4, 6, 8]
    assert tracks.confidence == pytest.approx(0.9)


def test_filling_past_the_box_limit_is_refused():
    tracks = [swimmer([1, 300_000], 0.0, animal=n) for n in range(200)]
    with pytest.raises(InputError, match="Lower fill_gaps"):
        finished(*tracks, fill_gaps=300_000)


def test_the_default_gap_follows_the_stride_and_smoothing():
    assert [PostProcessing().gaps_filled(stride) for stride in (1, 2, 10)] == [0, 6, 30]
    assert PostProcessing(smooth=True).gaps_filled(1) == 20


def test_short_tracks_are_dropped_and_the_rest_renumbered():
    short, long = swimmer([1, 2], 0.0), swimmer([2, 4], 90.0, animal=1)
    assert finished(short, long, min_length=3, fill_gaps=1).id.tolist() == [1, 1, 1]
    assert len(finished(short, long, min_length=3, smooth=True)) == 0


def test_species_is_a_weighted_vote_of_detections_alone():
    track = swimmer(range(1, 8), 0.0, confidence=[0.3, 0.3, 0.9, np.nan, np.nan, np.nan, 0])
    track = replace(
        track, species=np.int32([0, 0, 1, 0, 0, 0, 0]), species_names=("Elpidia", "Peniagone")
    )
    voted = finished(track)
    assert voted.species.tolist() == [1] * 7
    assert voted.confidence.tolist() == [0.3, 0.3, 0.9, 0.375, 0.375, 0.375, 0.001]
    assert finished(track, species_vote=False).species.tolist() == [0, 0, 1, 0, 0, 0, 0]


def test_linking_joins_each_piece_to_its_own_continuation_across_a_crossing():
    pieces = [np.arange(1, 21), np.arange(31, 51), np.arange(56, 70)]
    east = [swimmer(frames, 8.0 * frames, animal=n) for n, frames in enumerate(pieces)]
    west = [swimmer(frames, 408 - 8.0 * frames, animal=9 + n) for n, frames in enumerate(pieces)]
    tracks = finished(*east, *west, link_gap=40)
    assert np.array_equal(tracks.id == 1, tracks.xyxy[:, 0] == 8 * tracks.frame)
    assert count(tracks) == 2
    assert count(finished(*east, *west, link_gap=9)) == 4


@pytest.mark.parametrize(
    "other",
    [
        swimmer([12, 13], 200.0, animal=1),
        swimmer([12], -40.0, 60, 1, size=120),
        swimmer([9, 12], 0.0, animal=1),
    ],
    ids=["far away", "another size", "seen together"],
)
def test_linking_leaves_different_animals_apart(other):
    assert count(finished(swimmer(range(1, 10), 0.0), other, link_gap=30)) == 2


@pytest.mark.parametrize("length", [60, 45_000])
def test_smoothing_removes_jitter_from_short_and_long_tracks(length):
    frames = np.arange(1, length + 1)
    path = 900 + 300 * np.sin(frames / 50)
    jittery = swimmer(frames, path + np.random.default_rng(0).normal(0, 3, length))
    error = finished(jittery, smooth=True).xyxy[:, 0] - path
    assert np.sqrt(np.mean(error**2)) < 3 / 2
    assert np.abs(error).max() < 6


def test_smoothing_equals_the_dense_gaussian_process_of_each_track(monkeypatch):
    monkeypatch.setattr(smoothing, "BATCH", 700)  # so that seams fall inside the tracks
    random = np.random.default_rng(1)
    frames = np.flatnonzero(random.random(1200) < 0.9) + 1
    paths = random.normal(0, 3, (2, len(frames))).cumsum(1)
    tracks = finished(*(swimmer(frames, x, animal=n) for n, x in enumerate(paths)), smooth=True)
    kernel = np.exp(-0.5 * ((frames[:, None] - frames) / smoothing.LENGTH_SCALE) ** 2)
    for id, x in enumerate(paths, 1):
        line = np.polyval(np.polyfit(frames, x, 1), frames)
        weights = np.linalg.solve(kernel + smoothing.NOISE * np.eye(len(x)), x - line)
        assert tracks.xyxy[tracks.id == id, 0] == pytest.approx(line + kernel @ weights, abs=0.01)


def test_smoothing_leaves_a_single_box_where_it_is():
    assert finished(swimmer([3], 7.0), smooth=True).xyxy.tolist() == [[7, 100, 47, 140]]
