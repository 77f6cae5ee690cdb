"""Makes a multi-object tracker of a follower."""

import os
from dataclasses import dataclass

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.trackers.core.tracker import Tracker, TrackerInput, TrackerParameters, parameter
from uwdash.trackers.visual.follower import Follower
from uwdash.trackers.visual.plan import Plan


class VisualParameters(TrackerParameters):
    min_overlap: float = parameter(
        0.2, "The IoU at which a detection re-seeds a track.", gt=0, le=1, tune=(0.05, 0.6)
    )
    max_missed: int | None = parameter(
        1,
        "End a track that misses more seedings than this in a row. Unset: never.",
        ge=0,
        le=100_000,
        tune=(0, 10),
        steps=True,
    )
    max_jump: float = parameter(
        1.0,
        "End a track whose box moves more than this many of its lengths in one frame.",
        gt=0,
        le=1000,
        tune=(0.25, 4),
        log=True,
    )


@dataclass(frozen=True)
class Following:
    """A visual tracker's `run`: a sweep of one."""

    follower: type[Follower]

    def plan(self, index: int, given: TrackerInput, parameters: VisualParameters) -> Plan:
        return Plan(
            index,
            self.follower,
            given.detections,
            given.stride,
            given.scale,
            given.last_frame,
            parameters.min_overlap,
            parameters.max_jump,
            parameters.max_missed,
        )

    def __call__(self, given: TrackerInput, parameters: VisualParameters) -> Boxes:
        from uwdash.trackers.visual.isolation import run_isolated
        from uwdash.video.reading import video_of

        plans = [self.plan(0, given, parameters)]
        [outcome] = run_isolated(
            video_of(given.footage), plans, given.progress, os.cpu_count() or 1
        )
        if outcome.tracks is None:
            raise InputError(outcome.error)
        return outcome.tracks


def visual_tracker(
    name: str, title: str, summary: str, follower: type[Follower], version: int = 1
) -> Tracker:
    return Tracker(
        name,
        title,
        summary,
        VisualParameters,
        Following(follower),
        version,
        video="required",
        visual=True,
        libraries=("opencv-contrib-python-headless", "av"),
    )
