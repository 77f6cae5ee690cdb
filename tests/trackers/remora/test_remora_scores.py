"""Remora's accuracy may not regress, and its output may not change while its version stays."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.remora_runs import ANIMALS, PEOPLE, load, rendered, result
from tests.trackers.remora.scenes import count, metrics, on_footage
from tests.trackers.scenes import run, school
from uwdash import read_boxes
from uwdash.demo import make_scene
from uwdash.detect.detector import DetectorConfig, detect
from uwdash.footage import Footage
from uwdash.resources import DEMO_DATA
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import track_footage, tracker_input
from uwdash.trackers.core.registry import get_tracker
from uwdash.trackers.remora.following import trails_of
from uwdash.trackers.remora.sightings import sightings_of
from uwdash.trackers.remora.trails import AHEAD
from uwdash.video import probe
from uwdash.video.clock import decode_seconds

GOLDEN = [30455559.7, 26361013.9, 30003005.2, 96925426.5]


def test_the_output_belongs_to_the_version():
    outputs = [on_footage(school(1), Footage(150), stride) for stride in (1, 10)]
    outputs.append(run("remora", school(2), stride=3))
    transect = read_boxes(DEMO_DATA / "benthic-transect/det/det.txt")
    outputs.append(on_footage(transect.between(1, 300), Footage(300, (960, 540))))
    sums = [float(t.id @ t.xyxy @ (1, 2, 3, 4) + t.frame.sum()) for t in outputs]
    assert get_tracker("remora").version == 3
    assert sums == pytest.approx(GOLDEN, abs=0.1), f"The output changed: raise the version. {sums}"


@pytest.mark.parametrize(
    ("stride", "animal_hota", "count_error", "people_hota"), [(1, 71, 26, 63.1), (10, 62, 40, 56.2)]
)
def test_the_public_sequences(public_data, stride, animal_hota, count_error, people_hota):
    animals, people = (
        result([load(public_data / "sequences" / name) for name in names], stride)
        for names in (ANIMALS, PEOPLE)
    )
    assert animals.hota >= animal_hota
    assert animals.count_error <= count_error
    assert people.hota >= people_hota


@pytest.mark.parametrize("stride", [1, 3, 5, 10, 20])
def test_it_beats_bytetrack_on_fresh_scenes(stride):
    scenes = rendered([30])
    ours, theirs = result(scenes, stride), result(scenes, stride, "bytetrack", fill_gaps=60)
    assert ours.hota > theirs.hota + 3
    assert ours.count_error < theirs.count_error


@pytest.mark.parametrize(("clip", "animals"), [("counter-salmon", 1), ("counter-weed-only", 0)])
def test_a_river_camera_with_the_motion_detector(public_data, clip, animals):
    footage = probe(public_data / "clips" / f"{clip}.mp4")
    tracks = on_footage(detect(footage, DetectorConfig(model="motion", min_size=100)), footage)
    assert count(tracks) == animals
    assert len(tracks.between(100, 130)) >= 28 * animals


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    scene = make_scene("benthic-transect", seed=31, frames=160, size=(480, 270))
    return scene, probe(scene.write(tmp_path_factory.mktemp("transect")) / "video.mp4")


def test_following_the_image_places_boxes_better_between_detections(filmed):
    scene, footage = filmed
    blind, seeing = (
        metrics(scene.truth, on_footage(scene.detections, footage, 20, follow_image=on))
        for on in (False, True)
    )
    assert seeing["loca"] > blind["loca"] + 0.01
    assert seeing["hota"] > blind["hota"] + 0.01


@pytest.mark.parametrize("stride", [20, 40, 60])
def test_with_video_it_beats_medianflow_at_long_strides(filmed, stride):
    scene, footage = filmed
    ours, theirs = (
        track_footage(scene.detections, footage, TrackConfig(tracker=name, stride=stride))
        for name in ("remora", "medianflow")
    )
    assert metrics(scene.truth, ours)["hota"] > metrics(scene.truth, theirs)["hota"]


def test_trails_follow_the_animals_whatever_the_sway(filmed):
    scene, footage = filmed
    config = TrackConfig(tracker="remora", stride=8).resolved(footage)
    given = tracker_input(scene.truth, footage, config)
    seen = sightings_of(given)
    trails = trails_of(replace(seen, sway=seen.sway + 200), given)
    paths = scene.truth.to_pandas().set_index(["id", "frame"])
    later = paths.reindex(list(zip(given.detections.id[seen.source], seen.frame + 8, strict=True)))
    centres = (later[["x1", "y1"]].to_numpy() + later[["x2", "y2"]].to_numpy()) / 2
    assert np.nanmedian(np.abs(centres - seen.centre)[:, 1]) > 10
    assert np.nanmedian(np.abs(centres - seen.centre - trails[AHEAD, :, 8, :2])) < 1


def test_other_parameters_do_not_follow_the_image_again(filmed):
    scene, footage = filmed
    on_footage(scene.detections, footage, 10, use_looks=False)
    before = decode_seconds()
    assert len(on_footage(scene.detections, footage, 10, use_looks=False, weak_score=0.4))
    assert decode_seconds() == before
