import json
from dataclasses import replace

import numpy as np
import pytest

import uwdash
from benchmarks.remora_runs import rendered
from uwdash.demo import make_scene
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.scoring.uncertainty import Interval
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import track_footage
from uwdash.trackers.core.registry import all_trackers, get_tracker
from uwdash.tuning import TuneConfig, TuneResult, TuningVideo, tune
from uwdash.tuning.result import Scores
from uwdash.tuning.space import search_space
from uwdash.tuning.verdict import verdict
from uwdash.video import decode_seconds, probe


@pytest.fixture(scope="module")
def videos():
    return rendered([40])


def search(videos, tracker="bytetrack", progress=lambda fraction: None, **config):
    return tune(videos, TuneConfig(tracker=tracker, **{"trials": 12} | config), progress)


def direct_score(video, stretch, config, parameters):
    frames = FrameRanges.parse(stretch.frames)
    config = TrackConfig(
        tracker=config.tracker,
        stride=config.stride,
        scale=config.scale,
        parameters=parameters,
        span=(frames.first, frames.last),
    )
    tracks = track_footage(video.detections, video.footage, config)
    return uwdash.score(video.truth, tracks, frames=frames).metrics


@pytest.mark.parametrize("count", [1, 2])
def test_the_search_never_sees_held_out_truth(videos, count):
    first = search(videos[:count])
    [held] = first.held_out.footage
    frames = FrameRanges.parse(held.frames)

    def spoiled(video):
        hidden = frames.contains(video.truth.frame) & (video.name == held.video)
        xyxy = video.truth.xyxy + 25 * hidden[:, None]
        return replace(video, truth=replace(video.truth, xyxy=xyxy))

    second = search([spoiled(video) for video in videos[:count]])
    assert second.trials == first.trials
    assert second.best_parameters == first.best_parameters
    assert second.held_out.tuned < first.held_out.tuned - 0.2


@pytest.mark.parametrize("objective", ["hota", "idf1", "mota", "count_f1"])
def test_the_reported_scores_are_those_of_ordinary_runs(videos, objective):
    result = search(videos[:1], objective=objective, stride=3, parameters={"track_buffer": 5})
    for side in (result.held_out, result.search):
        tuned, default = (
            direct_score(videos[0], side.footage[0], result.config, parameters)[objective]
            for parameters in (result.best_parameters, {"track_buffer": 5})
        )
        assert (side.tuned, side.default) == pytest.approx((tuned, default))
    assert result.search.tuned == max(trial.value for trial in result.trials)
    assert result.search.default == result.trials[0].value
    assert all("track_buffer" not in trial.parameters for trial in result.trials)


def test_it_finds_the_threshold_that_a_timid_detector_needs(videos, capfd):
    timid = [
        replace(v, detections=replace(v.detections, confidence=0.25 * v.detections.confidence))
        for v in videos
    ]
    fractions = []
    result = search(timid, trials=50, progress=fractions.append)
    assert result.helped
    assert result.held_out.tuned > result.held_out.default + 0.15
    assert next(iter(result.importances)) in ("track_thresh", "min_confidence")
    assert sum(result.importances.values()) == pytest.approx(1)
    assert fractions == sorted(fractions) and fractions[-1] == 1 and len(fractions) >= 50
    assert TuneResult.model_validate(json.loads(result.model_dump_json())) == result
    assert capfd.readouterr() == ("", "")


def test_defaults_that_cannot_be_beaten_are_kept(videos):
    result = search([replace(v, detections=v.detections[:0]) for v in videos], trials=16)
    assert not result.helped
    assert result.verdict.startswith("Tuning did not help")
    assert result.best_parameters == result.trials[0].parameters
    assert result.importances == {}


@pytest.mark.parametrize(
    ("held_out", "gain", "helped", "words"),
    [
        (0.45, None, False, "did not help"),
        (0.502, None, False, "did not help"),
        (0.6, None, True, "no interval"),
        (0.6, Interval(0.1, -0.1, 0.3), True, "could be chance"),
        (0.6, Interval(0.1, 0.05, 0.15), True, "0.050 to 0.150"),
    ],
)
def test_the_verdict_rests_on_the_held_out_footage(held_out, gain, helped, words):
    searched, held = (
        Scores(footage=[], tuned=tuned, default=0.5, tuned_metrics={}, default_metrics={})
        for tuned in (0.9, held_out)
    )
    found, text = verdict("hota", searched, held, gain)
    assert found == helped and words in text and "0.900" not in text


def test_the_seed_decides_the_search(videos):
    one, again, other = (search(videos[:1], seed=seed).trials for seed in (1, 1, 2))
    assert one == again != other


def test_time_ends_the_search_after_the_defaults(videos):
    assert len(search(videos, trials=1000, seconds=1e-6).trials) == 1


@pytest.mark.parametrize("name", all_trackers())
def test_every_trackers_ranges_are_valid(name):
    model = get_tracker(name).parameters
    space = search_space(model, {})
    assert space
    for field, distribution in space.items():
        for value in getattr(distribution, "choices", None) or (
            distribution.low,
            distribution.high,
        ):
            model.checked(**{field: value})


def test_what_cannot_be_tuned_is_refused(videos):
    fixed = dict.fromkeys(search_space(get_tracker("bytetrack").parameters, {}), 1)
    with pytest.raises(InputError, match="footage ends at frame 500"):
        replace(videos[0], footage=replace(videos[0].footage, frame_count=500))
    for words, given, config in [
        ("no parameter left", videos, {"parameters": fixed}),
        ("no parameter 'speed'", videos, {"parameters": {"speed": 1}}),
        ("needs the video", videos, {"tracker": "kcf"}),
        ("have none", [], {}),
    ]:
        with pytest.raises(InputError, match=words):
            search(given, **config)


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    scene = make_scene("benthic-transect", seed=41, frames=60, size=(320, 180))
    footage = probe(scene.write(tmp_path_factory.mktemp("transect")) / "video.mp4")
    return TuningVideo("transect", footage, scene.detections, scene.truth)


def test_trials_share_one_look_at_the_video(filmed):
    decoded = []
    result = search(
        [filmed], "strongsort", lambda fraction: decoded.append((fraction, decode_seconds()))
    )
    during_trials = {seconds for fraction, seconds in decoded if 0 < fraction < 0.95}
    assert len(during_trials) == 1
    assert len({trial.parameters["min_confidence"] for trial in result.trials}) > 5
    direct = direct_score(filmed, result.held_out.footage[0], result.config, result.best_parameters)
    assert result.held_out.tuned == pytest.approx(direct["hota"])


def test_a_visual_tracker_can_be_tuned(filmed):
    result = search([filmed], "medianflow", trials=2, stride=5)
    assert result.held_out.default > 0.3
    assert np.isfinite([trial.value for trial in result.trials]).all()
