"""All the matchings of one video, each made once, when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uwdash.matching import Ints
from uwdash.scoring.causes import FalsePositives, false_positives
from uwdash.scoring.clear import Clear, clear
from uwdash.scoring.config import ScoreConfig
from uwdash.scoring.hota import Hota, hota
from uwdash.scoring.outcomes import Outcomes, count_outcomes
from uwdash.scoring.overlaps import EPSILON, Overlaps


@dataclass(frozen=True, eq=False)
class Evaluation:
    overlaps: Overlaps
    config: ScoreConfig
    by_species: bool
    """Score each species on its own, so that a match needs the right name."""

    @cached_property
    def allowed(self) -> Overlaps:
        return self.overlaps.rightly_named() if self.by_species else self.overlaps

    @cached_property
    def candidates(self) -> Overlaps:
        return self._close(self.allowed)

    @cached_property
    def clear(self) -> Clear:
        return clear(self.candidates, self.config.protocol, self.by_species)

    @cached_property
    def identified(self) -> Ints:
        """The truth rows that their animal's own track covers (Ristani et al.'s IDTP)."""
        pairs = self.candidates
        if self.config.protocol == "trackeval" and (pairs.iou < self.config.iou).any():
            pairs = pairs.where(pairs.iou >= self.config.iou)  # here TrackEval allows no epsilon
        own = np.zeros(len(pairs.link_animal), np.bool_)
        own[pairs.best_links(pairs.frames_by_link().astype(np.float64))] = True
        return pairs.truth_row[own[pairs.link]]

    @cached_property
    def hota(self) -> Hota:
        return hota(self.allowed)

    @cached_property
    def outcomes(self) -> Outcomes:
        return count_outcomes(self.allowed)

    @cached_property
    def false_positives(self) -> FalsePositives:
        close = self._close(self.overlaps) if self.by_species else self.candidates
        return false_positives(self.overlaps, close, self.clear.matches)

    def _close(self, pairs: Overlaps) -> Overlaps:
        if self.config.protocol == "motmetrics":
            return pairs.where(1 - pairs.iou <= 1 - self.config.iou)
        return pairs.where(pairs.iou >= self.config.iou - EPSILON)
