"""Tracks and scores one part of the footage again and again, looking at its video only once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from uwdash.progress import Progress
from uwdash.scoring import score
from uwdash.scoring.result import ScoreResult
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import run_tracker, tracker_input, wanted_cues
from uwdash.trackers.core.sampling import sampling_step
from uwdash.tuning.config import TuneConfig
from uwdash.tuning.split import Part


class Bench:
    """`least_confidence` is the lowest `min_confidence` that any trial can have."""

    def __init__(
        self, part: Part, config: TuneConfig, least_confidence: float, alive: Progress
    ) -> None:
        self.part, self.config = part, config
        self._step = sampling_step(part.video.detections)
        widest = self._track_config({"min_confidence": least_confidence})
        self._given = tracker_input(part.video.detections, part.video.footage, widest, alive)
        self._cues: dict[tuple[str, str | None], NDArray[Any]] = {}

    def score(self, parameters: Mapping[str, Any]) -> ScoreResult:
        video, config = self.part.video, self._track_config(parameters)
        kept = self._given.detections.confidence >= config.parameters["min_confidence"]
        cues = self._cues_for(config)
        if "embeddings" in cues:
            cues["embeddings"] = cues["embeddings"][kept]
        given = replace(self._given, detections=self._given.detections[kept.nonzero()[0]])
        return score(
            video.truth,
            run_tracker(given, config, cues),
            iou=self.config.iou,
            protocol=self.config.protocol,
            frames=self.part.frames,
            taxa=video.taxa,
        )

    def _track_config(self, parameters: Mapping[str, Any]) -> TrackConfig:
        config = TrackConfig(
            tracker=self.config.tracker,
            stride=self.config.stride,
            scale=self.config.scale,
            parameters={**self.config.parameters, **parameters},
            span=(self.part.frames.first, self.part.frames.last),
        )
        return config.for_sampling(self._step).resolved(self.part.video.footage)

    def _cues_for(self, config: TrackConfig) -> dict[str, NDArray[Any]]:
        cues = {}
        for name, compute in wanted_cues(config, self.part.video.footage).items():
            model = config.typed_parameters.appearance_model() if name == "embeddings" else None
            if (name, model) not in self._cues:
                self._cues[name, model] = compute(self._given)
            cues[name] = self._cues[name, model]
        return cues
