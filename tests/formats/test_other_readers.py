"""VIAME, DIVE, COCO, VOC and YOLO."""

import json

import pytest

from tests.formats.samples import records, save, species, voc
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.formats import SeveralParts, read_annotations, read_boxes

VIAME = """# metadata,fps: 5
1,,10,0,0,5,5,0.9,-1,eel,0.9,cod,0.1,(kp) head 1 1
1,,11,0,0,5,5,0.8,-1,eel,0.2,cod,0.7,(atr) hurt true,(poly) 0 0 5 5 0 5
2,,11,9,9,15,15,0.8,-1
"""


def test_a_viame_track_is_named_by_its_last_row(tmp_path):
    path = save(tmp_path / "a.csv", VIAME)
    assert species(read_boxes(path)) == ["cod", "cod", "unlabelled"]
    assert species(read_boxes(path, role="detections")) == ["eel", "cod", "unlabelled"]


def test_viame_frames_count_at_the_annotation_rate(tmp_path):
    path = save(tmp_path / "a.csv", VIAME)
    boxes = read_boxes(path, Footage(100, fps=30))
    assert boxes.frame.tolist() == [61, 67, 67]
    assert str(boxes.stated.frames) == "1-97/6"
    assert read_boxes(path, fps=12).frame.tolist() == [25, 28, 28]
    assert read_boxes(path).frame.tolist() == [11, 12, 12]
    assert read_boxes(path, Footage(100, (8, 8), 30, tmp_path)).frame.tolist() == [11, 12, 12]


@pytest.mark.parametrize("metadata", ["# metadata", "# metadata,fps: 29.97"])
def test_viame_at_no_rate_or_the_videos_counts_every_frame(tmp_path, metadata):
    path = save(tmp_path / "a.csv", VIAME.replace("# metadata,fps: 5", metadata))
    assert read_boxes(path, Footage(100, fps=30000 / 1001)).frame.tolist() == [11, 12, 12]


def test_dive_fills_in_between_key_frames(tmp_path):
    features = [
        {"frame": 0, "bounds": [0, 0, 10, 10], "interpolate": True},
        {"frame": 2, "bounds": [20, 0, 30, 10]},
        {"frame": 9, "bounds": [20, 0, 30, 10]},
    ]
    track = {"trackId": 3, "features": features, "confidencePairs": [["eel", 0.2], ["cod", 0.7]]}
    boxes = read_boxes(save(tmp_path / "a.json", json.dumps({"3": track})))
    assert boxes.frame.tolist() == [1, 2, 3, 10]
    assert records(boxes)[1] == (2, "3", [10, 0, 20, 10], 0.7, "cod")


@pytest.mark.parametrize("first", [0, 1])
def test_coco_takes_a_video_and_either_numbering(tmp_path, first):
    box = {"bbox": [1, 2, 3, 4], "category_id": 1}
    document = {
        "videos": [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}],
        "categories": [{"id": 1, "name": "cod"}],
        "images": [{"id": n, "video_id": 1 + n // 2, "frame_id": first + n % 2} for n in range(4)],
        "annotations": [
            box | {"image_id": 0, "track_id": 1},
            box | {"image_id": 3, "track_id": 1},
            box | {"image_id": 3, "iscrowd": 1},
        ],
    }
    path = save(tmp_path / "a.json", json.dumps(document))
    assert records(read_boxes(path, part="b", role="truth")) == [
        (2, "1", [1, 2, 4, 6], 1, "cod"),
        (2, "2", [1, 2, 4, 6], 0, "cod"),
    ]
    with pytest.raises(SeveralParts, match=r"no 'c'.*'a', 'b'"):
        read_boxes(path, part="c")


@pytest.mark.parametrize(
    ("start", "options", "first"),
    [
        (0, {}, 1),
        (1, {}, 1),
        (1000, {"footage": Footage(20)}, 1),
        (1000, {"footage": Footage(5000)}, 1000),
        (1000, {"footage": Footage(5000), "first_frame": 1000}, 1),
    ],
)
def test_voc_frames_come_from_the_file_names(tmp_path, start, options, first):
    for n in range(12):
        save(tmp_path / f"voc/D0232_f{start + n}.xml", voc(("KRILL", n)))
    boxes = read_boxes(tmp_path / "voc", **options)
    assert boxes.frame.tolist() == list(range(first, first + 12))
    assert boxes.xyxy[:, 0].tolist() == list(range(12))
    assert str(boxes.stated.frames) == f"{first}-{first + 11}"


@pytest.mark.parametrize("broken", ["", voc(("KRILL", 0))[:-20]])
def test_one_damaged_file_stops_a_folder(tmp_path, broken):
    save(tmp_path / "voc/f1.xml", broken)
    save(tmp_path / "voc/f2.xml", voc(("KRILL", 0)))
    with pytest.raises(InputError, match=r"f1\.xml, line \d: .*cut short"):
        read_boxes(tmp_path / "voc")


@pytest.mark.parametrize(
    ("tail", "id", "confidence"),
    [("", "-1", 1), (" 0.5", "-1", 0.5), (" 7", "7", 1), (" 0.5 7", "7", 0.5)],
)
def test_yolo_columns(tmp_path, tail, id, confidence):
    save(tmp_path / "set/data.yaml", "names: [cod, No]")
    save(tmp_path / "set/labels/dive_1.txt", "")
    save(tmp_path / "set/labels/dive_3.txt", f"1 0.5 0.5 0.2 0.4{tail}\n")
    found = read_annotations(tmp_path / "set/labels", Footage(9, (200, 100)))
    assert records(found.boxes) == [(3, id, [80, 30, 120, 70], confidence, "No")]
    assert found.converted == 1


def test_yolo_labels_of_two_videos_are_not_mixed(tmp_path):
    for name in ("a_1", "a_2", "b_1"):
        save(tmp_path / f"labels/{name}.txt", "0 0.5 0.5 0.2 0.4\n")
    assert len(read_boxes(tmp_path / "labels", size=(8, 8), part="a")) == 2
    with pytest.raises(SeveralParts, match="'a', 'b'"):
        read_boxes(tmp_path / "labels", size=(8, 8))


def test_yolo_labels_of_every_fifth_frame_state_their_step(tmp_path):
    for frame in range(1, 50, 5):
        save(tmp_path / f"labels/{frame}.txt", "0 0.5 0.5 0.2 0.4\n")
    assert str(read_boxes(tmp_path / "labels", size=(8, 8)).stated.frames) == "1-46/5"


def test_yolo_key_points_do_not_pass_for_a_polygon(tmp_path):
    path = save(tmp_path / "f_1.txt", "0 0.5 0.5 0.2 0.1 0.42 0.5 2 0.58 0.5 2\n")
    with pytest.raises(InputError, match=r"line 1: .*Key points"):
        read_boxes(path, size=(100, 100))
