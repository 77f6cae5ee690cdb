import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.commands import as_json, succeed, uwdash
from tests.server.running import wait_until
from tests.workspace.samples import write_scene
from uwdash import read_boxes
from uwdash.resources import DEMO_DATA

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
    for name, of in run["metrics"]["species"].items():
        assert (of["tp"], of["fp"]) == (
            scored["species"][name]["tp"],
            scored["species"][name]["fp"],
        )
    assert run["metrics"]["fp"] == scored["fp"]


def test_a_grid_runs_once_and_can_be_taken_away():
    succeed(
        "--workspace", "ws", "add", "reef", "--name", "dive", "--frames", "1-9", "--frames", "21-30"
    )
    grid = ("run", "dive", "--tracker", "sort", "--tracker", "ocsort", "--stride", 1, "--stride", 3)
    runs, again = (as_json(*grid, "--workspace", "ws") for _ in range(2))
    assert [run["cached"] for run in runs + again] == [False] * 4 + [True] * 4
    assert {run["metrics"]["frames"] for run in runs} == {19}

    succeed("report", "dive", "-o", "paper/report.html", "--iou", 0.3, "--workspace", "ws")
    report = Path("paper/report.html").read_text("utf-8")
    looser = as_json(*grid, "--iou", 0.3, "--workspace", "ws")
    assert all(f"{run['metrics']['mota']:.3f}" in report for run in looser)
    assert "dive" in report and "OC-SORT" in report

    succeed("bundle", "dive", "-o", "runs.zip", "--workspace", "ws")
    succeed("unbundle", "runs.zip")
    succeed("export", runs[0]["run_id"], "-o", "tracks.xml")
    assert len(read_boxes("tracks.xml")) == runs[0]["box_count"]
    assert as_json("query", "SELECT sum(fp) AS fp FROM results WHERE iou = 0.5") == [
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
        ("track reef --tracker sort -o reef/gt/gt.txt", "also an input"),
        ("videos --workspace empty.txt/inside", "workspace cannot be opened"),
        ("query ;", "query is empty"),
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


def test_a_range_of_frames_keeps_the_step_of_the_truth():
    rows = "".join(f"1,,{row},0,0,20,20,1,-1,cod,1\n" for row in range(10))
    Path("truth.csv").write_text(f"# metadata,fps: 5\n{rows}")
    Path("tracks.txt").write_text("".join(f"{frame},1,0,0,20,20,1\n" for frame in range(1, 61)))
    scored = as_json("score", "truth.csv", "tracks.txt", "--video", "reef", "--frames", "1-30")
    assert (scored["frames"], scored["tp"], scored["fp"]) == (5, 5, 0)
    assert "frames 1-25/6" in succeed("add", "reef", "--truth", "truth.csv", "--frames", "1-30")
    tracked = uwdash(
        "track", "reef", "--tracker", "sort", "--detections", "truth.csv", "-o", "a.txt"
    )
    assert "one frame in 6" in tracked.stderr
    assert len(read_boxes("a.txt")) == 55
    succeed("add", "reef", "--detections", "truth.csv")
    [run] = as_json("run", "reef", "--tracker", "sort", "--detections", "truth")
    assert (run["stride"], run["box_count"]) == (6, 55)


def test_with_the_video_the_empty_frames_at_its_end_are_scored():
    Path("one.txt").write_text("1,1,0,0,20,20,1\n")
    assert as_json("score", "one.txt", "one.txt", "--video", "reef")["frames"] == 60
    Path("late.txt").write_text("61,1,0,0,20,20,1\n")
    assert "ends at frame 60" in uwdash("score", "one.txt", "late.txt", "--video", "reef").stderr


def test_a_part_is_chosen_in_the_tracks_as_in_the_truth():
    rows = ["video,frame,id,x1,y1,x2,y2", "a,1,1,0,0,9,9", "b,1,1,0,0,9,9", "b,2,1,0,0,9,9"]
    Path("two.csv").write_text("\n".join(rows))
    assert as_json("score", "two.csv", "two.csv", "--part", "b")["tp"] == 2
    succeed("add", "reef", "--results", "two.csv", "--part", "b")


def test_empty_water_with_no_stated_length():
    for kind in ("gt", "det"):
        Path("water", kind).mkdir(parents=True)
        Path("water", kind, f"{kind}.txt").touch()
    succeed("track", "water", "--tracker", "sort", "-o", "tracks.txt")
    assert len(read_boxes("tracks.txt")) == 0
    assert "100 frames" in succeed("add", "water", "--frames", "1-100")


def test_a_mistake_in_the_command_line_gets_one_plain_line():
    result = uwdash("score", "a.txt", "b.txt", "--iou", "half")
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and "--iou" in line


def started(*arguments, **options):
    command = [sys.executable, "-m", "uwdash", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_a_reader_that_stops_early_causes_no_error_message():
    with started("videos", env=os.environ | {"PYTHONUNBUFFERED": ""}) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a POSIX signal.")
def test_ctrl_c_while_a_worker_starts_cancels_the_job_quietly():
    succeed("add", DEMO_DATA / "fish-pass")
    with started("run", "fish-pass", "--tracker", "csrt", start_new_session=True) as process:
        progress = Path(os.environ["UWDASH_WORKSPACE"], "progress")
        wait_until(lambda: list(progress.glob("*/all")), "the job to start")
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert "cancelled" in succeed("jobs")
