"""Input that is too large, and input that is damaged."""

import json
import os
import subprocess
import sys

import pytest

from tests.formats.samples import save, save_zip
from uwdash import limits
from uwdash.errors import InputError
from uwdash.formats import read_boxes

THREE_BOXES = "".join(f"1,{id},0,0,5,5\n" for id in range(3))


@pytest.mark.parametrize(
    "limit",
    [
        "ANNOTATION_FILE_BYTES",
        "UNPACKED_BYTES",
        "BOXES_IN_FILE",
        "BOXES_IN_FRAME",
        "FILES_IN_ARCHIVE",
    ],
)
def test_each_limit_refuses(tmp_path, monkeypatch, limit):
    archive = save_zip(tmp_path / "a.zip", {"gt.txt": THREE_BOXES, "a.jpg": "", "b.jpg": ""})
    assert len(read_boxes(archive)) == 3
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit"):
        read_boxes(archive)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = save(tmp_path / "a.txt", THREE_BOXES * 10_000)
    os.truncate(path, limits.ANNOTATION_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 4 GB"):
        read_boxes(path)


def test_key_frames_far_apart_are_refused_before_they_are_filled(tmp_path):
    features = [{"frame": n, "bounds": [0, 0, 5, 5], "interpolate": True} for n in (0, 9 * 10**7)]
    with pytest.raises(InputError, match="the limit"):
        read_boxes(save(tmp_path / "a.json", json.dumps({"1": {"features": features}})))


def test_an_archive_writes_nothing(tmp_path):
    (tmp_path / "in").mkdir()
    archive = save_zip(tmp_path / "in/a.zip", {"../gt.txt": THREE_BOXES})
    assert len(read_boxes(archive)) == 3
    assert {path.name for path in tmp_path.rglob("*")} == {"in", "a.zip"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("root", ["annotations", "annotation"])
def test_xml_entities_are_refused(tmp_path, root, encoding):
    text = f'<!DOCTYPE {root} [<!ENTITY a "fish">]><{root}>&a;</{root}>'
    with pytest.raises(InputError, match="entities"):
        read_boxes(save(tmp_path / "f1.xml", text.encode(encoding)))


@pytest.mark.skipif(sys.platform != "linux", reason="The memory cap needs Linux.")
def test_damaged_files_give_a_result_or_a_clear_error(tmp_path):
    command = [sys.executable, "-W", "error", "-m", "tests.formats.fuzz", tmp_path, "150"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert run.returncode == 0, run.stderr
    results, refusals = map(int, run.stdout.split())
    assert results > 100 and refusals > 100
