"""Files as other tools wrote them."""

import numpy as np
import pytest

from tests.formats.samples import records, save_zip, species
from uwdash.footage import Footage
from uwdash.formats import read_annotations, read_boxes, write_boxes
from uwdash.formats.sequence import read_source
from uwdash.frames import FrameRanges


@pytest.mark.parametrize(
    ("name", "format", "count", "animals"),
    [
        ("cvat/salmon-weir.zip", "cvat", 6843, 61),
        ("cvat/salmon-short.xml", "cvat", 705, 6),
        ("cvat/no-fish.xml", "cvat", 0, 0),
        ("cvat/images-layout.xml", "cvat", 74, 0),
        ("cvat/frame-step.xml", "cvat", 1, 1),
        ("mbari/benthic", "voc", 11, 0),
        ("mbari/midwater", "voc", 11, 0),
        ("mbari/benthic_tracks", "deepsea-track", 12, 1),
        ("viame/detections.csv", "viame", 110, 110),
        ("viame/groundtruth.csv", "viame", 51, 51),
        ("viame/sharktrack.csv", "viame", 17, 17),
        ("dive/tracks.json", "dive", 1, 1),
        ("coco/video.json", "coco", 10, 5),
        ("yolo", "yolo", 576, 48),
        ("yolo/labels", "yolo", 576, 48),
        ("csv/i2map-tracks.csv", "csv", 24250, 757),
    ],
)
def test_each_file_reads_with_its_known_counts(public_data, name, format, count, animals):
    found = read_annotations(public_data / "formats" / name, size=(1920, 1080))
    assert (found.format, len(found.boxes)) == (format, count)
    assert len(set(found.boxes.id.tolist()) - {-1}) == animals
    assert found.read == count + found.ignored


@pytest.mark.parametrize("name", ["mbari/benthic", "mbari/benthic_tracks", "yolo"])
def test_a_zipped_folder_reads_as_the_folder(public_data, tmp_path, name):
    folder = public_data / "formats" / name
    files = (file for file in folder.rglob("*") if file.is_file())
    members = {f"upload/{file.relative_to(folder)}": file.read_bytes() for file in files}
    archive = save_zip(tmp_path / "a.zip", members | {"__MACOSX/upload/._f000001.xml": b"\0\5"})
    assert records(read_boxes(archive, size=(640, 480))) == records(
        read_boxes(folder, size=(640, 480))
    )


def test_the_cvat_export_is_the_truth_of_its_sequence(public_data):
    cvat = read_boxes(public_data / "formats/cvat/salmon-weir.zip", role="truth")
    mot = read_boxes(public_data / "sequences/salmon-weir/gt/gt.txt", role="truth")
    assert cvat.stated.frames == FrameRanges.span(1, 80187)
    assert (cvat.frame == mot.frame).all()
    assert np.allclose(cvat.xyxy, mot.xyxy, atol=0.011)
    assert species(cvat) == species(mot)


def test_cvat_states_its_annotated_frames(public_data):
    def frames(name):
        return str(read_boxes(public_data / "formats/cvat" / name).stated.frames)

    assert frames("frame-step.xml") == "11-20/3"
    assert frames("no-fish.xml") == "1-247"
    assert frames("images-layout.xml") == "1-448"


def test_voc_boxes_are_rescaled_to_the_video(public_data):
    found = read_annotations(public_data / "formats/mbari/benthic", Footage(11, (1920, 1080)))
    assert found.boxes.xyxy[0].tolist() == [729 * 1920 / 2048, 0, 1122 * 1920 / 2048, 509]
    assert found.converted == 11
    assert "2048x1080" in found.notes[0]


def test_deepsea_track_keeps_its_uuid_and_scores_in_percent(public_data):
    boxes = read_boxes(public_data / "formats/mbari/benthic_tracks", role="tracks")
    uuid = "34afe5eb-b76a-4d02-ade5-887ffa035863"
    assert records(boxes)[0] == (1, uuid, [678, 0, 1036, 503], 1, "MICROSTOMUS")


def test_every_sequence_reads_with_and_without_a_role(public_data):
    folders = [*public_data.glob("sequences/*"), *public_data.glob("videos/*")]
    assert len(folders) == 11
    for source in map(read_source, folders):
        for path, role in [(source.truth, "truth"), (source.detections, "detections")]:
            lines = len(path.read_text().splitlines())
            assert len(read_boxes(path)) == len(read_boxes(path, role=role)) == lines


@pytest.mark.parametrize("format", ["mot", "mot-zip", "cvat", "viame", "csv", "parquet"])
def test_real_truth_comes_back_equal(public_data, tmp_path, format):
    truth = read_boxes(public_data / "sequences/deepsea-midwater/gt/gt.txt")
    write_boxes(truth, tmp_path / "out", format)
    assert records(read_boxes(tmp_path / "out", role="truth")) == records(truth)
