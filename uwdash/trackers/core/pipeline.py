"""From detections to finished tracks: select, add cues from the video, track, post-process."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes, require_boxes
from uwdash.errors import InputError
from uwdash.footage import DEFAULT_FPS, Footage
from uwdash.progress import Progress, silent
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.postprocess import finish
from uwdash.trackers.core.sampling import on_stride_frames, sampling_step
from uwdash.trackers.core.tracker import TrackerInput

Cue = Callable[[TrackerInput], NDArray[Any]]


def track(
    detections: Boxes,
    tracker: str,
    *,
    stride: int = 1,
    scale: float = 1.0,
    video: str | Path | None = None,
    **parameters: Any,
) -> Boxes:
    """Link detections into tracks. Further keywords are the tracker's parameters."""
    config = TrackConfig.checked(tracker=tracker, stride=stride, scale=scale, parameters=parameters)
    require_boxes(detections, "detections")
    footage, stated = footage_of(detections, video), detections.stated
    if stated.needs_retiming(footage.fps) or stated.needs_rescaling(footage.size):
        raise InputError(
            "The detections' file has another frame rate or image size than the video. To convert "
            f"them, read it with read_boxes(path, fps={footage.fps:g}, size={footage.size})."
        )
    return track_footage(detections, footage, config)


def footage_of(detections: Boxes, video: str | Path | None = None) -> Footage:
    """The video's own facts or, without one, what the detections tell."""
    if video is not None:
        from uwdash.video import probe

        return probe(Path(video))
    stated = detections.stated
    frame_count = max(detections.last_frame, stated.frames.last if stated.frames else 0)
    return Footage(frame_count, stated.size, stated.fps or DEFAULT_FPS)


def track_footage(
    detections: Boxes, footage: Footage, config: TrackConfig, progress: Progress = silent
) -> Boxes:
    if detections.last_frame > footage.frame_count:
        raise InputError(
            f"The detections reach frame {detections.last_frame:,}, but the footage ends at "
            f"frame {footage.frame_count:,}. Do they belong together?"
        )
    config = config.for_sampling(sampling_step(detections)).resolved(footage)
    given = tracker_input(detections, footage, config, progress)
    cues = {name: compute(given) for name, compute in wanted_cues(config, footage).items()}
    return run_tracker(given, config, cues)


def tracker_input(
    detections: Boxes, footage: Footage, config: TrackConfig, progress: Progress = silent
) -> TrackerInput:
    first, last = config.bounds(footage)
    seen = on_stride_frames(detections).between(first, last)
    keep = seen.confidence >= config.parameters["min_confidence"]
    keep &= (seen.xyxy[:, 2] > seen.xyxy[:, 0]) & (seen.xyxy[:, 3] > seen.xyxy[:, 1])
    if config.stride > 1:
        keep &= (seen.frame - 1) % config.stride == 0
    seen = seen if keep.all() else seen[np.flatnonzero(keep)]
    steps = config.steps(footage)
    return TrackerInput(seen, steps, last, config.stride, config.scale, footage, progress=progress)


def wanted_cues(config: TrackConfig, footage: Footage) -> dict[str, Cue]:
    """How to compute each field of `TrackerInput` that this tracker wants from the video."""
    if not config.sees_video(footage):
        return {}
    from uwdash.detect.appearance import describe
    from uwdash.detect.camera import camera_motion

    parameters = config.typed_parameters
    cues: dict[str, Cue] = {}
    if model := parameters.appearance_model():
        cues["embeddings"] = lambda given: describe(
            footage, given.detections, model, given.scale, given.progress
        )
    if parameters.wants_camera_motion():
        cues["camera_motion"] = lambda given: camera_motion(
            footage, given.steps, given.scale, given.progress
        )
    return cues


def run_tracker(given: TrackerInput, config: TrackConfig, cues: dict[str, Any]) -> Boxes:
    parameters = config.typed_parameters
    return finish(config.definition.run(replace(given, **cues), parameters), parameters)
