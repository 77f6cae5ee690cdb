"""The real ultralytics path, with one tiny model that these tests train."""

import io
import shutil
import time
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import uwdash
from benchmarks.tiny_detector import train_tiny_detector
from uwdash.detect.detector import DetectorConfig, detect
from uwdash.detect.safe_import import load_yolo
from uwdash.detect.training import trained_on
from uwdash.video import read_frames

pytest.importorskip("timm")
pytestmark = pytest.mark.xdist_group("tiny-detector")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    calls = []
    with redirect_stdout(io.StringIO()) as printed:
        report, (seen, unseen) = train_tiny_detector(
            tmp_path_factory.mktemp("tiny") / "O'Brien [1]",
            lambda done: calls.append((time.thread_time(), done)),
        )
    return SimpleNamespace(
        report=report,
        file=Path(report.model),
        seen=seen,
        unseen=unseen,
        calls=np.array(calls),
        printed=printed.getvalue(),
    )


def own_boxes(file, video, frames):
    """What ultralytics itself finds, one image at a time: corners and score."""
    model = load_yolo(file)
    results = [model(image, conf=0.01, verbose=False)[0] for _, image in read_frames(video, frames)]
    rows = np.concatenate([result.boxes.data.cpu().numpy()[:, :5] for result in results])
    return rows[(rows[:, 2:4] > rows[:, :2]).all(axis=1)]


def test_it_finds_fish_in_a_scene_that_it_has_not_seen(tiny):
    assert tiny.report.validation_videos == [tiny.unseen.name]
    assert tiny.report.metrics["map50"] >= 0.5

    found = detect(tiny.unseen.footage, DetectorConfig(model=str(tiny.file)), range(1, 301, 2))
    tracks = uwdash.track(found, "ocsort", stride=2)
    assert uwdash.score(tiny.unseen.truth, tracks).metrics["recall"] > 0.3
    assert found.species_names == ("animal",)


def test_training_reports_progress_and_leaves_only_the_model_and_its_record(tiny):
    seconds, done = tiny.calls.T
    assert (np.diff(done) >= 0).all() and 0.95 < done[-1] <= 1
    assert np.diff(seconds).max() < 0.5 * (seconds[-1] - seconds[0])
    assert tiny.printed == ""
    assert sorted(f.suffix for f in tiny.file.parent.iterdir() if f.is_file()) == [".json", ".pt"]
    assert not list(tiny.file.parent.glob(".*"))


def test_boxes_equal_those_of_ultralytics_on_the_asked_frames_only(tiny):
    frames, shown = list(range(3, 300, 11)), []
    found = detect(
        tiny.unseen.footage,
        DetectorConfig(model=str(tiny.file)),
        frames,
        on_frame=lambda number, image, boxes: shown.append((number, image.shape, len(boxes))),
    )
    expected = own_boxes(tiny.file, tiny.unseen.footage.video, frames)
    assert np.column_stack([found.xyxy, found.confidence]) == pytest.approx(expected, abs=1e-3)
    assert shown == [(n, (128, 160, 3), (found.frame == n).sum()) for n in frames]
    assert found.confidence.min() < 0.05


def test_a_minimum_size_and_a_floor_keep_the_other_boxes(tiny):
    footage, frames = tiny.unseen.footage, range(1, 300, 30)
    every = detect(footage, DetectorConfig(model=str(tiny.file)), frames)
    config = DetectorConfig(model=str(tiny.file), min_size=30, confidence_floor=0.2)
    long = (every.xyxy[:, 2:] - every.xyxy[:, :2]).max(axis=1) >= 30
    expected = every[long & (every.confidence >= 0.2)]
    assert 0 < len(expected) < len(every)
    assert detect(footage, config, frames).xyxy == pytest.approx(expected.xyxy)


def test_an_onnx_export_in_the_model_folder_gives_its_own_boxes(tiny, tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    monkeypatch.setenv("UWDASH_MODELS", str(tmp_path))
    copy = Path(shutil.copy(tiny.file, tmp_path))
    exported = Path(load_yolo(copy).export(format="onnx", simplify=False))
    frames = [20, 90, 150, 230]
    found = detect(tiny.unseen.footage, DetectorConfig(model=exported.name), frames)
    expected = own_boxes(exported, tiny.unseen.footage.video, frames)
    assert len(found) and found.xyxy == pytest.approx(expected[:, :4], abs=1e-3)


def test_the_record_follows_the_weights(tiny, tmp_path):
    assert trained_on(tiny.file) == {tiny.seen.content_hash}
    for record in tiny.file.parent.glob("*.json"):
        shutil.copy(record, tmp_path)
    (tmp_path / "notes.training.json").write_text("not ours")
    (tmp_path / "tiny.pt").write_bytes(b"other weights")
    assert trained_on(shutil.copy(tiny.file, tmp_path / "renamed.pt")) == {tiny.seen.content_hash}
    assert trained_on(tmp_path / "tiny.pt") == trained_on("motion") == set()
