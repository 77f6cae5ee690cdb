import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import uwdash
from tests.workspace.samples import add_scene, finished, outputs, request, write_scene
from uwdash import limits
from uwdash.detect.detector import DetectorConfig
from uwdash.errors import InputError
from uwdash.hashing import hash_boxes
from uwdash.jobs.grids import Grid, chosen_grid, save_preset
from uwdash.jobs.plan import plan_runs
from uwdash.jobs.requests import RescoreRequest
from uwdash.jobs.runner import Runner
from uwdash.resources import DEMO_DATA
from uwdash.scoring import ScoreConfig
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_results, change_basis, set_truth
from uwdash.workspace.records import Run, Score
from uwdash.workspace.results import truth_of
from uwdash.workspace.video_files import relink
from uwdash.zones import Zone


def keys(workspace, *trackers, **details):
    return [one.run.id for one in plan_runs(workspace, request(*trackers, **details))]


def test_a_run_equals_the_python_functions_and_is_then_cached(runner, scene_folder):
    trackers, video = ("bytetrack", "medianflow", "strongsort"), scene_folder / "video.mp4"
    runs = finished(runner, *trackers, strides=(3,))
    truth, detections = (uwdash.read_boxes(scene_folder / n / f"{n}.txt") for n in ("gt", "det"))
    for run in runs:
        tracks = uwdash.track(detections, run["tracker"], stride=3, video=video)
        assert run["metrics"] == uwdash.score(truth, tracks, frames="1-90").metrics
        assert run["seconds"]["tracking"] > 0
        assert (run["seconds"]["decoding"] > 0) == (run["tracker"] != "bytetrack")
        assert not run["cached"]
    assert finished(runner, *trackers, strides=(3,)) == [run | {"cached": True} for run in runs]


def test_only_what_can_change_the_result_enters_the_hash(workspace):
    usual = keys(workspace, "bytetrack")
    assert keys(workspace, "bytetrack", scales=(1, 0.5)) == usual
    assert keys(workspace, "bytetrack", parameters={"track_thresh": "0.45"}) == usual
    assert keys(workspace, "bytetrack", frames="1-90") == usual
    assert keys(workspace, "bytetrack", scoring=ScoreConfig(iou=0.3)) == usual
    assert keys(workspace, "bytetrack", parameters={"track_thresh": 0.5}) != usual
    assert len(keys(workspace, "medianflow", scales=(1, 0.5))) == 2
    change_basis(workspace, workspace.video("reef"), zones=[Zone(points=((0, 0), (9, 0), (0, 9)))])
    assert keys(workspace, "bytetrack") != usual


def test_new_truth_or_a_new_threshold_rescores_without_tracking(runner, workspace):
    [first] = finished(runner, "sort")
    [stricter] = finished(runner, "sort", scoring=ScoreConfig(iou=0.85))
    video = workspace.video("reef")
    set_truth(workspace, video, truth_of(workspace, workspace.basis(video))[:100])
    [newer] = finished(runner, "sort")
    assert stricter["cached"] and newer["cached"]
    assert first["metrics"]["tp"] > max(stricter["metrics"]["tp"], newer["metrics"]["tp"])
    assert len(workspace.catalog.all(Score)) == 3


def test_frames_limit_tracking_and_scoring(runner, workspace):
    [run] = finished(runner, "sort", frames="11-20, 41-50")
    tracks = workspace.artifacts.boxes("tracks", workspace.catalog.get(Run, run["run_id"]).tracks)
    assert run["metrics"]["frames"] == 20
    assert tracks.frame[0] >= 11 and tracks.last_frame <= 50


def test_zones_remove_detections_tracks_and_truth(runner, workspace):
    left = Zone(points=((0, 0), (160, 0), (160, 180), (0, 180)))
    [before] = finished(runner, "sort")
    change_basis(workspace, workspace.video("reef"), zones=[left])
    [after] = finished(runner, "sort")
    events = uwdash.query(f"FROM events WHERE run_id = '{after['run_id']}'", workspace)
    assert 0 < after["metrics"]["truth_boxes"] < before["metrics"]["truth_boxes"]
    assert (events.truth_x1 + events.truth_x2).min() >= 320
    assert (events.track_x1 + events.track_x2).min() >= 320


