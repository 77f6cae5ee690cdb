"""Each idea, on a scene that goes wrong without it."""

from dataclasses import replace

import numpy as np
import pytest

from tests.trackers.remora.scenes import SIZE, count, jittered, metrics, remora, sea_floor
from tests.trackers.scenes import id_at, run, swimmer
from uwdash.boxes import Boxes
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.motion import fit_motion
from uwdash.trackers.remora.sightings import Sightings

TIME = np.arange(1, 201)


def crossers(lanes=4, confidence=0.95):
    return [swimmer(TIME, 4.5 * TIME, 60.0 + 70 * k, k, confidence) for k in range(lanes)]


def test_borrowed_velocity_follows_a_floor_that_moves_further_than_its_animals_lie_apart():
    truth = sea_floor(speed=12)
    hota = [
        metrics(truth, remora(jittered(truth), stride=10, borrow_velocity=on))["hota"]
        for on in (False, True)
    ]
    assert hota[0] < 0.4 and hota[1] > 0.75


def test_removing_sway_steadies_a_shaky_camera():
    truth = sea_floor(speed=2, shake=2)
    hota = [
        metrics(truth, remora(jittered(truth), stride=5, remove_sway=on))["hota"]
        for on in (False, True)
    ]
    assert hota[1] > hota[0] + 0.02


def test_a_long_gap_is_bridged_and_left_empty():
    seen = swimmer(TIME, 4.0 * TIME)[(TIME < 80) | (TIME > 140)]
    assert count(remora(seen, bridge_seconds=0)) == 2
    tracks = remora(seen)
    assert count(tracks) == 1
    assert not len(tracks.between(80, 140))


def test_a_short_gap_is_filled_on_the_animals_path():
    truth = swimmer(TIME, 4.0 * TIME)
    tracks = remora(truth[(TIME < 80) | (TIME > 100)])
    np.testing.assert_allclose(tracks.xyxy, truth.xyxy, atol=1)


def test_animals_that_cross_unseen_keep_their_ids():
    both = Boxes.concat([swimmer(TIME, 4.0 * TIME), swimmer(TIME, 800 - 4.0 * TIME, animal=1)])
    tracks = remora(jittered(both[np.abs(both.frame - 100) > 8]))
    assert count(tracks) == 2
    assert id_at(tracks, 10, 40) == id_at(tracks, 190, 760)


def test_smoothing_beats_the_detections():
    truth = Boxes.concat(crossers())
    seen = jittered(truth, pixels=2.5)
    assert metrics(truth, remora(seen))["motp"] > metrics(truth, seen)["motp"] + 0.07


def test_ends_are_extended_by_half_a_stride():
    seen = swimmer(TIME, 4.0 * TIME).between(41, 151)
    plain, extended = (remora(seen, 200, 10, extend_ends=on) for on in (False, True))
    assert plain.frame[[0, -1]].tolist() == [41, 151]
    assert extended.frame[[0, -1]].tolist() == [36, 155]
    assert extended.xyxy[0, 0] == pytest.approx(4 * 36, abs=2)


def test_a_track_that_crosses_the_border_reaches_it_and_stops_there():
    whole = swimmer(TIME, 8.0 * TIME - 150)
    inside = (whole.xyxy[:, 0] >= 0) & (whole.xyxy[:, 2] <= SIZE[0])
    tracks = remora(whole[inside], 200, 20)
    middle = whole.xyxy[:, [0, 2]].mean(axis=1)
    in_view = whole.frame[(middle >= 0) & (middle <= SIZE[0])]
    assert tracks.frame[[0, -1]] == pytest.approx(in_view[[0, -1]], abs=1)
    assert (tracks.xyxy.min(), tracks.xyxy.max()) == (0, SIZE[0])


