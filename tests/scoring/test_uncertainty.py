import json

import numpy as np
import pytest

from benchmarks.scoring_simulation import passage, trials
from tests.scoring.scenes import boxes
from uwdash import InputError, score
from uwdash.scoring import compare, intervals


def blocks_of(seed, frames):
    truth, tracks = passage(seed, frames)
    return score(truth, tracks).blocks


@pytest.mark.parametrize(("frames", "videos"), [(550, 1), (2000, 1), (150, 6)])
def test_intervals_cover_and_equal_trackers_rarely_differ(frames, videos):
    covered, differed = trials(frames, videos, 400)
    assert len(covered) >= 395
    assert all(0.90 <= share <= 0.98 for share in np.mean(covered, 0))
    assert max(np.mean(differed, 0)) <= 0.08


def test_a_small_steady_loss_is_seen_because_the_comparison_is_paired():
    truth, tracks = passage(0, 3000)
    good = [score(truth, tracks).blocks]
    worse = [score(truth, tracks[np.arange(len(tracks)) % 50 > 0]).blocks]
    assert intervals(worse).by_metric["hota"].high > intervals(good).by_metric["hota"].low
    assert compare(good, worse, ("A", "B")).verdict.startswith("A is better than B by 0.01")
    assert compare(worse, good, ("B", "A")).verdict.startswith("B is worse than A")
    assert compare(good, good, ("A", "B")).verdict == "A and B have the same HOTA."


def test_blocks_are_small_and_add_up_to_the_headline():
    truth, tracks = passage(1, 20_000)
    result = score(truth, tracks)
    blocks = json.loads(json.dumps(result.blocks))
    assert blocks["independent"]
    assert len(blocks["tp"]) <= 50
    for metric, interval in intervals({"video": blocks}).by_metric.items():
        assert interval.value == pytest.approx(result.metrics[metric], abs=1e-8)
        assert interval.low < interval.value < interval.high


def test_blocks_outlast_a_stay_and_depend_on_the_truth_alone():
    truth, tracks = passage(2, 1000)
    starts = score(truth, tracks).blocks["first_frame"]
    assert starts == score(truth, boxes()).blocks["first_frame"]
    assert np.diff(starts).min() > np.bincount(truth.id).max()


def test_residents_give_no_interval_however_long_the_video():
    truth = boxes(*[(frame, 1, 0) for frame in range(1, 5000)])
    whole, half = (score(truth, tracks).blocks for tracks in (truth, truth[:2500]))
    assert not whole["independent"]
    assert intervals([whole]).by_metric == {}
    assert "too short" in intervals([whole]).reason
    comparison = compare([whole], [half])
    assert comparison.by_metric["mota"].differs is None
    assert "too short to say" in comparison.verdict


def test_empty_water_gives_no_interval_and_no_verdict():
    empty = [score(boxes(), boxes((1, 1, 0))).blocks] * 6
    assert "no animals" in intervals(empty).reason
    assert compare(empty, empty).by_metric == {}


def test_videos_are_the_units_unless_one_outweighs_the_rest():
    clips = [blocks_of(seed, 150) for seed in range(5)]
    assert intervals(clips).reason == "95% intervals from 5 videos."
    assert "blocks of time" in intervals([*clips, blocks_of(5, 5000)]).reason


def test_only_runs_on_the_same_footage_are_compared():
    a, b = blocks_of(0, 600), blocks_of(1, 600)
    assert compare({"a": a, "b": b}, {"b": b, "a": a}).by_metric["hota"].value == 0
    with pytest.raises(InputError, match="same videos"):
        compare([a], [b])
