"""Sweeps of visual trackers.

The whole benchmark is long, mostly because of the plain loop. UWDASH_BENCH_FRAMES=150 runs it on
the first 150 frames of each video. The comparison with decoding always gets a whole minute.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import av
import cv2
import psutil
from platformdirs import user_cache_path

import uwdash
from benchmarks.harness import PUBLIC_DATA, ROOT, Table, best_seconds
from benchmarks.plain_loop import plain_loop
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.footage import Footage
from uwdash.frames import FrameRanges
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.visual.sweep import sweep
from uwdash.video import probe, read_frames

MINUTE = 1800
FRAMES = int(os.environ.get("UWDASH_BENCH_FRAMES", MINUTE))
STRIDES, SCALES = (1, 10, 20), (1, 1 / 2, 1 / 4, 1 / 8)
TRANSECT, PEOPLE = "transect", "mot16-09"
SPEED_TARGETS = {
    ("medianflow", TRANSECT): 5,
    ("medianflow", PEOPLE): 5,
    ("kcf", TRANSECT): 4,
    ("kcf", PEOPLE): 2,
}


@dataclass(frozen=True)
class Clip:
    name: str
    footage: Footage
    truth: Boxes
    detections: Boxes

    @classmethod
    def at(cls, name: str, folder: Path) -> Self:
        footage = probe(folder / "video.mp4")
        truth, detections = (uwdash.read_boxes(folder / n / f"{n}.txt") for n in ("gt", "det"))
        return cls(name, footage, truth, detections)

    def first(self, frames: int) -> Self:
        footage = replace(self.footage, frame_count=min(frames, self.footage.frame_count))
        return replace(self, footage=footage)

    def grid(
        self, tracker: str, strides: Sequence[int] = STRIDES, scales: Sequence[float] = SCALES
    ) -> list[TrackConfig]:
        return [
            TrackConfig(tracker=tracker, stride=stride, scale=scale).resolved(self.footage)
            for stride in strides
            for scale in scales
        ]

    def plainly(self, configs: list[TrackConfig]) -> list[Boxes]:
        return [plain_loop(self.footage, config, self.detections) for config in configs]

    def swept(self, configs: list[TrackConfig]) -> list[Boxes]:
        runs = [(config, self.detections) for config in configs]
        tracks = []
        for outcome in sorted(sweep(self.footage, runs), key=lambda outcome: outcome.index):
            assert outcome.tracks is not None, outcome.error
            tracks.append(outcome.tracks)
        return tracks

    def hota(self, tracks: Boxes) -> float:
        frames = FrameRanges.span(1, self.footage.frame_count)
        return 100 * uwdash.score(self.truth, tracks, frames=frames).metrics["hota"]


def run() -> list[Table]:
    transect = Clip.at(TRANSECT, rendered_transect(FRAMES))
    clips = [transect, Clip.at(PEOPLE, PUBLIC_DATA / "videos" / PEOPLE).first(FRAMES)]
    minute = Clip.at(TRANSECT, rendered_transect(MINUTE))
    transect.swept(transect.first(2).grid("medianflow", [1], [1]))  # compiles
    return [*grids(clips), beside_decoding(minute), memory(transect)]


def rendered_transect(frames: int) -> Path:
    folder = user_cache_path("uwdash") / "benchmarks" / f"transect-1080p-{frames}"
    scene = make_scene("benthic-transect", frames=frames, size=(1920, 1080), in_view=5)
    # A change in the renderer shows in the truth, and the video is made again.
    is_current = (folder / "video.mp4").exists() and (
        uwdash.read_boxes(folder / "gt" / "gt.txt").xyxy.sum() == scene.truth.xyxy.sum()
    )
    return scene.write(folder, video=not is_current)


def timed(work: Callable[[], list[Boxes]]) -> tuple[list[Boxes], float, float]:
    """The result, its wall time, and the CPU time of this process and its children."""
    start, cpu = time.perf_counter(), sum(os.times()[:4])
    return work(), time.perf_counter() - start, sum(os.times()[:4]) - cpu


def grids(clips: list[Clip]) -> list[Table]:
    speed, agreement = [], []

    def compare(clip: Clip, configs: list[TrackConfig]) -> list[float]:
        plain, *plain_seconds = timed(partial(clip.plainly, configs))
        ours, *our_seconds = timed(partial(clip.swept, configs))
        gaps = [abs(clip.hota(a) - clip.hota(b)) for a, b in zip(plain, ours, strict=True)]
        title, frames = configs[0].definition.title, clip.footage.frame_count
        agreement.append([title, clip.name, frames, len(configs), "0.5", f"{max(gaps):.2f}"])
        return plain_seconds + our_seconds

    for tracker in ("medianflow", "kcf"):
        for clip in clips:
            configs = clip.grid(tracker)
            plain, plain_cpu, ours, our_cpu = compare(clip, configs)
            speed.append(
                [
                    configs[0].definition.title,
                    clip.name,
                    clip.footage.frame_count,
                    f"{plain:.1f} ({plain_cpu:.0f})",
                    f"{ours:.1f} ({our_cpu:.0f})",
                    f"{SPEED_TARGETS[tracker, clip.name]}x",
                    f"{plain / ours:.1f}x",
                ]
            )
    for tracker in ("tld", "mosse", "csrt"):
        for clip in (clip.first(25) for clip in clips):
            compare(clip, clip.grid(tracker, [10], [1 / 4]))
    return [
        Table(
            "A grid of 3 strides and 4 scales",
            "Strides 1, 10 and 20 at scales 1, 1/2, 1/4 and 1/8 of 1080p, with default parameters. "
            "The transect is simulated, with about five animals in view; mot16-09 is real video of "
            "people with real detections. The plain loop (`benchmarks/plain_loop.py`) takes one "
            "config at a time, with OpenCV's default threads. The sweep uses every core, and its "
            "time includes starting its process. One run each: wall seconds, with CPU seconds in "
            f"brackets. The length is set by `UWDASH_BENCH_FRAMES` ({FRAMES}; a minute is 1800).",
            ["Tracker", "Video", "Frames", "Plain loop", "Sweep", "Target", "Measured"],
            speed,
        ),
        Table(
            "Agreement with the plain loop",
            "The largest difference in HOTA points over the configs. MedianFlow and KCF are the "
            "runs above. The other three take no short cut, and are checked on an excerpt at "
            "stride 10 and scale 1/4.",
            ["Tracker", "Video", "Frames", "Configs", "Target", "Largest difference"],
            agreement,
        ),
    ]


def beside_decoding(clip: Clip) -> Table:
    video, frames = clip.footage.video, clip.footage.frame_count
    assert video

    def opencv() -> None:
        capture = cv2.VideoCapture(str(video))
        for _ in range(frames):
            capture.read()

    rivals: dict[str, Callable[[], object]] = {
        "OpenCV": opencv,
        "PyAV": lambda: sum(1 for _ in read_frames(video, threads=0)),
    }
    for stride in STRIDES:
        rivals[str(stride)] = partial(clip.swept, clip.grid("medianflow", [stride], [1 / 8]))
    seconds = best_seconds(rivals, rounds=1)
    decoding = min(seconds.pop("OpenCV"), seconds.pop("PyAV"))
    return Table(
        "MedianFlow alone at scale 1/8",
        f"On {frames} frames of the simulated transect. Decoding is the quicker of OpenCV and PyAV "
        "at reading every frame as BGR on all cores. Wall seconds, best of two.",
        ["Stride", "Decoding", "Run", "Target", "Measured"],
        [
            [stride, f"{decoding:.2f}", f"{ours:.2f}", "1.3x at most", f"{ours / decoding:.2f}x"]
            for stride, ours in seconds.items()
        ],
    )


def memory(clip: Clip) -> Table:
    rows = []
    for repeats in (1, 10):
        with TemporaryDirectory() as folder:
            write_repeated(clip, repeats, Path(folder))
            peak = peak_bytes([sys.executable, "-m", "benchmarks.bench_sweeps", folder])
        rows.append([repeats * clip.footage.frame_count, "2048", f"{peak / 2**20:.0f}"])
    return Table(
        "Peak memory",
        "MedianFlow at stride 10 and the four scales, on the simulated transect and on the same "
        "repeated ten times. The resident memory of a fresh caller and all its children, summed "
        "every 50 ms.",
        ["Frames", "Target, MiB", "Measured, MiB"],
        rows,
    )


def write_repeated(clip: Clip, repeats: int, folder: Path) -> None:
    length, detections = clip.footage.frame_count, clip.detections
    copies = [replace(detections, frame=detections.frame + n * length) for n in range(repeats)]
    uwdash.write_boxes(Boxes.concat(copies), folder / "det.txt")
    with av.open(str(folder / "video.mp4"), "w") as out:
        for n in range(repeats):
            with av.open(str(clip.footage.video)) as source:
                stream = source.streams.video[0]
                copy = out.streams.video[0] if n else out.add_stream_from_template(stream)
                for packet in source.demux(stream):
                    if packet.pts is not None and packet.dts is not None and stream.duration:
                        packet.pts += n * stream.duration
                        packet.dts += n * stream.duration
                        packet.stream = copy
                        out.mux(packet)


def peak_bytes(command: list[str]) -> int:
    peak = 0
    with subprocess.Popen(command, cwd=ROOT) as caller:
        parent = psutil.Process(caller.pid)
        while caller.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.05)
    assert caller.returncode == 0
    return peak


def sweep_folder(folder: Path) -> None:
    detections = uwdash.read_boxes(folder / "det.txt")
    clip = Clip(TRANSECT, probe(folder / "video.mp4"), Boxes.empty(), detections)
    clip.swept(clip.grid("medianflow", [10]))


if __name__ == "__main__":
    sweep_folder(Path(sys.argv[1]))
