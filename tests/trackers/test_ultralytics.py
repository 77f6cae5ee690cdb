import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

import uwdash
from tests.trackers.scenes import count, school, swimmer
from uwdash.boxes import Boxes
from uwdash.detect.safe_import import import_ultralytics
from uwdash.errors import InputError
from uwdash.resources import DEMO_DATA
from uwdash.trackers.core.registry import get_tracker
from uwdash.trackers.ultralytics import TRACKERS
from uwdash.video import read_frames

installed = pytest.mark.skipif(not find_spec("ultralytics"), reason="needs the detect extra")
every_tracker = pytest.mark.parametrize("name", [tracker.name for tracker in TRACKERS])


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_without_the_extra_the_message_says_what_to_install():
    hidden = "import sys, uwdash; sys.modules['ultralytics'] = None; "
    result = python(hidden + "uwdash.track(uwdash.Boxes.empty(), 'ultralytics-botsort')")
    assert "InputError" in result.stderr
    assert "`detect` extra" in result.stderr.splitlines()[-1]


def test_listing_trackers_and_parameters_imports_no_pytorch():
    result = python(
        "import sys; from uwdash.trackers.core.registry import all_trackers; "
        "[t.parameters.model_json_schema() for t in all_trackers().values()]; "
        "print({'torch', 'ultralytics'} & sys.modules.keys())"
    )
    assert result.stdout.strip() == "set()"


@installed
def test_every_shipped_tracker_is_offered():
    import_ultralytics()
    shipped = import_module("ultralytics.trackers.track").TRACKER_MAP
    names = {f"ultralytics-{name.removeprefix('ultralytics-')}" for name in shipped}
    assert {tracker.name for tracker in TRACKERS} == names


@every_tracker
def test_results_do_not_depend_on_earlier_runs(name):
    first, again = (uwdash.track(school(1, frames=60), name) for _ in range(2))
    assert first.id[0] == 1
    assert np.array_equal(first.id, again.id)
    assert np.array_equal(first.xyxy, again.xyxy)
    assert len(set(zip(first.frame, first.id, strict=True))) == len(first)
    assert len(uwdash.track(Boxes.empty(), name)) == 0


@every_tracker
def test_species_and_scores_stay_with_their_animals_and_empty_frames_age_tracks(name):
    frames = np.r_[1:11, 500:510]
    weak, strong = swimmer(frames, 0.0, confidence=0.05), swimmer(frames, 300.0, confidence=0.83)
    named = Boxes.of(frames, strong.xyxy, confidence=0.83, species_names=["Elpidia"])
    tracks = uwdash.track(Boxes.concat([weak, named]), name, min_confidence=0)
    assert count(tracks) == 2
    assert {tracks.species_names[code] for code in tracks.species} == {"Elpidia"}
    assert tracks.confidence == pytest.approx(0.83)
    assert tracks.xyxy[:, 0] == pytest.approx(300, abs=0.1)


@installed
def test_botsort_uses_the_video_and_reports_full_size_boxes(public_data):
    folder = public_data / "videos/tud-stadtmitte"
    detections, truth = (uwdash.read_boxes(folder / name) for name in ("det/det.txt", "gt/gt.txt"))
    blind = uwdash.track(detections, "ultralytics-botsort", stride=3)
    seeing = uwdash.track(
        detections,
        "ultralytics-botsort",
        stride=3,
        video=next(folder.glob("*.mp4")),
        scale=0.5,
        with_reid=True,
    )
    assert not np.array_equal(blind.xyxy, seeing.xyxy)
    assert uwdash.score(truth, seeing).metrics["mota"] > 0.6
    with pytest.raises(InputError, match="with_reid needs the video"):
        uwdash.track(detections, "ultralytics-botsort", with_reid=True)


@installed
def test_their_own_tracker_gets_the_images_the_species_and_the_time():
    folder = DEMO_DATA / "fish-pass"
    seen = uwdash.read_boxes(folder / "det/det.txt").between(1, 90)
    seen = seen[seen.confidence >= 0.1]
    video, name = folder / "video.mp4", "ultralytics-tracker"
    ours = uwdash.track(seen, name, stride=3, video=video, fill_gaps=0)

    table = import_module("ultralytics.engine.results").Boxes
    settings = SimpleNamespace(**get_tracker(name).parameters().model_dump())
    theirs, rows = import_module("ultralytics.trackers.track").TRACKER_MAP[name](settings), []
    for frame, image in read_frames(video, range(1, 91, 3)):
        now = seen.between(frame, frame)
        data = np.column_stack([now.xyxy, now.confidence, now.species]).astype(np.float32)
        rows += theirs.update(table(data, image.shape[:2]), image, dt=0.1).tolist()
    assert len(rows) > 50
    assert sorted(ours.xyxy.tolist()) == sorted(row[:4] for row in rows)
    assert count(ours) == len({row[4] for row in rows})
