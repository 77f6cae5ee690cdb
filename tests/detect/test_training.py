import csv
import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tiny_detector import rendered
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.detect.appearance import describe
from uwdash.detect.training import (
    AppearanceTraining,
    DetectorTraining,
    LabelledVideo,
    export_crops,
    train_appearance,
    train_detector,
    trained_on,
)
from uwdash.detect.training.dataset import write_dataset
from uwdash.detect.training.split import Split, hold_out_animals, hold_out_ending, split_videos
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.progress import silent

SIZE = (320, 180)


def unrendered(seed, frames=600):
    scene = make_scene("fish-pass", seed, frames)
    footage = replace(scene.footage, video=Path(f"{seed}.mp4"))
    return LabelledVideo(f"pass-{seed}", footage, scene.truth)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return rendered(make_scene("fish-pass", 0, 40, SIZE), tmp_path_factory.mktemp("clip"))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.sampled_from([hold_out_animals, hold_out_ending]), st.integers(1, 9))
def test_no_animal_is_on_both_sides_and_only_annotated_frames_are_used(seed, rule, step):
    annotated = FrameRanges.span(50, 600, step)
    split = split_videos([replace(unrendered(seed), frames=annotated)], DetectorTraining(), rule)
    (learnt,), (held,) = split.training, split.validation
    assert split.by == "animal" and len(learnt.animals) and len(held.animals)
    assert not set(learnt.animals.id) & set(held.animals.id)
    assert annotated.contains(np.concatenate([learnt.animals.frame, held.animals.frame])).all()


def test_several_videos_are_split_whole():
    videos = [unrendered(1), unrendered(2, frames=200), unrendered(3)]
    split = split_videos(videos, DetectorTraining(), hold_out_ending)
    assert (split.by, split.training, split.validation) == ("video", videos[::2], videos[1:2])


def test_what_cannot_be_learnt_from_gets_a_plain_message(tmp_path):
    video = unrendered(1)
    resident = Boxes.of(range(1, 601), [[10, 10, 50, 50]] * 600, 1)
    for videos, cause in [
        ([], "no animal"),
        ([replace(video, truth=Boxes.empty())], "no animal"),
        ([replace(video, truth=resident)], "cannot be split by animal"),
        ([replace(video, truth=replace(resident, id=-resident.id))], "no ids"),
        ([video, replace(video, name="again")], "same footage"),
        ([replace(video, footage=replace(video.footage, video=None))], "no video"),
    ]:
        with pytest.raises(InputError, match=cause):
            train_detector(videos, tmp_path / "new.pt", DetectorTraining())
    assert not list(tmp_path.iterdir())


def test_training_never_replaces_a_model(tmp_path):
    (tmp_path / "old.pt").write_text("precious")
    with pytest.raises(InputError, match="already a model"):
        train_detector([unrendered(1)], tmp_path / "old.pt", DetectorTraining())
    assert (tmp_path / "old.pt").read_text() == "precious"


def test_the_data_set_merges_spellings_and_paints_out_what_is_ignored(clip, tmp_path):
    boxes = [[32, 18, 96, 54], [200, 100, 260, 160], [0, 0, 32, 18]]
    first = Boxes.of([2, 2, 30], boxes, [1, 2, 3], [1, 0, 1], [1, 0, 0], ["Eel", "SEA_TROUT"])
    second = Boxes.of([5], [[-32, 0, 32, 18]], 1, 1, 0, ["sea trout"])
    training = replace(clip, truth=first, frames=FrameRanges.span(1, 10))
    split = Split("video", [training], [replace(clip, truth=second)])
    description, counts = write_dataset(split, tmp_path, 640, (100, 100), True, silent)

    assert counts == (1, 1) and json.loads(description.read_text())["names"] == ["SEA_TROUT"]
    assert (tmp_path / "labels/train/0-2.txt").read_text() == "0 0.2 0.2 0.2 0.2\n"
    assert (tmp_path / "labels/val/1-5.txt").read_text() == "0 0.05 0.05 0.1 0.1\n"
    image = cv2.imread(str(tmp_path / "images/train/0-2.jpg"))
    assert np.abs(image[110:150, 210:250] - 114.0).max() <= 3


def test_crops_are_exported_with_their_animal_and_video(clip, tmp_path):
    other = replace(
        rendered(make_scene("fish-pass", 1, 10, SIZE), tmp_path), frames=FrameRanges.span(1, 4)
    )
    with export_crops([clip, other], tmp_path / "crops").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["image_pth", "pid", "camid"]
    assert len(rows) == len(clip.truth) + len(other.truth.between(1, 4))
    animals = len(set(clip.truth.id)) + len(set(other.animals.id))
    assert {int(row["pid"]) for row in rows} == set(range(animals))
    assert len({(row["pid"], row["camid"]) for row in rows}) == animals
    x1, y1, x2, y2 = np.rint(clip.truth.xyxy[0])
    assert cv2.imread(str(tmp_path / "crops" / rows[0]["image_pth"])).shape == (y2 - y1, x2 - x1, 3)
    with pytest.raises(InputError, match="not an empty folder"):
        export_crops([clip], tmp_path / "crops")


def test_a_trained_appearance_model_beats_the_untrained_on_unseen_animals(backbone, tmp_path):
    seen, unseen = (
        rendered(make_scene("benthic-transect", seed, frames, SIZE, in_view=10), tmp_path)
        for seed, frames in ((1, 400), (2, 200))
    )
    config = AppearanceTraining(base=backbone, epochs=5, image_size=64, crops_per_animal=16)
    report = train_appearance([seen, unseen], tmp_path / "ours.safetensors", config)
    assert report.validation_videos == [unseen.name]
    assert report.metrics["map"] > report.metrics["map_before"] + 0.05
    assert trained_on(report.model) == {seen.content_hash}

    def recognised(model):
        """From the saved file, as a tracker would use it: the nearest animal a second earlier."""
        boxes = unseen.truth[unseen.truth.frame % 10 == 0]
        vectors = describe(unseen.footage, boxes, model)
        earlier = boxes.frame[:, None] - boxes.frame >= 30
        nearest = np.where(earlier, vectors @ vectors.T, -1).argmax(axis=1)
        return (boxes.id[nearest] == boxes.id)[earlier.any(axis=1)].sum()

    assert recognised(report.model) > recognised(backbone)