def test_imported_tracks_are_scored_like_ours(runner, workspace):
    video = workspace.video("reef")
    run = add_results(workspace, video, "theirs", truth_of(workspace, workspace.basis(video)))
    assert runner.run(RescoreRequest(pairs=[(run.id, video.basis_id)])).status == "done"
    [score] = workspace.catalog.all(Score).values()
    assert score.metrics["hota"] == pytest.approx(1)


def test_two_people_who_ask_for_the_same_runs_compute_each_once(runner, workspace):
    def ask(one):
        return finished(one, "sort", "medianflow", strides=(2, 3))

    with Runner(Workspace(workspace.folder)) as other, ThreadPoolExecutor(2) as threads:
        mine, theirs = threads.map(ask, (runner, other))
    assert [a["cached"] + b["cached"] for a, b in zip(mine, theirs, strict=True)] == [1] * 4
    assert [run["metrics"] for run in mine] == [run["metrics"] for run in theirs]


def test_appearance_is_computed_once_for_two_trackers(runner, workspace):
    finished(runner, "deepsort", "strongsort", parameters={"ecc": False})
    assert len(list(workspace.artifacts.folder("cues").glob("*.npy"))) == 1


def test_an_empty_result_says_why(runner):
    [run] = finished(runner, "bytetrack", parameters={"min_confidence": 1})
    assert run["box_count"] == 0 and "min_confidence" in run["note"]


def test_a_detector_runs_once_for_all_trackers_and_strides(runner, workspace):
    add_scene(workspace, DEMO_DATA / "fish-pass", "pass")
    details = {"videos": ("pass",), "detector": DetectorConfig(), "frames": "1-200"}
    [first] = finished(runner, "sort", strides=(4,), **details)
    files = sorted(workspace.artifacts.folder("detections").glob("*.*"))
    [second] = finished(runner, "bytetrack", **details)
    assert sorted(workspace.artifacts.folder("detections").glob("*.*")) == files
    assert first["seconds"]["detection"] > 0 and second["metrics"]["tp"] > 0


def test_a_moved_video_can_be_pointed_to_and_a_changed_one_is_noticed(
    runner, scene_folder, tmp_path
):
    workspace, folder = runner.workspace, shutil.copytree(scene_folder, tmp_path / "copy")
    video = add_scene(workspace, folder, "copy")
    moved = (folder / "video.mp4").rename(tmp_path / "moved.mp4")
    with pytest.raises(InputError, match="no longer at"):
        finished(runner, "medianflow", videos=("copy",))
    relink(workspace, video, moved)
    finished(runner, "medianflow", videos=("copy",))
    moved.write_bytes(moved.read_bytes() + b"\0")
    with pytest.raises(InputError, match="changed"):
        finished(runner, "medianflow", videos=("copy",), strides=(2,))


def test_a_request_that_cannot_work_is_refused_before_it_starts(runner, workspace, tmp_path):
    add_scene(workspace, write_scene(tmp_path / "boxes"), "boxes")
    with pytest.raises(InputError, match="KCF needs the video"):
        runner.submit(request("sort", "kcf", videos=("boxes",)))
    with pytest.raises(InputError, match="no detections named 'x'"):
        runner.submit(request("sort", detections="x"))
    with pytest.raises(InputError, match="no parameter of sort"):
        request("sort", parameters={"track_thresh": 0.1})
    with pytest.raises(InputError, match="limit"):
        Grid(("sort",), range(1, limits.RUNS_IN_GRID + 2)).configs()
    assert not outputs(workspace)


def test_stored_tracks_match_their_record(runner, workspace):
    finished(runner, "ocsort")
    [run] = workspace.catalog.all(Run).values()
    assert hash_boxes(workspace.artifacts.boxes("tracks", run.tracks)) == run.output_hash


def test_a_users_setting_outranks_a_kept_presets(workspace):
    [kept] = Grid(("sort",), (5,), parameters={"max_age": 9, "min_hits": 2}).configs()
    save_preset(workspace, "tuned", kept)
    [config] = chosen_grid(workspace, "tuned", {"max_age": 4}, strides=None, scales=[0.5]).configs()
    assert (config.stride, config.scale) == (5, 0.5)
    assert config.parameters == {"max_age": 4, "min_hits": 2}
