"""What is known of the footage that boxes belong to."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_FPS = 30.0


@dataclass(frozen=True)
class Footage:
    frame_count: int
    size: tuple[int, int] | None = None
    """Width and height of the upright image. Always known when there is a video."""
    fps: float = DEFAULT_FPS
    video: Path | None = None
    """A video file or a folder of images. A sequence with no video is valid."""

    @property
    def minutes(self) -> float:
        return self.frame_count / self.fps / 60
