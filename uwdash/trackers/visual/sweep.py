"""Runs many configs of visual trackers on one decoding of a video."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.progress import Progress, silent
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import tracker_input
from uwdash.trackers.core.postprocess import finish
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.visual.definition import Following, VisualParameters
from uwdash.trackers.visual.isolation import run_isolated
from uwdash.trackers.visual.plan import Outcome, Plan
from uwdash.video.reading import video_of

__all__ = ["Outcome", "sweep"]


def sweep(
    footage: Footage,
    runs: Sequence[tuple[TrackConfig, Boxes]],
    progress: Progress = silent,
    cores: int | None = None,
) -> Iterator[Outcome]:
    """One outcome for each resolved config and its detections, in any order.

    Raises `InputError` only if the video cannot be opened. Other faults end up in outcomes.
    """
    video = video_of(footage)
    cores = max(1, cores or os.cpu_count() or 1)
    for outcome in run_isolated(video, _plans(footage, runs), progress, cores):
        yield _finished(outcome, runs[outcome.index][0])


def _plans(footage: Footage, runs: Sequence[tuple[TrackConfig, Boxes]]) -> list[Plan]:
    # Runs that select the same detections share one table.
    inputs: dict[tuple[object, ...], TrackerInput] = {}
    plans = []
    for index, (config, detections) in enumerate(runs):
        following, parameters = config.definition.run, config.typed_parameters
        if not (isinstance(following, Following) and isinstance(parameters, VisualParameters)):
            raise TypeError(f"{config.tracker} was not made by visual_tracker().")
        key = (detections, config.stride, config.span, parameters.min_confidence)
        if key not in inputs:
            inputs[key] = tracker_input(detections, footage, config)
        plans.append(following.plan(index, replace(inputs[key], scale=config.scale), parameters))
    return plans


def _finished(outcome: Outcome, config: TrackConfig) -> Outcome:
    if outcome.tracks is None:
        return outcome
    start = time.thread_time()
    try:
        tracks = finish(outcome.tracks, config.typed_parameters)
    except InputError as error:
        return Outcome(outcome.index, error=str(error))
    seconds = outcome.track_seconds + time.thread_time() - start
    return replace(outcome, tracks=tracks, track_seconds=seconds)
