"""What a search is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from uwdash import limits
from uwdash.boxes import Boxes
from uwdash.config import Config
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.frames import FrameRanges

Objective = Literal["hota", "idf1", "mota", "count_f1"]


@dataclass(frozen=True)
class TuningVideo:
    name: str
    footage: Footage
    detections: Boxes
    truth: Boxes
    frames: FrameRanges | None = None
    """The annotated frames. Unset: those that the truth states, else all."""
    taxa: Sequence[str] = ()
    """The annotated taxa. Unset: all."""
    key: str = ""
    """Repeated in the result, to know the video by after a rename."""

    def __post_init__(self) -> None:
        if self.detections.last_frame > self.footage.frame_count:
            raise InputError(
                f"The detections of {self.name} reach frame {self.detections.last_frame:,}, but "
                f"its footage ends at frame {self.footage.frame_count:,}."
            )

    @property
    def scored_frames(self) -> FrameRanges:
        whole = FrameRanges.span(1, self.footage.frame_count)
        stated = self.truth.stated.frames if self.frames is None else self.frames
        return whole if stated is None else stated & whole


class TuneConfig(Config):
    tracker: str
    stride: int = Field(1, ge=1, le=100_000)
    scale: float = Field(1.0, gt=0, le=1)
    objective: Objective = Field("hota", description="The score that the search raises.")
    trials: int = Field(
        100, ge=2, le=limits.TUNING_TRIALS, description="Settings to try, the defaults included."
    )
    seconds: float | None = Field(None, gt=0, description="Start no trial after this long.")
    seed: int = Field(0, ge=0, lt=2**32, description="Decides the trials and the held-out videos.")
    parameters: dict[str, Any] = Field(
        default_factory=dict, description="Values that stay fixed, for the defaults too."
    )
    iou: float = Field(0.5, gt=0, le=1)
    protocol: Literal["trackeval", "motmetrics"] = "trackeval"
