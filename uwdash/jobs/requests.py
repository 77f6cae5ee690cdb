"""What can be asked of the workers. The pages, the API and the CLI all ask in these terms."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from uwdash.config import Config
from uwdash.detect.detector import DetectorConfig
from uwdash.scoring.config import ScoreConfig
from uwdash.trackers.core.config import TrackConfig


class RunRequest(Config):
    """Run each config on each video, and score it where there is truth."""

    kind: Literal["run"] = "run"
    videos: tuple[str, ...] = Field(min_length=1)
    """Names or ids."""
    configs: tuple[TrackConfig, ...] = Field(min_length=1)
    detections: str | None = None
    """The name of a set of detections. It can be left out when a video has only one."""
    detector: DetectorConfig | None = None
    frames: str | None = None
    """Track and score only these frames, such as `1-600, 901-1200`."""
    scoring: ScoreConfig = ScoreConfig()
    overlay: bool = False
    """Also draw each run's tracks on its video."""


class RescoreRequest(Config):
    kind: Literal["rescore"] = "rescore"
    pairs: tuple[tuple[str, str], ...]
    """Run ids, each with the id of the basis to score it on."""
    scoring: ScoreConfig = ScoreConfig()


class PreviewRequest(Config):
    """Make the copy of a video that browsers play frame by frame."""

    kind: Literal["preview"] = "preview"
    video: str


class OverlayRequest(Config):
    kind: Literal["overlay"] = "overlay"
    run_id: str
    basis_id: str


class TuneRequest(Config):
    kind: Literal["tune"] = "tune"
    videos: tuple[str, ...] = Field(min_length=1)
    detections: str | None = None
    detector: DetectorConfig | None = None
    search: dict[str, Any]
    """The fields of `uwdash.tuning.TuneConfig`."""


class TrainRequest(Config):
    kind: Literal["train"] = "train"
    model: Literal["detector", "appearance"]
    name: str = Field(pattern=r"^\w[\w. -]{0,99}$")
    """The model's name in the model folder."""
    videos: tuple[str, ...] = Field(min_length=1)
    settings: dict[str, Any] = Field(default_factory=dict)
    """The fields of `DetectorTraining` or `AppearanceTraining`."""


Chore = RescoreRequest | PreviewRequest | OverlayRequest
"""What a page needs in order to draw. Chores never queue behind runs."""

Request = RunRequest | Chore | TuneRequest | TrainRequest

REQUESTS: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="kind")])
