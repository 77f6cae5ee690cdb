import cv2
import numpy as np
import pytest

import uwdash
from uwdash.detect.camera import STILL, camera_motion
from uwdash.resources import DEMO_DATA
from uwdash.video import probe
from uwdash.video.encode import VideoWriter

SIZE = (640, 360)


def filmed(path, images):
    with VideoWriter(path, SIZE, 30) as writer:
        for image in images:
            writer.write(image)
    return probe(path)


def gravel(seed=0):
    blotches = np.random.default_rng(seed).integers(60, 200, (60, 120, 3), np.uint8)
    return cv2.resize(blotches, (1600, 800), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("scale", [1, 0.125])
@pytest.mark.parametrize(("stride", "speed"), [(1, 5), (7, 5), (1, 60)])
def test_a_pan_is_measured_in_full_size_pixels(tmp_path, scale, stride, speed):
    floor = gravel()
    views = (floor[2 * n : 2 * n + 360, speed * n : speed * n + 640] for n in range(15))
    warps = camera_motion(filmed(tmp_path / "a.mp4", views), np.arange(1, 16, stride), scale)
    assert (warps[0] == STILL).all()
    shift = warps[1:] @ (320, 180, 1) - (320, 180)
    assert np.abs(shift + stride * np.array([speed, 2])).max() < 1.5 / scale**0.5


def test_a_fish_in_open_water_is_not_taken_for_the_camera(tmp_path):
    water = np.full((360, 640, 3), (90, 60, 10), np.uint8)
    images = (cv2.circle(water.copy(), (100 + 8 * n, 180), 50, (200,) * 3, -1) for n in range(6))
    assert (camera_motion(filmed(tmp_path / "a.mp4", images), np.arange(1, 7)) == STILL).all()


def test_cuts_and_black_frames_give_no_motion(tmp_path):
    images = [gravel(seed)[:360, :640] * np.uint8(seed != 2) for seed in range(5)]
    footage = filmed(tmp_path / "a.mp4", images)
    assert (camera_motion(footage, np.arange(1, 6)) == STILL).all()
    assert camera_motion(footage, np.arange(0)).shape == (0, 2, 3)


@pytest.mark.parametrize("stride", [1, 10])
def test_the_warp_carries_animals_along_a_transect(stride):
    folder, steps = DEMO_DATA / "benthic-transect", 1 + stride * np.arange(10)
    truth = uwdash.read_boxes(folder / "gt" / "gt.txt")
    warps, left, moved = camera_motion(probe(folder / "video.mp4"), steps), [], []
    for frame, warp in zip(steps[1:], warps[1:], strict=True):
        old, new = truth.between(frame - stride, frame - stride), truth.between(frame, frame)
        _, i, j = np.intersect1d(old.id, new.id, return_indices=True)
        left += np.hypot(*(old.centres[i] @ warp[:, :2].T + warp[:, 2] - new.centres[j]).T).tolist()
        moved += np.hypot(*(old.centres[i] - new.centres[j]).T).tolist()
    assert np.median(left) < np.median(moved) / 3
