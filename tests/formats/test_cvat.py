from xml.etree import ElementTree

import pytest

from tests.formats.samples import records, save, school, species
from uwdash.boxes import Stated
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.formats import SeveralParts, encode_boxes, read_annotations, read_boxes, write_boxes
from uwdash.frames import FrameRanges


def box(frame, inner="", extra='outside="0"'):
    return f'<box frame="{frame}" {extra} xtl="10" ytl="20" xbr="50" ybr="40">{inner}</box>'


def track(*shapes, extra='id="0"'):
    return f'<track {extra} label="fish">\n' + "\n".join(shapes) + "\n</track>"


def task(id, subset, start, size, step):
    return (
        f"<task><id>{id}</id><name>dive {id}</name><subset>{subset}</subset><size>{size}</size>"
        f"<start_frame>{start}</start_frame><stop_frame>{start + (size - 1) * step}</stop_frame>"
        f"<frame_filter>step={step}</frame_filter></task>"
    )


@pytest.fixture
def export(tmp_path):
    def write(*sections, meta=""):
        text = f"<annotations><meta>{meta}</meta>\n{''.join(sections)}</annotations>"
        return save(tmp_path / "a.xml", text)

    return write


def test_a_track_resumes_after_it_was_outside(export):
    found = read_annotations(export(track(box(0), box(1, extra='outside="1"'), box(7))))
    assert (found.boxes.frame.tolist(), found.read, found.ignored) == ([1, 8], 3, 1)


def test_a_job_states_its_own_frames(export):
    job = "<job><size>10</size><start_frame>100</start_frame><stop_frame>109</stop_frame></job>"
    size = "<original_size><width>64</width><height>48</height></original_size>"
    boxes = read_boxes(export(track(box(100)), meta=job + size))
    assert boxes.frame.tolist() == [101]
    assert boxes.stated == Stated(FrameRanges.span(101, 110), (64, 48))


def test_a_project_takes_each_tasks_offset_off(export):
    tasks = task(10, "train", 4, 5, 2) + task(9, "train", 10, 4, 3) + task(11, "test", 0, 6, 1)
    written = {9: 13, 10: 22 + 6, 11: 2}
    tracks = [track(box(frame), extra=f'id="0" task_id="{id}"') for id, frame in written.items()]
    path = export(*tracks, meta=f"<project><tasks>{tasks}</tasks></project>")
    found = {id: read_boxes(path, part=f"dive {id}") for id in written}
    assert {id: boxes.frame.tolist() for id, boxes in found.items()} == {9: [14], 10: [7], 11: [3]}
    assert str(found[10].stated.frames) == "5-13/2"
    with pytest.raises(SeveralParts, match="'dive 9', 'dive 10', 'dive 11'"):
        read_boxes(path)


def test_other_shapes_become_their_enclosing_box(export):
    shapes = [
        box(0, extra='rotation="90"'),
        '<polygon frame="1" points="20,10;40,30;25,50"/>',
        '<ellipse frame="2" cx="30" cy="30" rx="20" ry="10" rotation="90"/>',
        '<mask frame="3" left="20" top="10" width="20" height="40" rle="0,800"/>',
    ]
    found = read_annotations(export(track(*shapes)))
    assert [row[2] for row in records(found.boxes)] == [[20, 10, 40, 50]] * 4
    assert found.converted == 4


def test_the_species_may_be_an_attribute(export):
    chosen = '<attribute name="Species">{}</attribute>'.format
    path = export(track(box(0, chosen("Coho")), box(1, chosen("__undefined__"))))
    assert species(read_boxes(path)) == ["Coho", "fish"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (box(0), "id 0 appears twice"),
        (box("x"), "'x' is not a number"),
        ('<box frame="1"/>', "'xtl' is missing"),
        ("<box", "damaged or cut short"),
    ],
)
def test_a_bad_shape_is_named_by_its_line(export, second, cause):
    with pytest.raises(InputError, match=f"a.xml, line [45]: .*{cause}"):
        read_boxes(export(track(box(0), second)))


def test_the_images_layout_is_no_truth(export):
    path = export('<image id="3"><box label="a" xtl="0" ytl="0" xbr="5" ybr="5"/></image>')
    assert read_boxes(path, role="detections").frame.tolist() == [4]
    with pytest.raises(InputError, match="no id"):
        read_boxes(path, role="truth")


@pytest.mark.parametrize("frame_count", [5, 9])
def test_cvat_would_show_our_tracks_on_their_frames_only(frame_count):
    """CVAT keeps key frames, refuses frames past the video, and carries each shape forward."""
    root = ElementTree.fromstring(encode_boxes(school(), "cvat", Footage(frame_count)))
    shown = []
    for element in root.iter("track"):
        keys = {int(s.attrib["frame"]): s.attrib for s in element if s.attrib["keyframe"] == "1"}
        assert max(keys) < frame_count
        assert all(key["occluded"] == "0" for key in keys.values())
        latest = {n: max(k for k in keys if k <= n) for n in range(min(keys), frame_count)}
        shown.append([n + 1 for n, key in latest.items() if keys[key]["outside"] == "0"])
    assert shown == [[1, 2, 5], [2, 3]]


@pytest.mark.parametrize("frames", [None, "1-9", "1-9/2", "1-5, 20-30/5"])
def test_the_annotated_frames_come_back(tmp_path, frames):
    stated = Stated(frames and FrameRanges.parse(frames), (64, 48))
    write_boxes(school(stated=stated), tmp_path / "a.xml")
    assert read_boxes(tmp_path / "a.xml").stated == stated
