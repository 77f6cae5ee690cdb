"""Detectors, appearance, camera motion and the renderer."""

import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

import uwdash
from benchmarks.harness import PUBLIC_DATA, Table, best_seconds
from benchmarks.tiny_detector import rendered, train_tiny_detector
from uwdash.demo import make_scene
from uwdash.detect.appearance import describe
from uwdash.detect.camera import camera_motion
from uwdash.detect.detector import DetectorConfig, detect
from uwdash.detect.safe_import import load_yolo
from uwdash.footage import Footage
from uwdash.resources import DEMO_DATA
from uwdash.video import decode_seconds, probe, read_frames


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        return [_model_table(Path(folder)), _motion_table(), _stage_table()]


def _model_table(folder: Path) -> Table:
    report, _ = train_tiny_detector(folder)
    footage = rendered(make_scene("fish-pass", 3, 120), folder).footage
    return Table(
        "Detect and track",
        "Simulated data: 120 frames of a 960x540 fish pass, with a yolov8n trained here on another "
        f"(mAP50 {report.metrics['map50']:.2f} on a third, small fish ignored). On the processor. "
        "Each loads the model once. The floor decodes the needed frames and predicts on each; the "
        "other two also run ByteTrack. Target: at most 1.2x the floor.",
        ["Image size", "Stride", "Floor", "uwdash", "uwdash / floor", "ultralytics `model.track`"],
        [_model_row(Path(report.model), footage, *case) for case in ((160, 1), (640, 8))],
    )


def _model_row(file: Path, footage: Footage, size: int, stride: int) -> list[object]:
    frames = range(1, footage.frame_count + 1, stride)
    config = DetectorConfig(model=str(file), image_size=size)

    def floor() -> None:
        model = load_yolo(file)
        for _, image in read_frames(str(footage.video), frames):
            model.predict(image, imgsz=size, conf=config.confidence_floor, verbose=False)

    def ours() -> None:
        uwdash.track(detect(footage, config, frames), "bytetrack", stride=stride)

    def theirs() -> None:
        options = {"tracker": "bytetrack.yaml", "imgsz": size, "vid_stride": stride}
        list(load_yolo(file).track(footage.video, stream=True, verbose=False, **options))

    best = best_seconds({"floor": floor, "ours": ours, "theirs": theirs}, rounds=1)
    times = [f"{seconds:.2f} s" for seconds in best.values()]
    return [size, stride, *times[:2], f"{best['ours'] / best['floor']:.2f}x", times[2]]


def _motion_table() -> Table:
    clips = [
        probe(PUBLIC_DATA / "clips" / f"counter-{name}.mp4") for name in ("salmon", "weed-only")
    ]
    rows = []
    for min_size in (0, 80, 120, 200):
        salmon, weed = (
            uwdash.track(detect(clip, DetectorConfig(min_size=min_size)), "bytetrack")
            for clip in clips
        )
        longest = np.bincount(salmon.between(100, 130).id, minlength=1).max()
        rows.append([min_size or "default", longest, len(set(salmon.id)), len(set(weed.id))])
    return Table(
        "The motion detector at a fish counter",
        "Real footage without truth: two 640x400 clips with waving weed, one with a salmon about "
        "450 pixels long in frames 100 to 130. Tracked by ByteTrack at its defaults. The detector "
        "was developed with these clips in view. Target: one track covers most of those 31 frames, "
        "and with a minimum size the other clip gives none.",
        ["Minimum size", "Longest track in those frames", "Tracks, salmon", "Tracks, weed only"],
        rows,
    )


def _stage_table() -> Table:
    fish, transect = (
        probe(DEMO_DATA / name / "video.mp4") for name in ("fish-pass", "benthic-transect")
    )
    boxes = uwdash.read_boxes(DEMO_DATA / "benthic-transect" / "det" / "det.txt").between(1, 200)
    describe(transect, boxes[:1])  # Compiles.
    frames = np.arange(1, 201)
    images = make_scene("benthic-transect", size=(1920, 1080), in_view=5).images()
    next(images)  # Lays the sediment.

    def million_boxes() -> int:
        scene = make_scene("benthic-transect", frames=27_000, in_view=38)
        return len(scene.truth) + len(scene.detections)

    stages: list[tuple[str, Callable[[], object], int]] = [
        ("Motion detector, a 960x540 frame", lambda: detect(fish, DetectorConfig(), frames), 200),
        ("Colour and texture, a box", lambda: describe(transect, boxes), len(boxes)),
        ("Camera motion, a step at stride 1", lambda: camera_motion(transect, frames), 200),
        ("Renderer, a 1080p frame", lambda: sum(1 for _ in islice(images, 60)), 60),
        ("Truth and detections, 27,000 frames with 38 animals in view", million_boxes, 1),
    ]
    return Table(
        "The cost of each stage",
        "Simulated data. CPU time, without decoding.",
        ["Work", "Milliseconds"],
        [[name, f"{1000 * _work_seconds(work) / count:,.2f}"] for name, work, count in stages],
    )


def _work_seconds(work: Callable[[], object]) -> float:
    start = time.process_time() - decode_seconds()
    work()
    return time.process_time() - decode_seconds() - start
