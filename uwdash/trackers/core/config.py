"""Everything that decides a tracker's output, besides its detections and video."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from uwdash.config import Config
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.trackers.core.registry import get_tracker
from uwdash.trackers.core.tracker import Tracker, TrackerParameters


class TrackConfig(Config):
    tracker: str
    stride: int = Field(1, ge=1, le=100_000)
    scale: float = Field(1.0, gt=0, le=1)
    parameters: dict[str, Any] = Field(default_factory=dict)
    span: tuple[int, int] | None = None
    """The first and last frame to track. Unset: the whole footage."""

    @property
    def definition(self) -> Tracker:
        return get_tracker(self.tracker)

    @property
    def typed_parameters(self) -> TrackerParameters:
        return self.definition.parameters.checked(**self.parameters)

    def sees_video(self, footage: Footage) -> bool:
        return footage.video is not None and self.definition.video != "unused"

    def for_sampling(self, step: int) -> Self:
        """A detector that saw one frame in `step` allows only the multiples of that stride."""
        stride = -(-self.stride // step) * step
        return self if stride == self.stride else self.model_copy(update={"stride": stride})

    def resolved(self, footage: Footage) -> Self:
        """The config with defaults filled in, and without what cannot change the result."""
        if self.definition.video == "required" and footage.video is None:
            raise InputError(f"{self.definition.title} needs the video, and there is none.")
        typed = self.typed_parameters
        parameters = typed.model_dump(mode="json") | {"fill_gaps": typed.gaps_filled(self.stride)}
        whole = self.bounds(footage) == (1, footage.frame_count)
        return self.model_copy(
            update={
                "parameters": parameters,
                "scale": self.scale if self.sees_video(footage) else 1.0,
                "span": None if whole else self.bounds(footage),
            }
        )

    def bounds(self, footage: Footage) -> tuple[int, int]:
        first, last = self.span or (1, footage.frame_count)
        return first, min(last, footage.frame_count)

    def steps(self, footage: Footage) -> NDArray[np.int64]:
        """The detection frames: frame 1 and every `stride`th after it, within the span."""
        first, last = self.bounds(footage)
        return np.arange(first + (1 - first) % self.stride, last + 1, self.stride)
