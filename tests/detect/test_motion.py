import cv2
import numpy as np
import pytest

import uwdash
from uwdash.detect.camera import camera_moves
from uwdash.detect.detector import DetectorConfig, detect
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.frames import FrameRanges
from uwdash.resources import DEMO_DATA
from uwdash.video import probe

FISH_PASS = DEMO_DATA / "fish-pass"


def staged(folder, exposure=lambda n: 1, fish=True, frames=60):
    """A dark fish, 60 by 20, that swims right from x = 20 over a mottled wall.

    It is stored without loss, since an encoder's artefacts differ between machines.
    """
    random = np.random.default_rng(0)
    wall = cv2.resize(random.uniform(120, 200, (18, 32, 3)), (320, 180))
    for n in range(frames):
        image = wall + random.normal(0, 2, wall.shape)
        if fish:
            cv2.ellipse(image, (50 + 4 * n, 90), (30, 10), 0, 0, 360, (40, 50, 40), -1)
        cv2.imwrite(str(folder / f"{n:03}.png"), (image * exposure(n)).clip(0, 255).astype("uint8"))
    return probe(folder)


@pytest.mark.parametrize("exposure", [lambda n: 1, lambda n: 1 + 0.45 * np.sin(n / 3)])
def test_a_fish_is_boxed_from_the_first_frame_whatever_the_exposure_does(tmp_path, exposure):
    found = detect(staged(tmp_path, exposure), DetectorConfig(min_size=20))
    assert found.frame.tolist() == list(range(1, 61))
    expected = np.array([20, 80, 81, 101]) + 4 * np.arange(60)[:, None] * [1, 0, 1, 0]
    assert np.abs(found.xyxy - expected).max() <= 3
    assert found.confidence.min() > 0.8


def test_the_minimum_size_is_the_longer_side(tmp_path):
    footage = staged(tmp_path)
    assert len(detect(footage, DetectorConfig(min_size=50))) == 60
    assert len(detect(footage, DetectorConfig(min_size=70))) == 0


@pytest.mark.parametrize(("exposure", "frames"), [(1, 20), (0, 20), (3, 20), (1, 1)])
def test_empty_black_or_burnt_out_water_gives_nothing(tmp_path, exposure, frames):
    footage = staged(tmp_path, lambda n: exposure, fish=False, frames=frames)
    assert len(detect(footage, DetectorConfig())) == 0


def test_a_frame_does_not_depend_on_which_others_are_asked_for(tmp_path):
    footage, shown = staged(tmp_path, lambda n: 1 + n / 200), []
    every = detect(footage, DetectorConfig())
    some = detect(footage, DetectorConfig(), [21, 31], on_frame=lambda n, *_: shown.append(n))
    expected = every[np.isin(every.frame, [21, 31])]
    assert shown == [21, 31] and len(some) == 2
    assert (some.xyxy == expected.xyxy).all() and (some.confidence == expected.confidence).all()


def test_the_defaults_find_the_small_fish_of_the_demo():
    found = detect(probe(FISH_PASS / "video.mp4"), DetectorConfig(), range(1, 301))
    truth = uwdash.read_boxes(FISH_PASS / "gt" / "gt.txt")
    result = uwdash.score(truth, uwdash.track(found, "bytetrack"), frames=FrameRanges.span(1, 300))
    small = result.metrics["species"]["Oncorhynchus clarkii"]
    assert small["tp"] > 0.5 * (small["tp"] + small["fn"])


@pytest.mark.parametrize("min_size", [0, 120])
def test_one_track_follows_a_real_salmon(public_data, min_size):
    footage = probe(public_data / "clips" / "counter-salmon.mp4")
    tracks = uwdash.track(detect(footage, DetectorConfig(min_size=min_size)), "bytetrack")
    passing = tracks.between(100, 130)
    large = passing[(passing.xyxy[:, 2:] - passing.xyxy[:, :2]).min(axis=1) > 80]
    assert np.bincount(large.id).max() >= 25


def test_real_weed_is_no_animal_once_a_minimum_size_is_set(public_data):
    footage = probe(public_data / "clips" / "counter-weed-only.mp4")
    assert len(detect(footage, DetectorConfig(min_size=120))) == 0


def test_it_says_that_it_does_not_suit_a_transect():
    with pytest.raises(InputError, match=r"camera moves.*does not suit"):
        detect(probe(DEMO_DATA / "benthic-transect" / "video.mp4"), DetectorConfig())


@pytest.mark.parametrize(
    ("video", "moves"),
    [
        ("clips/rov-shrimp.mp4", True),
        ("clips/rov-coral.mp4", True),
        ("clips/rov-hevc.mp4", True),
        ("videos/tud-stadtmitte/video.mp4", False),
    ],
)
def test_a_moving_camera_is_told_from_a_crowd(public_data, video, moves):
    assert camera_moves(probe(public_data / video)) == moves


def test_missing_footage_gets_a_plain_message():
    with pytest.raises(InputError, match="no video"):
        detect(Footage(10), DetectorConfig())
    with pytest.raises(InputError, match="frames 1 to 900"):
        detect(probe(FISH_PASS / "video.mp4"), DetectorConfig(), [10**9])
