import pytest

from tests.formats.samples import save
from uwdash.errors import InputError
from uwdash.formats.sequence import Source, read_source

INFO = (
    "\ufeff[Sequence]\r\nname=100% dive\r\nFRAMERATE=29.97\r\n"
    "seqLength=9\r\nimWidth=64\r\nimHeight=48\r\n"
)


@pytest.mark.parametrize(
    ("file", "video"), [("img1/1.jpg", "img1"), ("Dive.MOV", "Dive.MOV"), ("notes.md", None)]
)
def test_a_motchallenge_folder(tmp_path, file, video):
    save(tmp_path / "seqinfo.ini", INFO + "simulated=true")
    save(tmp_path / file, "")
    truth = save(tmp_path / "GT/gt.txt", "")
    expected = Source(
        "100% dive", video and tmp_path / video, truth, None, 9, (64, 48), 29.97, True
    )
    assert read_source(tmp_path) == expected


def test_the_only_file_of_boxes_may_have_another_name(tmp_path):
    truth, detections = save(tmp_path / "gt/gt.csv", ""), save(tmp_path / "det/yolo.txt", "")
    save(tmp_path / "det/labels.txt", "")
    found = read_source(tmp_path)
    assert (found.truth, found.detections) == (truth, detections)


def test_a_video_and_a_folder_of_images(tmp_path):
    video, image = save(tmp_path / "dive.mp4", ""), save(tmp_path / "stills/1.png", "")
    assert read_source(video) == Source("dive", video)
    assert read_source(image.parent) == Source("stills", image.parent)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.md": ""}, "holds no video"),
        ({"a.mp4": "", "b.mp4": ""}, "holds 2 videos"),
        ({"seqinfo.ini": "[Sequence]\nseqLength=many"}, "seqLength is 'many'"),
        ({"seqinfo.ini": "seqLength=3"}, "cannot be read"),
    ],
)
def test_a_wrong_folder_is_explained(tmp_path, files, cause):
    for name, text in files.items():
        save(tmp_path / name, text)
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path)
