"""The detections that a run tracks: an imported set, or a detector's, cached piece by piece."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes, Stated
from uwdash.detect.detector import DetectorConfig
from uwdash.files import replacing
from uwdash.footage import Footage
from uwdash.frames import FrameRanges
from uwdash.hashing import hash_of
from uwdash.jobs.pulse import Pulse
from uwdash.jobs.status import LIVE_FRAME
from uwdash.workspace.artifacts import Artifacts

PIECE_FRAMES = 3000
LIVE_SECONDS = 0.4
LIVE_WIDTH = 960

Frames = NDArray[np.int64]


@dataclass(frozen=True)
class ImportedDetections:
    key: str

    def load(self, artifacts: Artifacts, frames: Frames) -> tuple[Boxes, dict[str, float]]:
        return artifacts.boxes("inputs", self.key), {}


@dataclass(frozen=True)
class DetectorOutput:
    """A long video is cut into pieces, which are detected side by side.

    Each piece lists its passes, so a smaller stride later adds a pass over the new frames only.
    """

    key: str
    footage: Footage
    config: DetectorConfig

    def pieces(self, frames: Frames) -> dict[str, Frames]:
        """The frames to detect in each piece, by the piece's key."""
        if not self.config.frames_are_independent:
            return {hash_of(self.key): np.arange(1, self.footage.frame_count + 1)}
        numbers, starts = np.unique((frames - 1) // PIECE_FRAMES, return_index=True)
        parts = np.split(frames, starts[1:])
        return {hash_of(self.key, int(n)): part for n, part in zip(numbers, parts, strict=False)}

    def missing(self, artifacts: Artifacts, piece: str, frames: Frames) -> Frames:
        for _, summary in _passes(artifacts, piece):
            frames = frames[~FrameRanges.parse(summary["frames"]).contains(frames)]
        return frames

    def detect(self, artifacts: Artifacts, piece: str, frames: Frames, pulse: Pulse) -> None:
        from uwdash.detect.detector import detect
        from uwdash.jobs.stopwatch import Stopwatch

        with pulse.holding(artifacts.lock(piece)):
            frames = self.missing(artifacts, piece, frames)
            if not len(frames):
                return
            live = _LiveFrame(pulse.file.with_name(LIVE_FRAME), self.footage)
            stopwatch = Stopwatch()
            boxes = detect(self.footage, self.config, frames, pulse, live)
            summary = {"frames": str(FrameRanges.of(frames)), **stopwatch.read()}
            key = hash_of(piece, len(_passes(artifacts, piece)))
            artifacts.write_boxes("detections", key, boxes)
            artifacts.write_summary("detections", key, summary)

    def load(self, artifacts: Artifacts, frames: Frames) -> tuple[Boxes, dict[str, float]]:
        """The boxes on these frames, and what they would have cost a run on its own."""
        tables, decode, detect = [], 0.0, 0.0
        for piece, wanted in self.pieces(frames).items():
            passes = _passes(artifacts, piece)
            decode += max(summary["decode_seconds"] for _, summary in passes)
            for key, summary in passes:
                done = FrameRanges.parse(summary["frames"])
                detect += summary["work_seconds"] * done.contains(wanted).sum() / len(done)
                tables.append(artifacts.boxes("detections", key))
        boxes = replace(Boxes.concat(tables), stated=Stated())
        seconds = {"decode_seconds": decode, "detect_seconds": float(detect)}
        return boxes[np.isin(boxes.frame, frames)], seconds


DetectionSource = ImportedDetections | DetectorOutput


def _passes(artifacts: Artifacts, piece: str) -> list[tuple[str, dict[str, Any]]]:
    passes: list[tuple[str, dict[str, Any]]] = []
    while artifacts.has("detections", key := hash_of(piece, len(passes))):
        passes.append((key, artifacts.summary("detections", key)))
    return passes


@dataclass
class _LiveFrame:
    file: Path
    footage: Footage
    shown: float = float("-inf")

    def __call__(self, frame: int, image: NDArray[np.uint8], boxes: Boxes) -> None:
        if time.monotonic() - self.shown < LIVE_SECONDS or self.footage.size is None:
            return
        from uwdash.video.crops import jpeg
        from uwdash.video.overlay import draw_boxes
        from uwdash.video.pixels import resized, scaled_size

        self.shown = time.monotonic()
        scale = min(1.0, LIVE_WIDTH / self.footage.size[0])
        image = draw_boxes(resized(image, scaled_size(self.footage.size, scale)), boxes, scale)
        with replacing(self.file) as draft:
            draft.write_bytes(jpeg(image))
