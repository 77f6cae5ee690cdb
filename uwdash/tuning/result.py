"""What a search reports. All of it is ready for JSON."""

from typing import Any, Literal

from uwdash.config import Config
from uwdash.tuning.config import TuneConfig


class Stretch(Config):
    """Some frames of one video."""

    video: str
    key: str
    frames: str
    animals: int


class Scores(Config):
    """The best trial's parameters beside the defaults, on the same footage."""

    footage: list[Stretch]
    tuned: float
    default: float
    tuned_metrics: dict[str, Any]
    default_metrics: dict[str, Any]


class Trial(Config):
    number: int
    """Counts from 1. Trial 1 is the defaults."""
    value: float | None
    """On the search's footage. None where the tracker refused the parameters."""
    parameters: dict[str, Any]


class TuneResult(Config):
    config: TuneConfig
    best_parameters: dict[str, Any]
    """The searched values of the best trial with the fixed ones: a preset."""
    held_out: Scores
    """The figures to report."""
    search: Scores
    """These flatter the tuned parameters, which were chosen to make them high."""
    split: Literal["videos", "time"]
    shared_animals: int
    """Animals in view on both sides of a split in time. Zero wherever the footage allows."""
    split_note: str
    helped: bool
    """Whether to prefer the tuned parameters to the defaults."""
    verdict: str
    importances: dict[str, float]
    """Each searched parameter's share, largest first. Empty after too few trials to tell."""
    trials: list[Trial]
    seconds: float
