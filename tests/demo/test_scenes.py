from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uwdash
from uwdash.demo import make_scene
from uwdash.demo.scene import shipped_scenes
from uwdash.errors import InputError
from uwdash.formats.sequence import read_source
from uwdash.resources import DEMO_DATA
from uwdash.video import probe, read_frames

KINDS = ("benthic-transect", "fish-pass")
each_kind = pytest.mark.parametrize("kind", KINDS)


def same_boxes(a, b):
    def rows(boxes):
        names = np.array(boxes.species_names)[boxes.species].tolist()
        numbers = np.column_stack([boxes.frame, boxes.id, boxes.xyxy, boxes.confidence])
        return sorted(zip(numbers.tolist(), names, strict=True))

    return rows(a) == rows(b)


def excess_false_positives(scene):
    """For each species, its share of the false positives less its share of the true boxes."""
    metrics = uwdash.score(scene.truth, uwdash.track(scene.detections, "bytetrack")).metrics
    return {
        name: one["fp"] / metrics["fp"] - (one["tp"] + one["fn"]) / len(scene.truth)
        for name, one in metrics["species"].items()
    }


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(KINDS),
    st.integers(0, 10**6),
    st.integers(1, 300),
    st.sampled_from([(64, 64), (320, 180), (1920, 1080)]),
    st.floats(0, 30),
)
def test_every_scene_is_valid(kind, seed, frames, size, in_view):
    scene = make_scene(kind, seed, frames, size, in_view=in_view)
    for boxes in (scene.truth, scene.detections):
        assert ((boxes.frame >= 1) & (boxes.frame <= frames)).all()
        assert (boxes.xyxy >= 0).all() and (boxes.xyxy[:, 2:] <= size).all()
        assert (boxes.xyxy[:, 2:] > boxes.xyxy[:, :2]).all()
        assert ((boxes.confidence > 0) & (boxes.confidence <= 1)).all()
    assert len(set(zip(scene.truth.frame, scene.truth.id, strict=True))) == len(scene.truth)
    assert (scene.detections.id == -1).all()


@each_kind
def test_the_seed_decides_everything(kind):
    first, again, other = (make_scene(kind, seed, 3, (160, 90)) for seed in (1, 1, 2))
    assert same_boxes(first.detections, again.detections)
    assert not same_boxes(first.truth, other.truth)
    assert np.array_equal(list(first.images()), list(again.images()))


@each_kind
@pytest.mark.parametrize("in_view", [2, 30])
def test_about_as_many_animals_are_in_view_as_asked(kind, in_view):
    assert len(make_scene(kind, 3, 4000, in_view=in_view).truth) / 4000 == pytest.approx(
        in_view, 0.15
    )


@each_kind
def test_a_true_box_fits_the_pixels_of_its_animal(kind):
    scene = make_scene(kind, 5, 1, (640, 360))
    cast = scene.stage.cast
    row = np.argmax(cast.clarity * cast.is_animal * (cast.in_image == 1) * (cast.uncovered == 1))
    pose = cast.pose.copy()
    if kind == "benthic-transect":
        pose[:] = 10_000  # So high above the floor that no shadow is in the image.

    def image(xyxy):
        scene.stage.cast = replace(cast, xyxy=xyxy, pose=pose)
        return next(scene.images()).astype(int)

    truth, gone = scene.truth, cast.xyxy.copy()
    gone[row] -= 20_000
    y, x = np.nonzero(np.abs(image(cast.xyxy) - image(gone)).max(axis=2) > 2)
    drawn = [x.min(), y.min(), x.max() + 1, y.max() + 1]
    assert np.abs(truth.xyxy - drawn).max(axis=1).min() <= 2


@each_kind
def test_the_detector_misses_in_runs_and_trackers_differ(kind):
    scene = make_scene(kind, 4, 2000)
    own_ids = replace(scene.detections, id=np.arange(len(scene.detections)))
    events = uwdash.score(scene.truth, own_ids).events
    misses = events[events["kind"] == "miss"].sort_values(["animal", "frame"])
    assert 0.03 < len(misses) / len(scene.truth) < 0.25
    assert (misses["frame"].diff() == 1).mean() > 0.5
    idf1 = [
        uwdash.score(scene.truth, uwdash.track(scene.detections, name)).metrics["idf1"]
        for name in ("sort", "bytetrack", "ocsort")
    ]
    assert max(idf1) - min(idf1) > 0.03 and max(idf1) < 0.95


@pytest.mark.parametrize(
    ("kind", "species"), [(KINDS[0], "Peniagone vitrea"), (KINDS[1], "Oncorhynchus mykiss")]
)
def test_only_a_planted_species_draws_the_false_positives(kind, species):
    planted = make_scene(kind, 7, 3000, false_positive_species=species.upper())
    plain = make_scene(kind, 7, 3000)
    assert excess_false_positives(planted)[species] > 0.4
    assert max(excess_false_positives(plain).values()) < 0.15
    assert same_boxes(planted.truth, plain.truth)


@pytest.mark.parametrize("in_view", [0, 5])
@each_kind
def test_a_written_scene_reads_back(kind, in_view, tmp_path):
    scene = make_scene(kind, 1, 8, (160, 90), in_view=in_view)
    source = read_source(scene.write(tmp_path / "dive"))
    assert (source.name, source.simulated, source.frame_count) == ("dive", True, 8)
    assert probe(source.video) == replace(scene.footage, video=source.video)
    assert same_boxes(uwdash.read_boxes(source.truth), scene.truth)
    assert same_boxes(uwdash.read_boxes(source.detections), scene.detections)
    assert read_source(scene.write(tmp_path / "boxes", video=False)).video is None


def test_the_shipped_demo_is_what_the_renderer_makes():
    for scene in shipped_scenes():
        source = read_source(DEMO_DATA / scene.kind)
        assert source.simulated
        assert same_boxes(uwdash.read_boxes(source.truth), scene.truth)
        assert same_boxes(uwdash.read_boxes(source.detections), scene.detections)
        ((_, first),) = read_frames(source.video, [1])
        assert np.abs(first.astype(int) - next(scene.images())).mean() < 3
    assert sum(file.stat().st_size for file in DEMO_DATA.rglob("*")) < 10**7


@pytest.mark.parametrize(
    "wrong",
    [{"kind": "reef"}, {"frames": 0}, {"size": (101, 100)}, {"false_positive_species": "x"}],
)
def test_a_wrong_request_gets_a_plain_message(wrong):
    with pytest.raises(InputError):
        make_scene(**{"kind": "fish-pass"} | wrong)
