import numpy as np
import pytest

from benchmarks.scoring_peers import by_frame, trackeval_data, trackeval_metrics, trackeval_results
from tests.scoring.scenes import random_scene
from uwdash.scoring import pool, score

TRACKEVAL_NAMES = {
    **{name.lower(): name for name in ("MOTA", "MOTP", "IDF1", "IDP", "IDR", "IDSW", "Frag")},
    **{name.lower(): name for name in ("HOTA", "DetA", "AssA", "LocA", "MT", "PT", "ML")},
    **{name.lower(): name for name in ("DetRe", "DetPr", "AssRe", "AssPr")},
    **{"tp": "CLR_TP", "fp": "CLR_FP", "fn": "CLR_FN", "precision": "CLR_Pr", "recall": "CLR_Re"},
}
MOTMETRICS_NAMES = {
    **{name: name for name in ("mota", "idf1", "idp", "idr", "precision", "recall")},
    **{"fp": "num_false_positives", "fn": "num_misses", "idsw": "num_switches"},
    **{"frag": "num_fragmentations", "mt": "mostly_tracked", "ml": "mostly_lost"},
}


@pytest.fixture
def trackeval():
    pytest.importorskip("trackeval")


def assert_as_trackeval(ours, theirs, seed, names=TRACKEVAL_NAMES):
    defined = {name: ours[name] for name in names if ours[name] is not None}
    expected = {name: np.mean(theirs[TRACKEVAL_NAMES[name]]) for name in defined}
    assert defined == pytest.approx(expected, abs=1e-9), seed
    assert "mota" in defined


@pytest.mark.parametrize("ties", [False, True])
def test_random_scenes_score_as_in_trackeval(trackeval, ties):
    for seed in range(150):
        truth, tracks = random_scene(seed, ties)
        iou = (0.5, 0.3, 0.6)[seed % 3]
        theirs = trackeval_results(truth, tracks, iou)
        assert_as_trackeval(score(truth, tracks, iou=iou).metrics, theirs, seed)


def test_a_tracker_that_writes_every_box_twice_scores_as_in_trackeval(trackeval):
    for seed in range(30):
        truth, tracks = random_scene(seed)
        twice = tracks.of(
            np.tile(tracks.frame, 2), np.tile(tracks.xyxy, (2, 1)), [*tracks.id, *tracks.id + 5000]
        )
        assert_as_trackeval(score(truth, twice).metrics, trackeval_results(truth, twice), seed)


def test_each_species_scores_as_trackeval_scores_it_alone(trackeval):
    for seed in range(40):
        truth, tracks = random_scene(seed, species=3)
        by_any_name = score(truth, tracks).metrics["species"]
        by_right_name = score(truth, tracks, match_species=True).metrics["species"]
        for code in np.unique(truth.species):
            name = truth.species_names[code]
            theirs = trackeval_results(truth[truth.species == code], tracks[tracks.species == code])
            scores = ["mota", "idf1", "hota"]
            assert_as_trackeval(by_any_name[name], theirs, seed, scores)
            errors = ["tp", "fp", "fn", "idsw", "frag", "mt", "pt", "ml"]
            assert_as_trackeval(by_right_name[name], theirs, seed, scores + errors)


def test_videos_pool_as_in_trackeval(trackeval):
    videos = [random_scene(seed) for seed in range(6)]
    videos.append((videos[0][0], videos[0][1][:0]))
    videos.append((videos[1][0][:0], videos[1][1]))
    theirs = {}
    for metric in trackeval_metrics():
        each = {n: metric.eval_sequence(trackeval_data(*video)) for n, video in enumerate(videos)}
        theirs |= metric.combine_sequences(each)
    assert_as_trackeval(pool(score(*video).totals for video in videos), theirs, "pooled")


@pytest.mark.parametrize("ties", [False, True])
def test_random_scenes_score_as_in_motmetrics(ties):
    import motmetrics

    for seed in range(25):
        truth, tracks = random_scene(seed, ties)
        iou = (0.5, 0.3, 0.6)[seed % 3]
        frames = max(truth.last_frame, tracks.last_frame)
        accumulator = motmetrics.MOTAccumulator(auto_id=True)
        for animals, a, ids, b in zip(
            *by_frame(truth, frames), *by_frame(tracks, frames), strict=True
        ):
            sides = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
            shared = sides.clip(0).prod(2)
            distance = 1 - shared / (2 * 400 - shared)
            accumulator.update(animals, ids, np.where(distance > 1 - iou, np.nan, distance))
        wanted = [*MOTMETRICS_NAMES.values(), "motp"]
        theirs = motmetrics.metrics.create().compute(accumulator, wanted, return_dataframe=False)
        expected = {name: theirs[their_name] for name, their_name in MOTMETRICS_NAMES.items()}
        expected["motp"] = 1 - theirs["motp"]
        ours = score(truth, tracks, iou=iou, protocol="motmetrics").metrics
        ours = {name: np.nan if ours[name] is None else ours[name] for name in expected}
        assert ours == pytest.approx(expected, nan_ok=True), seed
