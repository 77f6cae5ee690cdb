"""What 25,000 hours of video cost."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pyarrow.parquet

import uwdash
from benchmarks.harness import PUBLIC_DATA, Table
from uwdash.demo import make_scene
from uwdash.detect.detector import DetectorConfig, detect
from uwdash.detect.safe_import import import_extra, import_ultralytics
from uwdash.footage import Footage
from uwdash.video import decode_seconds, probe, read_frames
from uwdash.video.preview import write_preview
from uwdash.workspace import Workspace

HOURS, FPS = 25_000, 30
FRAMES = HOURS * 3600 * FPS
STRIDES = (1, 10)
VIDEO = PUBLIC_DATA / "videos" / "mot16-09" / "video.mp4"
SCENE_FRAMES, DETECTED_FRAMES = 9000, 40

Rates = dict[str, float]
"""For each frame of the footage, detected or not."""


def run() -> list[Table]:
    torch = import_extra("torch")
    threads = torch.get_num_threads(), cv2.getNumThreads()
    try:
        torch.set_num_threads(1)
        cv2.setNumThreads(1)
        with tempfile.TemporaryDirectory() as folder:
            return _tables(Path(folder))
    finally:
        torch.set_num_threads(threads[0])
        cv2.setNumThreads(threads[1])


def _tables(folder: Path) -> list[Table]:
    footage, model = probe(VIDEO), folder / "untrained.pt"
    import_ultralytics().YOLO("yolov8n.yaml").save(model)
    network = _network_seconds(footage, model)
    times = [_seconds(footage, network, stride) for stride in STRIDES]
    sizes = [_results_bytes(folder, stride) for stride in STRIDES]
    write_preview(footage, preview := folder / "preview.mp4")
    for name, file in (("The video itself", VIDEO), ("Previews, if all are watched", preview)):
        for size in sizes:
            size[name] = file.stat().st_size / footage.frame_count
    return [
        Table(
            "Processor time",
            f"{HOURS:,} hours of 1080p at {FPS} frames/s are {FRAMES / 1e9:g} billion frames. Each "
            "rate is the CPU time of one thread, measured in this run and multiplied up. Decoding "
            "and both detectors ran on real H.264 video from a fixed camera (mot16-09). The "
            "network has untrained weights: it does the arithmetic of a trained one, and finds no "
            "boxes to sort. Trackers ran without images, on five simulated minutes with about "
            "seven animals in view. "
            "At stride 10 the decoder skips only the frames that no other depends on. "
            "Other codecs, bit rates and processors will differ. There is no figure for a GPU, "
            "since none was measured. This is an estimate, and has no target.",
            [
                "Stage",
                *(f"{unit}, stride {s}" for s in STRIDES for unit in ("ms a frame", "Core-hours")),
            ],
            [
                [stage, *(cell for of in times for cell in _time_cells(of[stage]))]
                for stage in times[0]
            ],
        ),
        Table(
            "Storage",
            "The sizes of the files from that video and that simulation, multiplied up. Tracks are "
            "those of one run. Events exist only where there is truth. A preview is made only for "
            "a video that is opened in the player and that browsers cannot play as it is.",
            ["What", *(f"GB, stride {stride}" for stride in STRIDES)],
            [[name, *(f"{of[name] * FRAMES / 1e9:,.0f}" for of in sizes)] for name in sizes[0]],
        ),
    ]


def _time_cells(seconds: float) -> list[str]:
    return [f"{seconds * 1000:,.3f}", f"{seconds * FRAMES / 3600:,.0f}"]


def _seconds(footage: Footage, network: float, stride: int) -> Rates:
    frames, count = np.arange(1, footage.frame_count + 1, stride), footage.frame_count
    before = decode_seconds()
    for _ in read_frames(VIDEO, frames):
        pass
    decoding = (decode_seconds() - before) / count
    some = frames[: 3 * DETECTED_FRAMES]
    motion = _work_seconds(partial(detect, footage, DetectorConfig(), some)) / some[-1]
    detections, tracking = make_scene("benthic-transect", 1, SCENE_FRAMES).detections, {}
    for tracker in ("bytetrack", "remora"):
        track = partial(uwdash.track, detections, tracker, stride=stride)
        track()
        tracking[tracker] = _work_seconds(track) / SCENE_FRAMES
    return {
        "Decoding": decoding,
        "Motion detector": motion,
        "YOLOv8n at 640 px": network / stride,
        "ByteTrack": tracking["bytetrack"],
        "Remora": tracking["remora"],
        "**Decoding, motion detector and Remora**": decoding + motion + tracking["remora"],
        "**Decoding, YOLOv8n and Remora**": decoding + network / stride + tracking["remora"],
    }


def _network_seconds(footage: Footage, model: Path) -> float:
    """For a detected frame, counted from the first, so that loading the model is left out."""
    clock: list[float] = []
    config, frames = DetectorConfig(model=str(model), image_size=640), range(1, DETECTED_FRAMES + 1)
    detect(footage, config, frames, on_frame=lambda *_: clock.append(_work_clock()))
    return (clock[-1] - clock[0]) / (len(clock) - 1)


def _results_bytes(folder: Path, stride: int) -> Rates:
    scene, artifacts = make_scene("benthic-transect", 1, SCENE_FRAMES), Workspace(folder).artifacts
    detections = scene.detections[(scene.detections.frame - 1) % stride == 0]
    tracks = uwdash.track(detections, "remora", stride=stride)
    sizes = {}
    for name, boxes in (("Detections", detections), ("Tracks", tracks)):
        sizes[name] = (
            artifacts.path("inputs", artifacts.add_input(boxes), ".parquet").stat().st_size
        )
    pyarrow.parquet.write_table(uwdash.score(scene.truth, tracks).event_columns, folder / "events")
    sizes["Events"] = (folder / "events").stat().st_size
    return {name: size / SCENE_FRAMES for name, size in sizes.items()}


def _work_clock() -> float:
    return time.process_time() - decode_seconds()


def _work_seconds(work: Callable[[], object]) -> float:
    start = _work_clock()
    work()
    return _work_clock() - start
