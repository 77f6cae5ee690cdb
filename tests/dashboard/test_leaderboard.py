import pytest

from tests.dashboard.boards import add_made, board_of, labels, scored_board
from tests.workspace.samples import request
from uwdash.analysis.leaderboard import leaderboard
from uwdash.analysis.scopes import basis_choices, default_videos, has_newer_truth, usual_bases
from uwdash.analysis.standings import by_video, differing_settings, standings
from uwdash.demo import make_scene
from uwdash.errors import InputError
from uwdash.figures.comparison import best_trade_offs, grouped
from uwdash.scoring import ScoreConfig, pool, score
from uwdash.workspace.library import add_detections, add_results, change_basis, set_truth
from uwdash.workspace.records import Run
from uwdash.workspace.results import tracks_of, truth_of
from uwdash.zones import Zone

SCENE = make_scene("benthic-transect", 1, 120)


def test_videos_are_pooled_and_not_averaged(workspace, runner):
    add_made(workspace, "a")
    add_made(workspace, "b", seed=2, frames=40)
    runner.run(request("bytetrack", "sort", videos=("a", "b")))
    board = board_of(workspace)
    assert labels(board.ranked) == ["ByteTrack", "SORT"]
    assert board.ranked[0].metrics["hota"] > board.ranked[1].metrics["hota"]
    for entry in board.ranked:
        each = [
            score(truth_of(workspace, r.basis), tracks_of(workspace, r.run, r.basis))
            for r in entry.results
        ]
        pooled = pool([one.totals for one in each])
        assert entry.metrics | {"species": entry.species} == pooled
        assert pooled["mota"] != pytest.approx(sum(one.metrics["mota"] for one in each) / 2)
        assert sum(of["fp"] for of in entry.species.values()) == entry.metrics["fp"]


def test_failed_and_missing_runs_are_shown_and_never_ranked(workspace, runner):
    add_made(workspace, "a")
    add_made(workspace, "b", seed=2)
    runner.run(request("bytetrack", "ocsort", videos=("a", "b")))
    runner.run(request("sort", videos=("a",)))
    run = next(r for r in workspace.runs(workspace.video("b")) if r.tracker == "ocsort")
    workspace.catalog.put(run.changed(output_hash=None, error="Out of memory."))
    board = board_of(workspace)
    assert list(standings(board)["Run"]) == ["ByteTrack"]
    assert {entry.label: entry.problem for entry in board.unranked} == {
        "OC-SORT": "Failed on b: Out of memory.",
        "SORT": "Not run on b",
    }
    assert by_video(board, "hota").isna().sum().to_dict() == {"a": 0, "b": 2}
    assert labels(board_of(workspace, "a").ranked) == ["ByteTrack", "OC-SORT", "SORT"]


def test_labels_give_only_what_differs(workspace, runner):
    add_made(workspace, "reef")
    runner.run(request("bytetrack", "sort", strides=(1, 5)))
    for value in (0.30001, 0.30002, 0.6):
        runner.run(request("bytetrack", parameters={"track_thresh": value}))
    board = board_of(workspace)
    assert labels(board.entries) == [
        "ByteTrack (stride 1)",
        "ByteTrack (stride 1, track_thresh 0.30001)",
        "ByteTrack (stride 1, track_thresh 0.30002)",
        "ByteTrack (stride 1, track_thresh 0.6)",
        "ByteTrack (stride 5)",
        "SORT (stride 1)",
        "SORT (stride 5)",
    ]
    [(first, second)] = board.identical
    assert differing_settings(first, second).values.tolist() == [
        ["track_thresh", "0.30001", "0.30002"]
    ]
    rows = standings(board).set_index("Run")
    assert f"identical to {second.label}" in rows.loc[first.label, "Notes"]
    assert rows.loc[first.label, "Rank"] == rows.loc[second.label, "Rank"]
    assert "uses future frames" in rows.loc["SORT (stride 5)", "Notes"]


def test_runs_on_other_detections_are_other_entries(workspace, runner):
    video = add_made(workspace, "reef")
    runner.run(request("sort"))
    assert not board_of(workspace).with_detections
    add_detections(workspace, video, "perfect", SCENE.truth, frames_per_second=15)
    runner.run(request("sort", detections="perfect"))
    board = board_of(workspace)
    assert board.with_detections
    assert [entry.label for entry in board.ranked] == ["perfect + SORT", "det + SORT"]
    # A minute is 1,800 frames.
    assert [entry.seconds["detection"] for entry in board.ranked] == [pytest.approx(120), None]


def test_marks(workspace, runner):
    video = add_made(workspace, "reef", simulated=True)
    set_truth(workspace, video, SCENE.truth, made_from="sort")
    add_results(workspace, video, "theirs", SCENE.truth)
    runner.run(request("sort"))
    runner.run(request("bytetrack", parameters={"min_confidence": 1}))
    marks = {entry.title: entry.marks for entry in scored_board(runner).ranked}
    assert marks["theirs"] == ["simulated", "imported"]
    assert marks["SORT"] == ["simulated", "truth began as its output"]
    note = next(r.note for r in workspace.runs(video) if r.tracker == "bytetrack")
    assert marks["ByteTrack"] == ["simulated", f"no tracks on reef. {note}"]


