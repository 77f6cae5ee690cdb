"""Which runs a request stands for, and the hash of each."""

from dataclasses import dataclass
from pathlib import Path

from uwdash.detect.detector import DetectorConfig
from uwdash.detect.models import COLOUR_TEXTURE, MOTION
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.hashing import hash_of, library_version
from uwdash.jobs.detection import DetectionSource, DetectorOutput, ImportedDetections
from uwdash.jobs.grids import check_grid_size
from uwdash.jobs.requests import RunRequest, TuneRequest
from uwdash.jobs.tracking import TrackStage
from uwdash.jobs.tuned import Search, searches
from uwdash.trackers.core import postprocess
from uwdash.trackers.core.advice import uses_future
from uwdash.trackers.core.config import TrackConfig
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Detections, Run, Video


@dataclass(frozen=True)
class PlannedRun:
    run: Run
    """Its record, without the results."""
    video: Video
    basis: Basis
    stage: TrackStage
    cached: bool


@dataclass(frozen=True)
class Origin:
    """Where a video's detections come from."""

    name: str
    source: DetectionSource
    detector: DetectorConfig | None = None
    simulated: bool = False
    step: int = 1


def plan_runs(workspace: Workspace, request: RunRequest) -> list[PlannedRun]:
    """Each distinct run once: a scale makes no new run of a tracker that sees no image."""
    check_grid_size(len(request.videos) * len(request.configs))
    planned: dict[str, PlannedRun] = {}
    tuned = searches(workspace)
    for video in map(workspace.video, request.videos):
        basis, span = _scope(workspace, video, request.frames)
        origin = origin_of(workspace, video, request)
        for config in request.configs:
            config = config.model_copy(update={"span": span or config.span})
            one = _plan_run(workspace, video, basis, origin, config, tuned)
            planned.setdefault(one.run.id, one)
    return list(planned.values())


def _choose_detections(workspace: Workspace, video: Video, name: str | None) -> Detections:
    sets = workspace.detection_sets(video)
    if not sets:
        raise InputError(f"{video.name} has no detections. Add some, or choose a detector.")
    named = [found for found in sets if name is None or found.name.casefold() == name.casefold()]
    if len(named) != 1:
        problem = f"has no detections named {name!r}" if name else "has several sets of detections"
        raise InputError(f"{video.name} {problem}. Choose from: {', '.join(s.name for s in sets)}.")
    return named[0]


def _scope(
    workspace: Workspace, video: Video, frames: str | None
) -> tuple[Basis, tuple[int, int] | None]:
    basis = workspace.basis(video)
    if not frames:
        return basis, None
    wanted = FrameRanges.parse(frames)
    scored = basis.scored_frames & wanted
    if not scored:
        raise InputError(f"{video.name} has none of frames {wanted}. It has {basis.frames}.")
    narrowed = basis.model_dump(exclude={"created"}) | {"frames": str(scored)}
    return Basis(**narrowed).identified(), (wanted.first, wanted.last)


def origin_of(workspace: Workspace, video: Video, request: RunRequest | TuneRequest) -> Origin:
    if request.detections and request.detector:
        raise InputError("Choose a set of detections or a detector, not both.")
    if request.detector is None:
        chosen = _choose_detections(workspace, video, request.detections)
        imported = ImportedDetections(chosen.boxes)
        return Origin(chosen.name, imported, simulated=chosen.simulated, step=chosen.step)
    if video.content_hash is None:
        raise InputError(f"A detector needs the video, and {video.name} has none.")
    key = hash_of(video.content_hash, request.detector.fingerprint(), library_version("av"))
    source = DetectorOutput(key, workspace.footage(video), request.detector)
    changed = request.detector.model_dump(exclude_defaults=True, exclude={"model"})
    name = " ".join(
        [Path(request.detector.model).name, *(f"{k}={v:g}" for k, v in changed.items())]
    )
    return Origin(name, source, request.detector)


def _plan_run(
    workspace: Workspace,
    video: Video,
    basis: Basis,
    origin: Origin,
    config: TrackConfig,
    tuned: list[Search],
) -> PlannedRun:
    footage, tracker = workspace.footage(video), config.definition
    if tracker.video == "required" and footage.video is None:
        raise InputError(f"{tracker.title} needs the video, and {video.name} has none.")
    config = config.for_sampling(origin.step).resolved(footage)
    sees_video = config.sees_video(footage)
    versions = {tracker.name: str(tracker.version)} | {
        n: library_version(n) for n in tracker.libraries
    }
    appearance = config.typed_parameters.appearance_model() if sees_video else None
    images = (video.content_hash, library_version("av")) if sees_video else None
    boxes = (origin.source.key, basis.zones)
    cue_keys = _cue_keys(config, images, boxes) if sees_video else {}
    shape = (footage.frame_count, footage.size, footage.fps)
    key = hash_of(config, versions, postprocess.VERSION, boxes, shape, images, cue_keys)
    run = Run(
        id=hash_of(video.id, key),
        video_id=video.id,
        config_id=hash_of(config, versions, postprocess.VERSION),
        **config.model_dump(),
        detections=origin.name,
        detections_hash=origin.source.key,
        detector=origin.detector.model_dump(mode="json") if origin.detector else None,
        zones=basis.zones,
        appearance=appearance,
        versions=versions,
        uses_future=uses_future(config),
        trained_on_video=_trained_on(video, appearance, origin.detector),
        simulated=video.simulated or origin.simulated,
        tracks=key,
    )
    if any(search.flatters(run, video) for search in tuned):
        run = run.changed(tuned_on_video=True)
    stage = TrackStage(key, footage, config, origin.source, basis.zones, cue_keys)
    return PlannedRun(run, video, basis, stage, workspace.artifacts.has("tracks", key))


def _cue_keys(config: TrackConfig, images: object, boxes: object) -> dict[str, str]:
    from uwdash.detect import appearance, camera

    parameters, keys = config.typed_parameters, {}
    frames = (images, config.stride, config.span, config.scale)
    if model := parameters.appearance_model():
        fingerprint = appearance.fingerprint(model)
        keys["embeddings"] = hash_of(frames, boxes, parameters.min_confidence, fingerprint)
    if parameters.wants_camera_motion():
        opencv = library_version("opencv-contrib-python-headless")
        keys["camera_motion"] = hash_of(frames, camera.VERSION, opencv)
    return keys


def _trained_on(video: Video, appearance: str | None, detector: DetectorConfig | None) -> bool:
    used = (appearance, detector.model if detector else None)
    models = [model for model in used if model and model not in (MOTION, COLOUR_TEXTURE)]
    if not models:
        return False
    from uwdash.detect.training import trained_on

    return any(video.content_hash in trained_on(model) for model in models)
