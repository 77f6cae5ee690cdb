"""The tracking stage, as workers run it: one run, or a sweep that shares one decode."""

import os
import platform
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from filelock import Timeout
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.footage import Footage
from uwdash.hashing import hash_boxes
from uwdash.jobs.detection import DetectionSource
from uwdash.jobs.pulse import Pulse
from uwdash.jobs.stopwatch import Stopwatch, timed_warm
from uwdash.progress import Progress
from uwdash.trackers.core.advice import explain_empty
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import Cue, run_tracker, tracker_input, wanted_cues
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.workspace.artifacts import Artifacts, atomic
from uwdash.zones import Zone, outside_zones

Outcomes = dict[str, str | None]
"""For each key that this task computed: None, or why it failed."""


@dataclass(frozen=True)
class TrackStage:
    key: str
    footage: Footage
    config: TrackConfig
    source: DetectionSource
    zones: tuple[Zone, ...]
    cue_keys: dict[str, str]

    def detections(self, artifacts: Artifacts) -> tuple[Boxes, dict[str, float]]:
        boxes, seconds = self.source.load(artifacts, self.config.steps(self.footage))
        return outside_zones(boxes, self.zones), seconds


def track(artifacts: Artifacts, stage: TrackStage, pulse: Pulse) -> Outcomes:
    with pulse.holding(artifacts.lock(stage.key)):
        if artifacts.has("tracks", stage.key):
            return {}
        detections, detecting = stage.detections(artifacts)
        given = tracker_input(detections, stage.footage, stage.config)
        wanted = wanted_cues(stage.config, stage.footage)
        cues, costs = {}, []
        for index, (name, compute) in enumerate(wanted.items()):
            key = stage.cue_keys[name]
            with pulse.holding(artifacts.lock(key)):
                cues[name] = _cue(
                    artifacts, key, compute, given, pulse.part(index, len(wanted) + 1)
                )
            costs.append(artifacts.summary("cues", key))
        given = replace(given, progress=pulse.part(len(wanted), len(wanted) + 1))
        if load := stage.config.definition.load:
            load()
        tracks, seconds = timed_warm(lambda: run_tracker(given, stage.config, cues))
        costs.append(seconds)
        decode = max(cost["decode_seconds"] for cost in costs)
        work = sum(cost["work_seconds"] for cost in costs)
        _store(artifacts, stage, tracks, detections, detecting, decode, work)
    return {stage.key: None}


def sweep(artifacts: Artifacts, stages: list[TrackStage], pulse: Pulse) -> Outcomes:
    """Sweep the stages that nobody else owns, then wait for the others or take them over."""
    outcomes: Outcomes = {}
    while stages := [
        stage
        for stage in stages
        if stage.key not in outcomes and not artifacts.has("tracks", stage.key)
    ]:
        with ExitStack() as locks:
            owned = []
            for stage in stages:
                with suppress(Timeout):
                    locks.enter_context(artifacts.lock(stage.key).acquire(blocking=False))
                    owned.append(stage)
            if not owned:
                locks.enter_context(pulse.holding(artifacts.lock(stages[0].key)))
                continue
            owned = [stage for stage in owned if not artifacts.has("tracks", stage.key)]
            outcomes |= _sweep_owned(artifacts, owned, pulse) if owned else {}
    return outcomes


def _sweep_owned(artifacts: Artifacts, stages: list[TrackStage], pulse: Pulse) -> Outcomes:
    from uwdash.trackers.visual.sweep import sweep

    inputs = [stage.detections(artifacts) for stage in stages]
    runs = [(stage.config, boxes) for stage, (boxes, _) in zip(stages, inputs, strict=True)]
    outcomes: Outcomes = {}
    for outcome in sweep(stages[0].footage, runs, pulse, pulse.cores):
        stage = stages[outcome.index]
        outcomes[stage.key] = outcome.error
        if outcome.tracks is not None:
            seconds = outcome.decode_seconds, outcome.track_seconds
            _store(artifacts, stage, outcome.tracks, *inputs[outcome.index], *seconds)
    return outcomes


def _cue(
    artifacts: Artifacts, key: str, compute: Cue, given: TrackerInput, progress: Progress
) -> NDArray[Any]:
    file = artifacts.path("cues", key, ".npy")
    if not (artifacts.has("cues", key) and file.exists()):
        stopwatch = Stopwatch()
        values = compute(replace(given, progress=progress))
        seconds = stopwatch.read()
        with atomic(file) as draft:
            np.save(draft, values)
        artifacts.write_summary("cues", key, seconds)
    return np.load(file)


def _store(
    artifacts: Artifacts,
    stage: TrackStage,
    tracks: Boxes,
    detections: Boxes,
    detecting: dict[str, float],
    decode_seconds: float,
    track_seconds: float,
) -> None:
    """The summary holds fields of the run's record."""
    artifacts.write_boxes("tracks", stage.key, tracks)
    summary = {
        "output_hash": hash_boxes(tracks),
        "box_count": len(tracks),
        "note": None if len(tracks) else explain_empty(detections, stage.config),
        # The detector and the tracker could read the same frames, so decoding counts once.
        "decode_seconds": max(decode_seconds, detecting.get("decode_seconds", 0.0)),
        "detect_seconds": detecting.get("detect_seconds"),
        "track_seconds": track_seconds,
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
    }
    artifacts.write_summary("tracks", stage.key, summary)
