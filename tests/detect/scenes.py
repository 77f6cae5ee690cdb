"""Small rendered videos with their truth."""

from dataclasses import replace

from uwdash.demo import make_scene
from uwdash.detect.training import DetectorTraining, LabelledVideo, train_detector
from uwdash.hashing import hash_file
from uwdash.progress import silent
from uwdash.video import probe


def rendered(folder, kind="fish-pass", seed=0, frames=60, size=(320, 180), **options):
    scene = make_scene(kind, seed, frames, size, **options)
    video = scene.write(folder / f"{kind}-{seed}") / "video.mp4"
    return LabelledVideo(video.parent.name, probe(video), scene.truth, None, hash_file(video))


def train_tiny_detector(folder, progress=silent):
    """Train on one fish pass and validate on another. Returns the report and both videos."""
    videos = [
        _without_small_fish(rendered(folder, seed=seed, frames=frames, size=(160, 128), in_view=3))
        for seed, frames in ((1, 700), (2, 300))
    ]
    config = DetectorTraining(
        epochs=8, batch=4, learning_rate=0.0007, image_size=160, max_frames=140, species=False
    )
    return train_detector(videos, folder / "tiny.pt", config, progress), videos


def _without_small_fish(video):
    """At this size they are a few pixels long, so the truth flags them as ignored."""
    truth = video.truth
    scored = truth.species != truth.species_names.index("Oncorhynchus clarkii")
    return replace(video, truth=replace(truth, confidence=scored.astype(float)))
