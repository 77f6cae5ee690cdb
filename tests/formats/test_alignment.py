from dataclasses import replace

import numpy as np
import pytest

from tests.formats.samples import school
from uwdash.alignment import Correction, check_alignment, unmatched_species
from uwdash.boxes import Stated
from uwdash.footage import Footage
from uwdash.formats import read_boxes
from uwdash.formats.sequence import read_source
from uwdash.frames import FrameRanges


def load(folder):
    source = read_source(folder)
    footage = Footage(source.frame_count, source.size, source.fps)
    return footage, read_boxes(source.truth), read_boxes(source.detections, role="detections")


def spoil(boxes, **error):
    return replace(Correction(**error).apply(boxes), stated=Stated())


def test_no_false_alarm_on_the_public_sequences(public_data):
    for folder in [*public_data.glob("sequences/*"), *public_data.glob("videos/*")]:
        footage, truth, detections = load(folder)
        strided, partial = detections[detections.frame % 5 == 1], truth[: len(truth) // 3]
        pairs = [(truth, None), (detections, None), (truth, detections), (detections, truth)]
        for boxes, reference in [*pairs, (strided, truth), (truth, strided), (partial, detections)]:
            assert check_alignment(boxes, footage, reference) == [], folder.name


@pytest.mark.parametrize(
    ("error", "remedy", "needs_reference"),
    [
        ({"frame_offset": -1}, {"frame_offset": 1}, True),
        ({"frame_offset": 1}, {"frame_offset": -1}, False),
        ({"frame_offset": 999}, {"frame_offset": -999}, False),
        ({"rate_factor": 1 / 6}, {"rate_factor": 6}, False),
        ({"rate_factor": 2}, {"rate_factor": 0.5}, False),
        ({"x_scale": 2048 / 1920}, {"x_scale": 1920 / 2048}, True),
        ({"x_scale": 2, "y_scale": 2}, {"x_scale": 0.5, "y_scale": 0.5}, False),
        ({"x_scale": 1 / 1920, "y_scale": 1 / 1080}, {"x_scale": 1920, "y_scale": 1080}, False),
        (
            {"rate_factor": 0.2, "x_scale": 0.5, "y_scale": 0.5},
            {"rate_factor": 5, "x_scale": 2, "y_scale": 2},
            True,
        ),
    ],
)
@pytest.mark.parametrize("name", ["sequences/deepsea-benthic", "videos/mot16-09"])
def test_an_error_is_found_with_its_remedy(public_data, name, error, remedy, needs_reference):
    footage, truth, detections = load(public_data / name)
    for reference in [detections] if needs_reference else [detections, None]:
        found = check_alignment(spoil(truth, **error), footage, reference)
        assert [suggestion.correction for suggestion in found] == [Correction(**remedy)]


def test_a_stated_rate_or_size_that_was_not_applied_is_offered():
    boxes = school(stated=Stated(size=(100, 100), fps=5))
    found = check_alignment(boxes, Footage(90, (200, 100), 30))
    assert [s.correction for s in found] == [Correction(rate_factor=6), Correction(x_scale=2)]


def test_boxes_of_a_longer_video_get_a_message_and_no_remedy():
    (found,) = check_alignment(spoil(school(), rate_factor=777), Footage(7, fps=1))
    assert "another video" in found.message
    assert found.correction == Correction()


def test_a_correction_moves_the_annotated_frames_too():
    boxes = school(stated=Stated(FrameRanges.parse("1-9"), (64, 48)))
    moved = Correction(rate_factor=3, frame_offset=-2, x_scale=2).apply(boxes)
    assert moved.frame.tolist() == [2, 2, 5, 11]
    assert moved.stated == Stated(FrameRanges.parse("2-23/3"), (128, 48))
    assert np.array_equal(moved.xyxy, boxes.xyxy[1:] * [2, 1, 2, 1])


def test_a_lower_rate_never_puts_an_animal_twice_in_a_frame():
    assert Correction(rate_factor=0.5).apply(school()).frame.tolist() == [1, 2, 3]


def test_unmatched_species_and_their_likely_matches():
    truth = school(["Aegina citrea", "Peniagone vitrea"])
    assert unmatched_species(school(["AEGINA_CITREA", "unlabelled"]), truth) == {}
    assert unmatched_species(school(["jelly", "peniagone_vitrea"]), truth) == {
        "jelly": ["Aegina citrea"]
    }
    elsewhere = spoil(school(["P. vitrea", "krill"]), frame_offset=50)
    assert unmatched_species(elsewhere, truth) == {"P. vitrea": ["Peniagone vitrea"], "krill": []}


def test_squeezing_a_short_clip_into_a_few_frames_is_no_remedy(public_data):
    folder, footage = public_data / "formats" / "mbari", Footage(12, (1920, 1080))
    boxes, reference = (read_boxes(folder / n, footage) for n in ("benthic", "benthic_tracks"))
    found = check_alignment(boxes, footage, reference)
    assert all(correction.rate_factor == 1 for _, correction in found)
