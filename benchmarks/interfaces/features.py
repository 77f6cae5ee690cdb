"""What is timed, and on how much. It imports no part of uwdash, so that a cold start is cold."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Work = Callable[[], object]
Kind = Literal["boxes", "video", "clip"]

FRAMES: dict[Kind, tuple[int, ...]] = {
    "boxes": (150, 150, 600, 6000),
    "video": (12, 12, 30, 300),
    "clip": (3, 3, 6, 60),
}
"""Of the cold, small, usual and ten-times cases. A clip is for the slowest trackers."""

VIDEO_SIZE = (640, 360)
TRIALS = 10
GIVEN = ("bytetrack", "ocsort")
"""The trackers whose output comes with each case."""


@dataclass(frozen=True)
class Case:
    folder: Path
    frames: int
    boxes: int

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def truth(self) -> Path:
        return self.folder / "gt" / "gt.txt"

    @property
    def detections(self) -> Path:
        return self.folder / "det" / "det.txt"

    @property
    def video(self) -> Path:
        return self.folder / "video.mkv"

    def tracks(self, tracker: str = GIVEN[0]) -> Path:
        return self.folder / "tracks" / tracker / "tracks.parquet"

    def annotations(self, format: str) -> Path:
        """The truth in this format. One of a file a frame comes zipped."""
        return next((self.folder / "formats" / format).iterdir())


@dataclass(frozen=True)
class Feature:
    title: str
    method: str
    kind: Kind
    arguments: tuple[str, ...] = ()