def test_a_brief_look_alike_in_open_water_is_dropped_and_as_brief_a_visitor_at_the_edge_is_not():
    brief = np.arange(90, 108)
    look_alike = swimmer(brief, 300 + 4.0 * (brief - 90), 420.0, 8, 0.8)
    visitor = swimmer(brief, 300 + 4.0 * (brief - 90), 495.0, 9, 0.8)
    seen = Boxes.concat([*crossers(5), look_alike, visitor])
    tracks = remora(seen)
    assert count(remora(seen, min_evidence=0)) == 7
    assert count(tracks) == 6
    assert tracks.xyxy[:, 1].max() == pytest.approx(495, abs=1)


def test_a_resident_does_not_raise_the_bar_for_passers_by():
    hour, moment = np.arange(1, 20_001), np.arange(5000, 5030)
    resident = swimmer(hour, 400 + 200 * np.sin(hour / 200), 400.0)
    assert (
        count(remora(Boxes.concat([resident, swimmer(moment, 200 + 8.0 * (moment - 5000))]))) == 2
    )


def test_a_second_box_on_one_animal_is_not_counted():
    seen = Boxes.concat([*crossers(), swimmer(TIME, 4.5 * TIME + 9, 66.0, 9, 0.6).between(40, 160)])
    assert [count(remora(seen, discount_shadows=on)) for on in (False, True)] == [5, 4]


def test_a_doubtful_fixture_is_dropped_and_a_sessile_animal_is_not():
    reflection, sea_star = swimmer(TIME, 700.0, 450.0, 8, 0.8), swimmer(TIME, 200.0, 450.0, 9, 0.98)
    seen = jittered(Boxes.concat([*crossers(2, 0.99), reflection, sea_star]))
    tracks = remora(seen)
    assert count(remora(seen, drop_fixtures=False)) == 4
    assert count(tracks) == 3
    assert tracks.xyxy[tracks.xyxy[:, 1] > 400, 0].max() < 210


def bouncers():
    """Two animals that meet unseen and turn back, so that motion alone suggests a crossing."""
    x = 150 + 0.9 * np.minimum(TIME, 200 - TIME) + 25 * np.sin(TIME / 9)
    both = Boxes.concat([swimmer(TIME, x), swimmer(TIME, 2 * x[99] - x, animal=1)])
    return both[np.abs(both.frame - 100) > 12]


def test_species_tell_animals_apart():
    seen = bouncers()
    named = replace(seen, species=seen.id.astype(np.int32), species_names=("cod", "ling"))
    switches = [metrics(seen, remora(named, use_species=on))["idsw"] for on in (False, True)]
    assert switches == [2, 0]


def test_looks_tell_animals_apart():
    seen = bouncers()
    assert metrics(seen, remora(seen))["idsw"] == 2
    assert metrics(seen, run("remora", seen))["idsw"] == 0


@pytest.mark.parametrize(("jitter", "speed"), [(0.02, 0.01), (0.08, 0.1)])
def test_the_fit_recovers_noise_and_speed(jitter, speed):
    random, count, memory = np.random.default_rng(0), 3000, 30
    velocity = np.zeros((count, 2))
    for k in range(1, count):
        kick = random.normal(0, speed * np.sqrt(2 / memory), 2)
        velocity[k] = velocity[k - 1] * (1 - 1 / memory) + kick
    corner = 40 * (velocity.cumsum(0) + random.normal(0, jitter, (count, 2)))
    rows = np.arange(count)
    seen = Sightings(
        source=rows,
        frame=rows + 1,
        corners=np.hstack([corner, corner + 40]),
        confidence=np.ones(count),
        score=np.ones(count),
        species=0 * rows,
        looks=np.empty((count, 0), np.float32),
        view=np.array([-1e4, -1e4, 1e4, 1e4]),
        stride=1,
        sway=np.zeros((count, 2)),
    )
    motion = fit_motion(Chains(seen, rows - 1), seen.box, True)
    np.testing.assert_allclose(motion.jitter[:2], jitter, rtol=0.3)
    np.testing.assert_allclose(motion.speed[:2], speed, rtol=0.4)
