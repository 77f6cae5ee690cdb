import numpy as np
import pytest

import uwdash
from uwdash import Boxes, InputError

BOX = [10, 10, 50, 40]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"frame": [0, 1]}, "count from 1"),
        ({"frame": [1.5, 2]}, "whole number"),
        ({"xyxy": [BOX] * 3}, "shape"),
        ({"xyxy": [[*BOX, 0.9]] * 2}, "shape"),
        ({"xyxy": np.transpose([BOX] * 2)}, "shape"),
        ({"id": [1, 2, 3]}, "id must"),
        ({"species": ["cod", "eel"]}, "species_names"),
        ({"species": [0, 1]}, "species_names"),
    ],
)
def test_columns_that_are_no_boxes_are_refused(columns, cause):
    with pytest.raises(InputError, match=cause):
        Boxes.of(**{"frame": [1, 2], "xyxy": [BOX] * 2} | columns)


@pytest.mark.parametrize("rows", [np.array([1, 2, 0]), [2, 0, 1], slice(None, None, -1)])
def test_rows_picked_in_any_order_score_the_same(rows):
    truth = Boxes.of([1, 2, 3], [BOX] * 3, id=1)
    assert uwdash.score(truth, truth[rows]).metrics["tp"] == 3


def test_an_argument_of_the_wrong_kind_is_explained(tmp_path):
    boxes, path = Boxes.of([1], [BOX], id=1), tmp_path / "a.txt"
    for call, cause in [
        (lambda: uwdash.write_boxes(path, boxes), "as boxes"),
        (lambda: uwdash.write_boxes(boxes, path, footage="dive.mp4"), "probe"),
        (lambda: uwdash.read_boxes(path, "dive.mp4"), "probe"),
        (lambda: uwdash.score(boxes, boxes, frames=(1, 600)), "1-600"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
