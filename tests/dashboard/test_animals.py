import numpy as np

from tests.dashboard.boards import add_boxes, add_made, board_of, scored_board
from tests.workspace.samples import request
from uwdash.analysis.counting import count_table, counts
from uwdash.analysis.coverage import animals, kept_and_lost, stretches
from uwdash.boxes import Boxes
from uwdash.figures.style import tracker_fill, tracker_marker
from uwdash.scoring import Line
from uwdash.trackers.core.registry import all_trackers
from uwdash.workspace.library import add_results, change_basis
from uwdash.workspace.results import score_table


def swimmer(frames, id):
    """Moves 10 pixels to the right with each frame."""
    frames = np.asarray(frames)
    return Boxes.of(frames, np.array([0, 0, 40, 40]) + np.outer(10 * frames, [1, 0, 1, 0]), id)


def test_stretches_follow_the_tracks_that_held_an_animal(workspace, runner):
    huge = 10**17 + 1
    video = add_boxes(workspace, "pass", swimmer([*range(1, 31), *range(41, 51)], huge))
    parts = [swimmer(range(1, 11), 7), swimmer(range(16, 21), huge), swimmer(range(21, 51), 7)]
    add_results(workspace, video, "broken", Boxes.concat(parts))
    [result] = scored_board(runner).ranked[0].results
    rows = stretches(workspace, result, [huge]).fillna({"track": ""})
    assert rows[["track", "first_frame", "last_frame", "turn"]].values.tolist() == [
        ["7", 1, 10, 0],
        ["", 11, 15, -1],
        [str(huge), 16, 20, 1],
        ["7", 21, 30, 0],
        ["7", 41, 50, 0],
    ]
    change_basis(workspace, video, frames="21-30/3")
    [result] = scored_board(runner).ranked[0].results
    assert stretches(workspace, result, [huge])["frames"].tolist() == [4]


def test_timelines_add_up_to_the_events(workspace, runner):
    add_made(workspace, "reef", frames=300)
    runner.run(request("ocsort", strides=(1, 10)))
    dense, sparse = (entry.results[0] for entry in board_of(workspace).ranked)
    rows = stretches(workspace, dense, animals(workspace, dense)["animal"].tolist())
    kinds = score_table(workspace, dense.score, "events")["kind"].value_counts()
    assert rows.groupby(rows["turn"] >= 0)["frames"].sum().tolist() == [
        kinds["miss"],
        kinds["match"],
    ]
    lost = kept_and_lost(workspace, dense, sparse, 0.3)
    assert len(lost) > len(kept_and_lost(workspace, sparse, dense, 0.3))
    assert (lost["coverage"] > 0.8).all()
    assert (lost["coverage_other"] <= 0.7).all()


def test_counts_with_and_without_truth(workspace, runner):
    truth = swimmer(range(1, 41), 1)
    tracks = Boxes.concat([swimmer(range(1, 21), 1), swimmer(range(21, 61), 2)])
    for name, boxes in (("annotated", truth), ("bare", None)):
        video = add_boxes(workspace, name, boxes, frames=100)
        add_results(workspace, video, "theirs", tracks)
    change_basis(workspace, workspace.video("annotated"), frames="1-40")
    board = scored_board(runner)
    annotated, bare = (board.entries[0].on(workspace.video(n).id) for n in ("annotated", "bare"))

    def total(result, **details):
        sides = counts(workspace, result, board.scoring, **details)
        measures = [
            m for m in ("individuals", "mean_count", "net", "density") if m in sides["tracks"]
        ]
        return count_table(sides, measures).iloc[-1].to_dict()

    line = Line(x1=120, y1=0, x2=120, y2=100)
    assert total(bare, line=line, area=4.0) == {
        "species": "All species",
        "individuals": 2,
        "mean_count": 0.6,
        "net": 1,
        "density": 0.5,
    }
    scored = total(annotated)
    assert (scored["Individuals, true"], scored["Individuals, error"], scored["mean_count"]) == (
        1,
        1,
        1,
    )
    assert total(annotated, everything=True) == total(bare)


def test_every_tracker_looks_different():
    for look in (tracker_marker, tracker_fill):
        assert len({str(look(name)) for name in all_trackers()}) == len(all_trackers())
