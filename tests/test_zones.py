import cv2
import numpy as np
import pytest

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.zones import Zone, outside_zones

SQUARE = Zone(points=[(0, 0), (10, 0), (10, 10), (0, 10)])


def test_a_box_is_excluded_by_its_centre():
    boxes = Boxes.of([1, 2, 3], [[-50, -50, 60, 60], [8, 8, 20, 20], [100, 100, 104, 104]])
    far = Zone(points=[(90, 90), (130, 90), (90, 130)])
    assert outside_zones(boxes, [SQUARE]).frame.tolist() == [2, 3]
    assert outside_zones(boxes, [SQUARE, far]).frame.tolist() == [2]
    assert len(outside_zones(boxes, [])) == 3
    assert len(outside_zones(Boxes.empty(), [SQUARE])) == 0


def test_zones_that_touch_leave_no_gap():
    beside = Zone(points=[(10, 0), (20, 0), (20, 10), (10, 10)])
    assert len(outside_zones(Boxes.of([1], [[9, 4, 11, 6]]), [SQUARE, beside])) == 0


@pytest.mark.parametrize("seed", range(10))
def test_any_polygon_agrees_with_opencv(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 100, (3 + seed, 2)).astype(np.float32)
    points = rng.uniform(0, 100, (300, 2))
    expected = [cv2.pointPolygonTest(corners, point, False) > 0 for point in points.tolist()]
    assert Zone(points=corners.tolist()).contains(points).tolist() == expected


@pytest.mark.parametrize("points", [[], [(0, 0), (5, 5)], [(0, 0), (5, 5), (9, 9)]])
def test_a_zone_must_enclose_something(points):
    with pytest.raises(InputError, match="three corners"):
        Zone.checked(points=points)
