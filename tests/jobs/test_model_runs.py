"""Runs whose detections come from a real, though untrained, ultralytics model."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.workspace.samples import add_scene, finished, request
from uwdash.detect.detector import DetectorConfig, detect
from uwdash.detect.safe_import import import_extra
from uwdash.hashing import hash_file
from uwdash.jobs import detection
from uwdash.jobs.plan import plan_runs
from uwdash.jobs.runner import Runner
from uwdash.video.encode import VideoWriter
from uwdash.workspace import Workspace, cleanup

pytest.importorskip("timm")
pytestmark = pytest.mark.xdist_group("model-runs")


@pytest.fixture(scope="module")
def detector(tmp_path_factory):
    import_extra("torch").manual_seed(0)
    file = tmp_path_factory.mktemp("models") / "untrained.pt"
    import_extra("ultralytics").YOLO("yolov8n.yaml").save(file)
    return DetectorConfig(model=str(file), image_size=32, confidence_floor=0.0001)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    """One worker for all of these tests, since each has to import PyTorch."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UWDASH_CORES", "1")
        with Runner(Workspace(tmp_path_factory.mktemp("workspace"))) as runner:
            yield runner


@pytest.fixture
def workspace(runner, scene_folder):
    workspace = runner.workspace
    video = add_scene(workspace, scene_folder)
    yield workspace
    cleanup.delete(workspace, cleanup.video_deletion(workspace, video))
    cleanup.free_space(workspace, detector_output=True)


def passes(workspace):
    """The frames of each pass of the detector."""
    files = workspace.artifacts.files("detections")
    return {json.loads(file.read_bytes())["frames"] for file in files if file.suffix == ".json"}


def run(runner, detector, stride):
    [done] = finished(runner, "sort", strides=(stride,), detector=detector, frames="1-13")
    return done


def test_a_smaller_stride_later_detects_only_the_new_frames(runner, workspace, detector):
    run(runner, detector, 4)
    assert passes(workspace) == {"1-13/4"}
    run(runner, detector, 2)
    run(runner, detector, 6)
    assert passes(workspace) == {"1-13/4", "3-11/4"}


def test_freed_detections_are_not_remembered(runner, workspace, detector):
    run(runner, detector, 1)
    cleanup.free_space(workspace, detector_output=True)
    run(runner, detector, 4)
    run(runner, detector, 2)
    assert passes(workspace) == {"1-13/4", "3-11/4"}


def test_a_long_video_is_detected_in_pieces(runner, workspace, detector, tmp_path):
    frames = 2 * detection.PIECE_FRAMES + 1
    with VideoWriter(tmp_path / "long.mp4", (32, 32), 30) as writer:
        for frame in range(frames):
            writer.write(np.full((32, 32, 3), frame % 256, np.uint8))
    video = add_scene(workspace, tmp_path / "long.mp4", "long")
    asked = {"videos": ("long",), "strides": (1000,), "detector": detector}
    finished(runner, "sort", **asked)
    assert passes(workspace) == {"1-2001/1000", "3001-5001/1000", "6001"}

    [planned] = plan_runs(workspace, request("sort", **asked))
    joined, _ = planned.stage.detections(workspace.artifacts)
    whole = detect(workspace.footage(video), detector, range(1, frames + 1, 1000))
    assert set(joined.frame) == set(range(1, frames + 1, 1000))
    assert np.array_equal(joined.frame, whole.frame)


def test_a_run_on_the_models_training_footage_is_marked(runner, workspace, detector):
    assert not run(runner, detector, 12)["trained_on_video"]
    weights = Path(detector.model)
    record = {"weights": hash_file(weights), "trained_on": [workspace.video("reef").content_hash]}
    weights.with_suffix(".training.json").write_text(json.dumps(record))
    assert run(runner, detector, 6)["trained_on_video"]
