"""`uwdash tune` and `uwdash train`."""

import json

import pytest

from tests.cli.commands import as_json, succeed, uwdash
from tests.workspace.samples import add_scene, write_scene
from uwdash.demo import make_scene
from uwdash.workspace import Workspace
from uwdash.workspace.records import Run


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace()
    for seed, name in enumerate(("north", "south")):
        add_scene(workspace, write_scene(tmp_path / name, seed), name)
    return workspace


def test_the_held_out_scores_are_those_of_ordinary_runs(workspace):
    search = ("--tracker", "bytetrack", "--stride", 3, "--set", "track_buffer=7")
    found = as_json("tune", "north", "south", *search, "--trials", 20, "--save", "ours")
    assert (len(found["trials"]), found["best_parameters"]["track_buffer"]) == (20, 7)
    assert not workspace.catalog.all(Run)

    [held], [searched] = (found[side]["footage"] for side in ("held_out", "search"))
    assert {held["video"], searched["video"]} == {"north", "south"}
    for kind, options in {"tuned": ("--preset", "ours"), "default": search}.items():
        [run] = as_json("run", held["video"], *options)
        assert run["metrics"]["hota"] == pytest.approx(found["held_out"][kind])
        assert not run["tuned_on_video"]
    assert f"{searched['video']} (simulated) (tuned on it)" in succeed(
        "run", searched["video"], "--preset", "ours"
    )


def test_a_search_on_a_detector_shares_its_boxes_with_runs(tmp_path):
    workspace = Workspace()
    scene = make_scene("fish-pass", seed=3, frames=60, size=(320, 180))
    add_scene(workspace, scene.write(tmp_path / "weir"), "weir")
    search = ("--tracker", "sort", "--detector", "motion", "--set", "detector.min_size=12")
    held = as_json("tune", "weir", *search, "--trials", 3)["held_out"]
    detected = {file: file.stat().st_mtime_ns for file in workspace.artifacts.files("detections")}
    [run] = as_json("run", "weir", *search, "--frames", held["footage"][0]["frames"])
    assert run["metrics"]["hota"] == pytest.approx(held["default"]) and held["default"] > 0
    assert detected and all(file.stat().st_mtime_ns == made for file, made in detected.items())


def test_tune_prints_its_verdict_and_the_parameters(workspace):
    printed = succeed("tune", "north", "--tracker", "sort", "--trials", 3, "--objective", "idf1")
    assert printed.startswith("Tuning ") and "max_age" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--tracker", "sort", "--set", "nope=1"), "no parameter 'nope'"),
        (("--tracker", "sort", "--save", "visual-grid"), "already named"),
        (("--tracker", "kcf"), "KCF needs the video, and north has none"),
    ],
)
def test_a_search_that_cannot_work_is_refused_before_it_starts(workspace, options, message):
    result = uwdash("tune", "north", *options)
    assert result.returncode and message in result.stderr and "Traceback" not in result.stderr


def test_a_trained_detector_can_be_run_and_is_marked(tmp_path, monkeypatch):
    pytest.importorskip("ultralytics")
    monkeypatch.setenv("UWDASH_MODELS", str(tmp_path / "models"))
    for seed, name in enumerate(("north", "south")):
        scene = make_scene("benthic-transect", seed=seed, frames=8, size=(160, 96))
        add_scene(Workspace(), scene.write(tmp_path / name), name)
    brief = ("--set", "epochs=1", "--set", "image_size=64")
    report = json.loads(succeed("train", "detector", "north", "south", "--name", "tiny", *brief))
    assert (report["model"], report["split"]) == ("tiny.pt", "video")
    runs = as_json("run", "north", "south", "--tracker", "sort", "--detector", "tiny.pt")
    assert [run["video"] for run in runs if run["trained_on_video"]] == report["training_videos"]
