"""What a tracker is: a parameter model and a function from detections to tracks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from uwdash.boxes import Boxes
from uwdash.config import Config
from uwdash.footage import Footage
from uwdash.progress import Progress, silent


def parameter(
    default: Any,
    description: str,
    *,
    tune: tuple[float, float] | bool = False,
    log: bool = False,
    steps: bool = False,
    **bounds: Any,
) -> Any:
    """A field of a parameter model.

    `tune` is the range that the tuner searches (on a `log` scale), or True for a switch or a
    choice. `steps` marks an age in detection frames, which forms also show in seconds.
    """
    hints: dict[str, Any] = {"tune": tune, "log": log, "steps": steps}
    return Field(default, description=description, json_schema_extra=hints, **bounds)


def threshold(default: float, description: str) -> Any:
    """A detection score."""
    return parameter(default, description, ge=0, le=1, tune=(0.001, 0.9))


def patience(default: int, least: int = 0) -> Any:
    """How many steps a lost track is kept."""
    description = "How long a lost track waits for its animal."
    return parameter(
        default, description, ge=least, le=100_000, tune=(1, 300), log=True, steps=True
    )


class PostProcessing(Config):
    """What can be done to any tracker's output, so that comparisons are fair."""

    fill_gaps: int | None = parameter(
        None,
        "Interpolate gaps of up to this many frames. Unset: none at stride 1, else 3 strides, "
        "and at least 20 frames when smoothing.",
        ge=0,
        le=300_000,
    )
    smooth: bool = parameter(False, "Gaussian-smoothed interpolation (GSI) of each track.")
    link_gap: int = parameter(
        0, "Join broken tracks by their motion, over up to this many frames.", ge=0, le=100_000
    )
    min_length: int = parameter(1, "Drop tracks with fewer boxes than this.", ge=1, le=10**8)
    species_vote: bool = parameter(True, "Name each track by a vote of its detections.")

    def gaps_filled(self, stride: int) -> int:
        if self.fill_gaps is not None:
            return self.fill_gaps
        return max(3 * stride if stride > 1 else 0, 20 if self.smooth else 0)


class TrackerParameters(PostProcessing):
    """Drives a tracker's form, CLI options, API schema, tuning space, docs table and hash."""

    min_confidence: float = threshold(0.1, "Detections below this score never reach the tracker.")

    start_thresholds: ClassVar[tuple[str, ...]] = ()
    """The tracker's own parameters that a detection's score must reach to start a track."""
    other_thresholds: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="after")
    def _follow_a_low_threshold(self) -> Self:
        """Unless it is given, `min_confidence` never undoes the tracker's own threshold."""
        if "min_confidence" not in self.model_fields_set:
            names = ("min_confidence", *self.start_thresholds, *self.other_thresholds)
            object.__setattr__(self, "min_confidence", min(getattr(self, name) for name in names))
        return self

    def appearance_model(self) -> str | None:
        """The model whose embeddings the tracker wants when there is a video."""
        return None

    def wants_camera_motion(self) -> bool:
        return False


@dataclass(frozen=True)
class TrackerInput:
    detections: Boxes
    """Only those on `steps` that reach `min_confidence` and have an area."""
    steps: NDArray[np.int64]
    """The detection frames, empty ones included."""
    last_frame: int
    stride: int
    scale: float
    footage: Footage
    embeddings: NDArray[np.float32] | None = None
    """A unit vector for each detection."""
    camera_motion: NDArray[np.float64] | None = None
    """For each step, the 2x3 warp from the step before it, in full-size pixels."""
    progress: Progress = silent


@dataclass(frozen=True)
class Tracker:
    name: str
    title: str
    summary: str
    parameters: type[TrackerParameters]
    run: Callable[[TrackerInput, Any], Boxes]
    """Returns tracks before post-processing. A box that no detection gave has confidence NaN."""
    version: int = 1
    """Raise it whenever the output changes, or cached runs will outlive the change."""
    video: Literal["unused", "optional", "required"] = "unused"
    visual: bool = False
    """Follows the image with one OpenCV tracker an animal, and so runs in a sweep."""
    uses_future: bool = False
    libraries: tuple[str, ...] = ()
    """Distributions that do its work. Their versions enter the hash."""
    load: Callable[[], object] | None = None
    """Imports what takes seconds to import, so that a run is not charged for it."""
