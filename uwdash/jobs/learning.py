"""Work that learns from annotated videos: tuning a tracker, and training a model."""

from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uwdash.boxes import Boxes
from uwdash.detect.models import SUFFIXES, model_folder
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.jobs.detection import DetectionSource, Frames
from uwdash.jobs.plan import origin_of
from uwdash.jobs.pulse import Pulse
from uwdash.jobs.requests import TrainRequest, TuneRequest
from uwdash.jobs.runs import detection_tasks
from uwdash.jobs.tasks import Task, Work
from uwdash.jobs.tuned import footage_key, newly_flattered
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.registry import get_tracker
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts
from uwdash.workspace.records import Basis, Video
from uwdash.workspace.video_files import checked_footage

if TYPE_CHECKING:
    from uwdash.detect.training import LabelledVideo
    from uwdash.tuning import TuneConfig, TuneResult

TRIAL_COST = 0.1
"""Rough seconds. It only apportions the progress bar."""


@dataclass(frozen=True)
class AnnotatedVideo:
    """Small enough to send to a worker, which then reads the boxes itself."""

    artifacts: Artifacts
    video: Video
    footage: Footage
    basis: Basis

    @classmethod
    def of(cls, workspace: Workspace, name: str, decoded: bool) -> AnnotatedVideo:
        video = workspace.video(name)
        basis = workspace.basis(video)
        if basis.truth is None:
            raise InputError(f"{video.name} has no truth to learn from. Add it on the Videos page.")
        footage = checked_footage(workspace, video) if decoded else workspace.footage(video)
        return cls(workspace.artifacts, video, footage, basis)

    def truth(self) -> Boxes:
        return self.basis.prepare(self.artifacts.boxes("inputs", self.basis.truth or ""))

    def steps(self, config: TuneConfig) -> Frames:
        """The detection frames that a search can use: those in the span of the annotated ones."""
        span = self.basis.scored_frames.first, self.basis.scored_frames.last
        tracked = TrackConfig(tracker=config.tracker, stride=config.stride, span=span)
        return tracked.steps(self.footage)

    def labelled(self) -> LabelledVideo:
        from uwdash.detect.training import LabelledVideo

        return LabelledVideo(
            name=self.video.name,
            footage=self.footage,
            truth=self.truth(),
            frames=self.basis.scored_frames,
            content_hash=self.video.content_hash or "",
        )


def tune_work(workspace: Workspace, request: TuneRequest) -> Work:
    from uwdash.tuning import TuneConfig

    config = TuneConfig.checked(**request.search)
    tracker = get_tracker(config.tracker)
    # The command line gives every value as text.
    typed = tracker.parameters.checked(**config.parameters)
    fixed = typed.model_dump(mode="json", include=set(config.parameters))
    config = config.model_copy(update={"parameters": fixed})
    inputs: list[tuple[AnnotatedVideo, DetectionSource]] = []
    detecting: list[Task] = []
    for video in map(workspace.video, request.videos):
        decoded = tracker.video == "required" or (tracker.video == "optional" and bool(video.path))
        if tracker.video == "required" and not video.path:
            raise InputError(f"{tracker.title} needs the video, and {video.name} has none.")
        origin = origin_of(workspace, video, request)
        given = AnnotatedVideo.of(workspace, video.id, decoded)
        if missing := detection_tasks(workspace, video, origin.source, given.steps(config)):
            checked_footage(workspace, video)
        inputs.append((given, origin.source))
        detecting += missing
    names = ", ".join(given.video.name for given, _ in inputs)
    title = f"Tuning {tracker.title} on {names if len(inputs) <= 3 else f'{len(inputs)} videos'}"
    if request.detector or request.detections:
        title += f", from {origin.name}"
    marks = partial(newly_flattered, workspace)
    function = partial(_tune, inputs, config)
    return _work_of(Task(title, function, config.trials * TRIAL_COST, detecting, records=marks))


def tuned_config(result: TuneResult) -> TrackConfig:
    """What a preset keeps of a search."""
    run = result.config.model_dump(include={"tracker", "stride", "scale"})
    return TrackConfig.checked(**run, parameters=result.best_parameters)


def can_train() -> bool:
    return all(map(find_spec, ("torch", "ultralytics", "timm")))


def train_work(workspace: Workspace, request: TrainRequest) -> Work:
    from uwdash.detect import training

    if not can_train():
        raise InputError("Training needs PyTorch. Install uwdash with its `detect` extra.")
    kind = training.DetectorTraining if request.model == "detector" else training.AppearanceTraining
    settings = kind.checked(**request.settings)
    out = model_folder() / f"{request.name}{SUFFIXES[request.model][0]}"
    if out.exists():
        raise InputError(f"The model folder already holds {out.name}. Choose another name.")
    videos = [AnnotatedVideo.of(workspace, name, decoded=True) for name in request.videos]
    function = partial(_train, request.model, videos, out, settings)
    return _work_of(Task(f"Training {out.name}", function, all_cores=True))


def _work_of(task: Task) -> Work:
    return Work(task.label, [*task.after, task], result=lambda: task.result or {})


def _tune(
    inputs: list[tuple[AnnotatedVideo, DetectionSource]], config: TuneConfig, pulse: Pulse
) -> dict[str, Any]:
    from uwdash.tuning import TuningVideo, tune

    videos = [
        TuningVideo(
            name=given.video.name,
            footage=given.footage,
            detections=given.basis.prepare(source.load(given.artifacts, given.steps(config))[0]),
            truth=given.truth(),
            frames=given.basis.scored_frames,
            taxa=given.basis.taxa,
            key=footage_key(given.video),
        )
        for given, source in inputs
    ]
    return tune(videos, config, pulse).model_dump(mode="json")


def _train(
    model: str, videos: list[AnnotatedVideo], out: Path, settings: Any, pulse: Pulse
) -> dict[str, Any]:
    from uwdash.detect import training

    train = training.train_detector if model == "detector" else training.train_appearance
    out.parent.mkdir(parents=True, exist_ok=True)
    report = train([video.labelled() for video in videos], out, settings, pulse)
    return report.as_dict() | {"model": out.name}
