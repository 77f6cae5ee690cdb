"""Runs whose parameters were chosen on the footage that scores them."""

from tests.dashboard.boards import add_made, board_of
from tests.workspace.samples import finished
from uwdash.analysis.findings import findings
from uwdash.analysis.footnotes import footnotes
from uwdash.analysis.report import report_html
from uwdash.jobs.requests import TuneRequest
from uwdash.workspace.library import change_video

MARK = "tuned on this footage"


def search(runner, *videos):
    job = runner.run(TuneRequest(videos=videos, search={"tracker": "sort", "trials": 8}))
    assert job.result["best_parameters"] != job.result["trials"][0]["parameters"]
    return job.result


def is_marked(runner, video, parameters, **details):
    [run] = finished(runner, "sort", videos=(video,), parameters=parameters, **details)
    return run["tuned_on_video"]


def test_tuned_values_are_marked_on_the_searched_video_alone(runner, workspace):
    for seed, name in enumerate(("north", "south")):
        add_made(workspace, name, seed)
    found = search(runner, "north", "south")
    [seen], [held] = (found[side]["footage"] for side in ("search", "held_out"))
    change_video(workspace, workspace.video(seen["video"]), name="renamed")
    best = found["best_parameters"]
    assert is_marked(runner, "renamed", best)
    assert not is_marked(runner, "renamed", {})
    assert not is_marked(runner, held["video"], best)

    board = board_of(workspace, "renamed")
    assert [MARK in entry.marks for entry in board.ranked] == [True, False]
    notes = footnotes(board)
    assert notes.cells == ["⚠a", ""] and notes.key == {"⚠a": MARK}
    assert any(MARK in finding.text for finding in findings(board))
    assert f"{MARK}</td>" in report_html(workspace, board)
    assert MARK not in report_html(workspace, board_of(workspace, held["video"]))

    typed_in = {name: f"{value:.5g}" for name, value in best.items()} | {"max_age": 77}
    assert is_marked(runner, "renamed", typed_in, strides=(2,))


def test_held_out_frames_are_not_marked(runner, workspace):
    add_made(workspace, "reef")
    found = search(runner, "reef")
    best, [held] = found["best_parameters"], found["held_out"]["footage"]
    assert is_marked(runner, "reef", best)
    assert not is_marked(runner, "reef", best, frames=held["frames"])


def test_a_search_marks_an_earlier_run_that_has_its_values(runner, workspace):
    add_made(workspace, "shelf")
    add_made(workspace, "copy")
    best = search(runner, "copy")["best_parameters"]
    assert not is_marked(runner, "shelf", best)
    assert search(runner, "shelf")["best_parameters"] == best
    assert MARK in board_of(workspace, "shelf").ranked[0].marks
