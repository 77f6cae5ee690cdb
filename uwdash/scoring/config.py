"""The settings that change a score."""

from typing import Literal

from pydantic import Field

from uwdash.config import Config

SCORING_VERSION = 1


class ScoreConfig(Config):
    iou: float = Field(
        0.5, gt=0, le=1, title="IoU threshold", description="The overlap that makes a match."
    )
    protocol: Literal["trackeval", "motmetrics"] = Field(
        "trackeval",
        title="Protocol",
        description="MOTChallenge's official scoring, or matching by py-motmetrics.",
    )
    match_species: bool = Field(
        False, title="Match species", description="A match needs the right name too."
    )
