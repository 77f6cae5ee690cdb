import gc

import numpy as np
import pytest

from uwdash import Boxes, InputError, read_boxes, write_boxes


def test_the_collector_rests_during_a_large_document_and_works_afterwards(tmp_path):
    def passes():
        return sum(generation["collections"] for generation in gc.get_stats())

    boxes, path = Boxes.of(np.arange(1, 20_001), [[0, 0, 5, 5]] * 20_000, 1), tmp_path / "a.json"
    write_boxes(boxes[:1], path)
    before = passes()
    write_boxes(boxes, path)
    assert len(read_boxes(path)) == len(boxes)
    assert passes() - before < 10
    with pytest.raises(InputError):
        read_boxes(tmp_path / "missing.json")
    assert gc.isenabled()
