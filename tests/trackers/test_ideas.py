"""Each tracker's own idea, on a scene that the others fail."""

import numpy as np
import pytest

import uwdash
from tests.trackers.scenes import COMPILED, count, id_at, run, swimmer
from uwdash.boxes import Boxes
from uwdash.video.encode import VideoWriter

FRAMES = np.arange(1, 61)


def test_bytetrack_follows_a_fading_animal_without_tracking_marine_snow():
    fading = swimmer(FRAMES, 3.0 * FRAMES, confidence=np.where(abs(FRAMES - 30) < 15, 0.2, 0.9))
    scene = Boxes.concat([fading, swimmer(FRAMES, 500, animal=1, confidence=0.2)])

    def solves(tracker):
        tracks = run(tracker, scene)
        return count(tracks) == 1 and len(tracks) == len(FRAMES)

    assert list(filter(solves, COMPILED)) == ["bytetrack"]


def test_ocsort_recovers_an_animal_that_stopped_while_hidden():
    seen = FRAMES[(FRAMES <= 20) | (FRAMES > 35)]
    scene = swimmer(seen, 9.0 * np.minimum(seen, 20))
    assert [tracker for tracker in COMPILED if count(run(tracker, scene)) == 1] == ["ocsort"]


def test_ocsort_momentum_prefers_the_box_that_lies_ahead():
    ahead, aside = swimmer([21], 50.0), swimmer([21], 38.0, 103.0)
    scene = Boxes.concat([swimmer(FRAMES[:20], 2.0 * FRAMES[:20]), ahead, aside])
    taken = [run("ocsort", scene, inertia=inertia).xyxy[-1, 0] for inertia in (0, 0.2)]
    assert taken == [38, 50]


def test_ocsort_re_update_learns_as_if_it_had_seen_the_straight_path():
    def expected_at(seen):
        """Of a row of boxes that appear much later, the one that the track takes."""
        animal = swimmer(seen, 9.0 * np.minimum(seen, 10))
        choices = swimmer([60] * 40, np.arange(0.0, 200, 5))
        tracks = run("ocsort", Boxes.concat([animal, choices]), min_hits=0, inertia=0)
        return tracks.xyxy[tracks.id == 1][-1, 0]

    assert expected_at(np.r_[1:11, 36]) == expected_at(np.r_[1:37]) > 95


def test_appearance_tells_apart_two_animals_that_meet_and_turn_back():
    seen = FRAMES[abs(FRAMES - 30) > 3]
    apart = 1.5 * abs(seen - 30)
    left, right = swimmer(seen, 200 - apart, size=80), swimmer(seen, 200 + apart, animal=1, size=80)

    def solves(tracker):
        tracks = (
            run(tracker, Boxes.concat([left, right]), max_age=30)
            if tracker == "sort"
            else run(tracker, Boxes.concat([left, right]))
        )
        return id_at(tracks, 10, 170) == id_at(tracks, 60, 155)

    assert list(filter(solves, COMPILED)) == ["deepsort", "strongsort"]


def test_the_cascade_serves_the_recent_track_first_and_global_assignment_the_better_fit():
    # Two look-alikes. The one at x = 110 has been missing for three frames, and then shows alone.
    scene = Boxes.concat(
        [swimmer(FRAMES[:20], 100.0, size=80), swimmer(np.r_[1:18, 21], 110.0, size=80)]
    )
    for tracker, winner in [("deepsort", 100), ("strongsort", 110)]:
        tracks = run(tracker, scene)
        assert tracks.id[-1] == id_at(tracks, 10, winner)


def test_the_nsa_filter_stays_closer_to_a_box_with_a_higher_score():
    def miss(tracker, score):
        scene = swimmer(FRAMES, np.where(FRAMES == 60, 104.0, 100.0), confidence=score)
        return 104 - run(tracker, scene).xyxy[-1, 0]

    assert miss("strongsort", 0.95) < miss("strongsort", 0.3) / 5
    assert miss("deepsort", 0.95) == miss("deepsort", 0.3)


def test_unmatched_predictions_keep_a_lost_track_from_reaching_far():
    seen = np.r_[1:21, 28:40]
    scene = swimmer(seen, np.where(seen > 20, 116.0, 100.0))
    assert [count(run("strongsort", scene, max_unmatched_preds=n)) for n in (0, 7)] == [1, 2]


@pytest.mark.parametrize("scale", [1, 0.5])
def test_strongsort_keeps_an_animal_while_the_camera_lurches(tmp_path, scale):
    import cv2

    coarse = np.random.default_rng(0).integers(0, 255, (30, 60, 3), np.uint8)
    floor = cv2.resize(coarse, (480, 240), interpolation=cv2.INTER_CUBIC)
    floor[100:120, 200:220] = (30, 60, 240)
    camera = 20 * (FRAMES[:30] // 6)
    with VideoWriter(tmp_path / "lurch.mp4", (320, 240), 30) as writer:
        for left in camera:
            writer.write(np.ascontiguousarray(floor[:, left : left + 320]))
    scene = swimmer(FRAMES[:30], 200.0 - camera, size=20)

    def solves(tracker, **parameters):
        tracks = uwdash.track(
            scene, tracker, video=tmp_path / "lurch.mp4", scale=scale, **parameters
        )
        return count(tracks) == 1 and len(tracks) >= 28

    assert list(filter(solves, COMPILED)) == ["strongsort"]
    assert not solves("strongsort", ecc=False)


def test_deepsort_suppresses_a_weaker_box_inside_a_stronger_one():
    part = swimmer(FRAMES, 110.0, animal=1, confidence=0.5, size=15)
    scene = Boxes.concat([part, swimmer(FRAMES, 100.0)])
    assert count(run("deepsort", scene)) == 2
    assert set(run("deepsort", scene, nms_max_overlap=0.9).confidence) == {0.9}