def test_a_selection_keeps_its_numbers(workspace, runner):
    video = add_made(workspace, "reef")
    runner.run(request("sort"))
    before = board_of(workspace)
    set_truth(workspace, video, SCENE.truth[SCENE.truth.id > 3])
    runner.run(request("sort", "bytetrack"))
    kept = leaderboard(workspace, before.bases, before.selection.run_ids)
    assert standings(kept).equals(standings(before))
    assert kept.selection.id == before.selection.id
    assert has_newer_truth(workspace, kept.bases[0])
    latest = next(entry for entry in board_of(workspace).ranked if entry.id == kept.ranked[0].id)
    assert latest.metrics["truth_boxes"] < kept.ranked[0].metrics["truth_boxes"]
    with pytest.raises(InputError, match="one version"):
        leaderboard(workspace, [*kept.bases, *board_of(workspace).bases])


def test_other_scoring_or_zones_never_mix_in(workspace, runner):
    video = add_made(workspace, "reef")
    runner.run(request("sort"))
    strict = ScoreConfig(iou=0.9)
    assert [e.problem for e in board_of(workspace, scoring=strict).entries] == ["Not scored yet"]
    usual, rescored = board_of(workspace), scored_board(runner, scoring=strict)
    assert rescored.ranked[0].metrics["tp"] < usual.ranked[0].metrics["tp"]
    change_basis(workspace, video, zones=(Zone(points=((0, 0), (200, 0), (200, 200))),))
    assert not board_of(workspace).entries


@pytest.mark.parametrize("frames", ["1-60", "1-30, 61-90"])
def test_runs_on_some_frames_have_their_own_basis(workspace, runner, frames):
    video = add_made(workspace, "reef")
    runner.run(request("sort"))
    runner.run(request("bytetrack", frames=frames))
    assert labels(board_of(workspace).entries) == ["SORT"]
    part = basis_choices(workspace, video)[0]
    assert part.frames == frames
    assert labels(leaderboard(workspace, [part]).entries) == ["ByteTrack", "SORT"]
    video = set_truth(workspace, video, SCENE.truth[SCENE.truth.id > 3])
    newer = basis_choices(workspace, video)[0]
    assert (newer.truth_version, newer.frames) == (2, frames)


def test_the_same_frames_of_a_short_and_a_long_video_are_pooled(workspace, runner):
    videos = [add_made(workspace, "long"), add_made(workspace, "short", seed=2, frames=40)]
    runner.run(request("sort", videos=("long", "short"), frames="1-60"))
    board = leaderboard(workspace, usual_bases(workspace, videos))
    assert [(e.label, e.metrics["frames"]) for e in board.entries] == [("SORT", 100)]


def test_a_try_on_a_few_frames_does_not_shrink_a_pooled_score(workspace, runner):
    videos = [add_made(workspace, "one"), add_made(workspace, "two", seed=2)]
    runner.run(request("sort", videos=("one", "two")))
    runner.run(request("bytetrack", videos=("one",), frames="1-20"))
    assert usual_bases(workspace, videos) == list(map(workspace.basis, videos))
    assert usual_bases(workspace, videos[:1])[0].frames == "1-20"


def test_the_default_is_the_users_own_footage_with_something_to_rank(workspace, runner):
    def default(**details):
        return sorted(video.name for video in default_videos(workspace, **details))

    assert default() == []
    for seed, name in enumerate(("demo-1", "demo-2")):
        add_made(workspace, name, seed, simulated=True)
    runner.run(request("sort", videos=("demo-1", "demo-2")))
    for seed, name in enumerate(("own-1", "own-2"), 2):
        add_made(workspace, name, seed)
    add_made(workspace, "unlabelled", 5, truth=False)
    assert default() == ["demo-1", "demo-2"]
    runner.run(request("sort", videos=("own-1",)))
    assert default() == ["own-1"]
    runner.run(request("sort", videos=("own-2",)))
    runner.run(request("ocsort", videos=("demo-1",)))
    assert default() == ["own-1", "own-2"]
    runner.run(request("bytetrack", videos=("own-2",)))
    runner.run(request("sort", videos=("unlabelled",)))
    assert default() == ["own-2"]
    assert default(need_truth=False) == ["unlabelled"]
    assert labels(board_of(workspace, "own-2", "unlabelled").ranked) == ["ByteTrack", "SORT"]
    assert len(workspace.catalog.all(Run)) == 7


def test_trade_offs_and_long_charts():
    import pandas as pd

    runs = pd.DataFrame({"CPU s/min": [1, 2, 3, 3, None], "hota": [0.5, 0.4, 0.7, 0.6, 0.9]})
    assert list(best_trade_offs(runs, "hota").index) == [0, 2]
    assert list(best_trade_offs(runs.rename(columns={"hota": "fp"}), "fp").index) == [0, 1]
    many = pd.DataFrame({"tracker": ["a"] * 200 + ["b"], "Stride": range(201), "Scale": 1.0})
    shown = grouped(many.assign(Tracker=many["tracker"]))
    assert len(shown) == 48
    assert set(shown["tracker"]) == {"a", "b"}
