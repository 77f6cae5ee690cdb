import pytest

from tests.formats.samples import save
from uwdash import Boxes, InputError, read_boxes, score, write_boxes
from uwdash.boxes import Stated


@pytest.mark.parametrize(("fps", "matches"), [(30, 1), (5, 0)])
def test_truth_at_a_rate_of_its_own_needs_the_videos(tmp_path, fps, matches):
    truth = save(tmp_path / "truth.csv", "# metadata,fps: 5\n1,,10,0,0,20,20,1,-1,cod,1\n")
    tracks = Boxes.of([61], [[0, 0, 20, 20]], id=1)
    with pytest.raises(InputError, match="5 frames a second"):
        score(read_boxes(truth), tracks)
    assert score(read_boxes(truth, fps=fps), tracks).metrics["tp"] == matches


def test_files_drawn_on_two_image_sizes_need_the_videos(tmp_path):
    paths = tmp_path / "truth.xml", tmp_path / "tracks.xml"
    for path, side in zip(paths, (100, 200), strict=True):
        stated = Stated(size=(4 * side, 2 * side))
        write_boxes(Boxes.of([1], [[0, 0, side, side]], id=1, stated=stated), path)
    with pytest.raises(InputError, match=r"400x200.*800x400"):
        score(*map(read_boxes, paths))
    assert score(*(read_boxes(path, size=(400, 200)) for path in paths)).metrics["tp"] == 1
