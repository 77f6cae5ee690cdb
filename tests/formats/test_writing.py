import csv
import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.samples import records, save, school
from uwdash.boxes import Boxes, Stated
from uwdash.errors import InputError
from uwdash.formats import parquet, read_annotations, read_boxes, writable_formats, write_boxes
from uwdash.formats.frame_json import frame_json
from uwdash.frames import FrameRanges

ODD_NAMES = [
    *("NA", "=1+1", "'=x", "-1", "12", "# 3", 'a,"b";c', "<b>x</b> & co", "*Aegina* sp._1_"),
    *("(juvenile) cod", "Échino 魚", "unlabelled"),
]


@st.composite
def tables(draw):
    keys = st.tuples(st.integers(1, 40), st.sampled_from([0, 1, 2, 10**12]))
    rows = draw(st.lists(keys, unique=True, max_size=12))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    corner = rng.uniform(-50, 2000, (len(rows), 2)).round(3)
    return Boxes.of(
        [frame for frame, _ in rows],
        np.hstack([corner, corner + rng.integers(2, 300, corner.shape)]),
        [id for _, id in rows],
        rng.choice([0, 1, 1e-7, 0.123456789], len(rows)),
        rng.integers(0, 2, len(rows)),
        draw(st.lists(st.sampled_from(ODD_NAMES), min_size=2, max_size=2, unique=True)),
    )


@pytest.mark.parametrize("format", writable_formats())
@settings(derandomize=True, deadline=None, max_examples=40)
@given(boxes=tables())
def test_each_writer_round_trips(format, boxes):
    with tempfile.TemporaryDirectory() as folder:
        write_boxes(boxes, Path(folder, "out"), format)
        back = read_boxes(Path(folder, "out"))
    kept = 3 if format == "frame-json" else 5
    assert [row[:kept] for row in records(back)] == [row[:kept] for row in records(boxes)]


@pytest.mark.parametrize("format", writable_formats())
def test_detections_round_trip(tmp_path, format):
    detections = replace(school(), id=np.full(5, -1))
    write_boxes(detections, tmp_path / "out", format)
    back = read_boxes(tmp_path / "out", role="detections")
    assert [row[:3] for row in records(back)] == [row[:3] for row in records(detections)]


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_textual_ids_come_back(tmp_path, suffix):
    boxes = school(id_names={4: "=a", 10**12: "b-2"})
    write_boxes(boxes, tmp_path / f"a.{suffix}")
    back = read_boxes(tmp_path / f"a.{suffix}")
    assert [row[:2] for row in records(back)] == [row[:2] for row in records(boxes)]


@pytest.mark.parametrize(
    ("suffix", "format"),
    {"TXT": "mot", "zip": "mot", "xml": "cvat", "csv": "csv", "json": "frame-json"}.items(),
)
def test_the_suffix_picks_the_format(tmp_path, suffix, format):
    write_boxes(school(), tmp_path / f"a.{suffix}")
    assert read_annotations(tmp_path / f"a.{suffix}").format == format


@pytest.mark.parametrize("format", ["csv", "viame"])
def test_names_are_no_formulas(tmp_path, format):
    write_boxes(school(["=1+1", "@x"]), tmp_path / "a.csv", format)
    rows = csv.reader((tmp_path / "a.csv").read_text("utf-8").splitlines())
    cells = {cell for row in rows for cell in row}
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_frame_json_holds_only_frames_with_animals():
    document = frame_json(school())
    assert list(document) == ["1", "2", "3", "5"]
    assert document["1"] == [[[10.25, 20], [50.5, 80], "4"]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = save(tmp_path / "a.json", "old")
    with pytest.raises(ValueError, match="zip"):
        write_boxes(replace(school(), id=np.arange(2)), path)
    with pytest.raises(InputError, match=r"Choose from: .*mot"):
        write_boxes(school(), path, "yolo")
    with pytest.raises(InputError, match="cannot be written"):
        write_boxes(school(), path / "b.txt")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("count", [0, 5])
def test_parquet_loses_nothing(tmp_path, count):
    stated = Stated(FrameRanges.parse("1-5, 10-30/5"), (64, 48), 29.97)
    boxes = school(["b", "unused", "a"], id_names={4: "x"}, stated=stated)[:count]
    parquet.write(boxes, tmp_path / "a.parquet")
    back = parquet.read(tmp_path / "a.parquet")
    for name, value in vars(boxes).items():
        column = getattr(back, name)
        if isinstance(value, np.ndarray):
            np.testing.assert_array_equal(column, value, strict=True)
            assert column.flags.writeable and column.flags.c_contiguous
        else:
            assert column == value
    query = "SELECT count(*) FROM read_parquet(?) WHERE species = 'b'"
    assert duckdb.execute(query, [str(tmp_path / "a.parquet")]).fetchone() == (min(count, 4),)
