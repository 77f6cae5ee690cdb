import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.commands import as_json, succeed, uwdash
from tests.workspace.samples import write_scene
from uwdash import read_boxes

FIXED_METRICS = "mota motp idf1 hota deta assa loca tp fp fn idsw frag mt pt ml species"


@pytest.fixture(autouse=True)
def reef(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scene(tmp_path / "reef")
    (tmp_path / "empty.txt").touch()


def test_track_then_score_equals_a_run_and_needs_no_workspace():
    tracker = ("--tracker", "bytetrack", "--stride", 2, "--set", "track_thresh=0.3")
    succeed("track", "reef", *tracker, "-o", "out/tracks.txt")
    scored = as_json("score", "reef/gt/gt.txt", "out/tracks.txt", "--iou", 0.4)
    assert not Path(os.environ["UWDASH_WORKSPACE"]).exists()
    assert set(FIXED_METRICS.split()) <= set(scored)
    for key in ("tp", "fp", "fn"):
        assert sum(of[key] for of in scored["species"].values()) == scored[key] > 0

    succeed("add", "reef")
    [run] = as_json("run", "reef", *tracker, "--iou", 0.4)
    assert (run["video"], run["tracker"], run["stride"], run["scale"]) == (
        "reef",
        "bytetrack",
        2,
        1,
    )
    assert run["metrics"]["hota"] == pytest.approx(scored["hota"], abs=1e-4)
    assert run["metrics"]["fp"] == scored["fp"]


def test_a_grid_runs_once_and_can_be_taken_away():
    succeed(
        "--workspace", "ws", "add", "reef", "--name", "dive", "--frames", "1-9", "--frames", "21-30"
    )
    grid = ("run", "dive", "--tracker", "sort", "--tracker", "ocsort", "--stride", 1, "--stride", 3)
    runs, again = (as_json(*grid, "--workspace", "ws") for _ in range(2))
    assert [run["cached"] for run in runs + again] == [False] * 4 + [True] * 4
    assert {run["metrics"]["frames"] for run in runs} == {19}

    succeed("bundle", "dive", "-o", "runs.zip", "--workspace", "ws")
    succeed("unbundle", "runs.zip")
    succeed("export", runs[0]["run_id"], "-o", "tracks.xml")
    assert len(read_boxes("tracks.xml")) == runs[0]["box_count"]
    assert as_json("query", "SELECT sum(fp) AS fp FROM results") == [
        {"fp": sum(run["metrics"]["fp"] for run in runs)}
    ]


def test_delete_asks_first():
    succeed("add", "reef")
    refused = uwdash("delete", "reef", input="n\n")
    assert refused.returncode and "1 version of the truth" in refused.stderr
    assert len(as_json("videos")) == 1
    succeed("delete", "reef", input="y\n")
    assert as_json("videos") == []


def test_converted_truth_counts_the_same_animals():
    succeed("convert", "reef/gt/gt.txt", "-o", "truth.xml")
    counts = as_json("count", "truth.xml")
    assert counts == as_json("count", "reef/gt/gt.txt")
    assert counts["individuals"] == len(set(read_boxes("reef/gt/gt.txt").id))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("score reef/gt/gt.txt absent.txt", "absent.txt does not exist"),
        ("score reef/gt/gt.txt reef/det/det.txt", "id"),
        ("score reef/gt/gt.txt reef/gt/gt.txt --iou 2", "iou"),
        ("score reef/gt/gt.txt reef/gt/gt.txt --frames 9-3", "9-3"),
        ("track reef --tracker nope -o out.txt", "no tracker 'nope'"),
        ("track reef --tracker kcf -o out.txt", "needs the video"),
        ("track reef --tracker sort --set max_age=soon -o out.txt", "max_age"),
        ("track reef --tracker sort -o reef/det/det.txt", "also an input"),
        ("convert reef/gt/gt.txt -o out.docx", "names no format"),
        ("add reef/gt/gt.txt", "gt.txt"),
        ("add reef --truth empty.txt", "empty.txt is empty"),
        ("run absent --tracker sort", "no video 'absent'"),
    ],
)
def test_bad_input_gets_one_plain_line(command, cause):
    result = uwdash(*command.split())
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert cause in line
    assert not Path("out.txt").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "uwdash", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "typer" in imported
    assert not {"numpy", "pandas", "streamlit", "pydantic", "duckdb"} & set(imported)


def test_doctor_finds_an_opencv_without_trackers_and_prints_the_repair(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / "cv2.py").write_text("__version__ = '5'")
    (tmp_path / "plain" / "torch.py").write_text("")  # Spares the test the real one's import.
    result = uwdash("doctor", env=os.environ | {"PYTHONPATH": str(tmp_path / "plain")})
    assert result.returncode == 1
    assert "BROKEN  Visual trackers" in result.stdout and "ok      Workspace" in result.stdout
    assert "--force-reinstall --no-deps opencv-contrib-python-headless" in result.stdout


def test_truth_at_an_annotation_rate_needs_the_videos_rate():
    Path("truth.csv").write_text("# metadata,fps: 5\n1,,10,0,0,20,20,1,-1,cod,1\n")
    Path("tracks.txt").write_text("61,1,0,0,20,20,1\n")
    assert "--fps" in uwdash("score", "truth.csv", "tracks.txt").stderr
    assert as_json("score", "truth.csv", "tracks.txt", "--fps", 30)["tp"] == 1
