"""A tiny YOLO detector trained on rendered fish, for the benchmarks and the tests."""

from dataclasses import replace
from pathlib import Path

from uwdash.demo import Scene, make_scene
from uwdash.detect.training import DetectorTraining, LabelledVideo, TrainingReport, train_detector
from uwdash.hashing import hash_file
from uwdash.progress import Progress, silent
from uwdash.video import probe

RECIPE = DetectorTraining(
    epochs=13, batch=4, learning_rate=0.0007, image_size=160, max_frames=140, species=False
)


def rendered(scene: Scene, folder: Path) -> LabelledVideo:
    video = scene.write(folder / f"{scene.kind}-{scene.seed}") / "video.mp4"
    return LabelledVideo(video.parent.name, probe(video), scene.truth, None, hash_file(video))


def train_tiny_detector(
    folder: Path, progress: Progress = silent
) -> tuple[TrainingReport, list[LabelledVideo]]:
    """Train on one fish pass and validate on another. Returns the report and both videos."""
    scenes = (
        make_scene("fish-pass", seed, frames, (160, 128), in_view=3)
        for seed, frames in ((1, 700), (2, 300))
    )
    videos = [_without_small_fish(rendered(scene, folder)) for scene in scenes]
    return train_detector(videos, folder / "tiny.pt", RECIPE, progress), videos


def _without_small_fish(video: LabelledVideo) -> LabelledVideo:
    """At this size they are a few pixels long, so the truth flags them as ignored."""
    truth = video.truth
    scored = truth.species != truth.species_names.index("Oncorhynchus clarkii")
    return replace(video, truth=replace(truth, confidence=scored.astype(float)))
