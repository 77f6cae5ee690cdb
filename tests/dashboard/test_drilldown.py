"""Errors by species, cause, time and place, their cards, and flags."""

from dataclasses import replace

import pandas as pd
import pytest

from tests.dashboard.boards import add_boxes, add_made, scored_board
from tests.dashboard.mistakes import HUGE, TRACKS, TRUTH, add_planted, all_named
from tests.video.clips import write_clip
from tests.workspace.samples import request
from uwdash.analysis.drilldown import errors_of
from uwdash.analysis.events import ERRORS, ask
from uwdash.analysis.flags import flagged_table, flagged_tracks, remove_flags, set_flag
from uwdash.analysis.gallery import cards
from uwdash.analysis.playback import NO_VIDEO
from uwdash.analysis.species_errors import MISSED, NO_ANIMAL, by_run, confusion, only_name, shares
from uwdash.errors import InputError
from uwdash.figures.drilldown import errors_over_time
from uwdash.figures.species import MOST_SPECIES, confusion_matrix, share_bars, species_by_run
from uwdash.sequences import read_sequence
from uwdash.workspace.library import add_results, add_sequence, change_basis, set_truth
from uwdash.workspace.results import score_table


def counts(table):
    return table.set_index("species")["errors"].to_dict()


def test_each_planted_error_has_its_species_and_cause(runner):
    add_planted(runner.workspace)
    [entry] = scored_board(runner).ranked
    table = shares(entry, "fp")
    assert counts(table) == {"Cod": 40, "Eel": 3}
    assert table["error_share"].tolist() == pytest.approx([40 / 43, 3 / 43])
    assert table["truth_share"].tolist() == pytest.approx([20 / 220, 200 / 220])
    assert {metric: errors_of(entry, metric).by_cause().to_dict() for metric in ERRORS} == {
        "fp": {"duplicate": 0, "poor fit": 3, "drift": 0, "no truth nearby": 40},
        "fn": {"found late": 5, "gap": 10, "lost for good": 30, "never found": 20},
        "idsw": {"new track": 1, "old track returns": 1, "another's track": 1},
    }
    assert confusion(entry).to_dict("index") == {
        "Eel": {"Eel": 55, "Cod": 100, MISSED: 45},
        "Cod": {"Eel": 0, "Cod": 0, MISSED: 20},
        NO_ANIMAL: {"Eel": 3, "Cod": 40, MISSED: 0},
    }
    cod = errors_of(entry, "fp").where("species", "Cod")
    assert cod.places()[14, 24] == 40
    spans = cod.over_time().query("`no truth nearby` > 0")
    assert spans["first"].tolist() == [21, 26, 31, 36, 41, 46, 251, 256]
    [card] = cards(cod, cod.individuals())
    assert (card.id, card.name, card.errors, card.first, card.last) == (
        HUGE,
        str(HUGE),
        40,
        21,
        260,
    )
    assert (card.frame, card.box, card.no_picture) == (41, [700, 400, 760, 460], NO_VIDEO)


def test_time_that_is_not_scored_does_not_pass_for_time_without_errors(runner):
    change_basis(runner.workspace, add_planted(runner.workspace), frames="1-100, 111-300")
    spans = errors_of(scored_board(runner).ranked[0], "fn").over_time()
    shapes = errors_over_time(spans, {spans["video"][0]: "planted"}).layout.shapes
    assert [(shape.x0, shape.x1) for shape in shapes] == [(100.5, 105.5), (105.5, 110.5)]


def test_a_detector_that_only_says_fish(runner):
    add_planted(runner.workspace, tracks=all_named(TRACKS, "fish"))
    [entry] = scored_board(runner).ranked
    assert only_name(entry) == "fish"
    assert counts(shares(entry, "fp")) == {"fish": 43, "Eel": 0, "Cod": 0}
    assert counts(shares(entry, "fp", nearest=True)) == {"Eel": 33, NO_ANIMAL: 10, "Cod": 0}
    assert len(errors_of(entry, "fp").where("nearest", NO_ANIMAL).rows) == 10


def test_spellings_of_one_species_pool_across_videos(runner):
    add_planted(runner.workspace, "one")
    shouted = (replace(b, species_names=("EEL", "COD")) for b in (TRUTH, TRACKS))
    add_planted(runner.workspace, "two", *shouted)
    board = scored_board(runner)
    [entry] = board.ranked
    assert only_name(entry) is None
    cod, eel = shares(entry, "fp")["species"]
    assert counts(shares(entry, "fp")) == {cod: 80, eel: 6}
    assert by_run(board, "fp").to_numpy().tolist() == [[80, 6]]
    assert len(errors_of(entry, "fp").where("species", cod).individuals()) == 2
    assert confusion(entry).loc[eel, cod] == 200


def test_every_table_adds_up_to_the_events(runner):
    workspace = runner.workspace
    for seed, name in enumerate(("reef", "slope")):
        add_made(workspace, name, seed, 100 + 50 * seed)
    runner.run(request("bytetrack", "sort", strides=(1, 3), videos=("reef", "slope")))
    board = scored_board(runner)
    for entry in board.ranked:
        events = pd.concat(score_table(workspace, r.score, "events") for r in entry.results)
        assert confusion(entry).sum(axis=None) == (events["kind"] != "switch").sum()
        for metric, kind in ERRORS.items():
            true = events[events["kind"] == kind]["species"].astype(str).value_counts().to_dict()
            assert {n: c for n, c in counts(shares(entry, metric)).items() if c} == true
            assert by_run(board, metric).loc[entry.id].loc[lambda row: row > 0].to_dict() == true
            errors = errors_of(entry, metric)
            assert {name: len(errors.where("species", name).rows) for name in true} == true
            bars = errors_over_time(errors.over_time(), {v.id: v.name for v in board.videos}).data
            totals = {
                errors.by_cause().sum(),
                errors.places().sum(),
                errors.individuals()["errors"].sum(),
                sum(sum(trace.y) for trace in bars),
                sum(len(errors.on(video.id).rows) for video in board.videos),
            }
            assert totals == {entry.metrics[metric]}


def test_perfect_tracks_no_tracks_and_empty_water(runner):
    workspace = runner.workspace
    add_results(workspace, add_planted(workspace, tracks=TRUTH), "none", TRACKS[:0])
    perfect, nothing = scored_board(runner).ranked
    assert shares(perfect, "fp")["error_share"].isna().all()
    assert errors_of(perfect, "fp").individuals().empty
    assert confusion(nothing)[MISSED].tolist() == [200, 20, 0]
    assert errors_of(nothing, "fn").by_cause()["never found"] == 220

    add_results(workspace, add_boxes(workspace, "water", TRUTH[:0], frames=300), "ours", TRACKS)
    [entry] = scored_board(runner, "water").ranked
    assert counts(shares(entry, "fp", nearest=True)) == {NO_ANIMAL: len(TRACKS)}
    assert confusion(entry).index.tolist() == [NO_ANIMAL]

    add_results(workspace, workspace.video("water"), "none", TRACKS[:0])
    quiet = scored_board(runner, "water").ranked[0]
    assert shares(quiet, "fp", nearest=True).empty
    assert confusion_matrix(confusion(quiet)).data[0].text == ([""],)


def test_charts_of_many_species_still_add_up():
    errors = range(60, 0, -1)
    table = pd.DataFrame({"species": [f"s{n}" for n in errors], "errors": errors})
    table = table.assign(truth_boxes=1, error_share=table["errors"] / 1830, truth_share=1 / 60)
    _, bars, _ = share_bars(table, "miss", "Misses").data
    assert (len(bars.x), sum(bars.x)) == (MOST_SPECIES + 1, pytest.approx(1))
    wide = table.set_index("species")[["errors"]].T
    assert sum(trace.x[0] for trace in species_by_run(wide, ["run"], "Misses").data) == 1830
    cells = pd.DataFrame(1, [*table["species"], NO_ANIMAL], [*table["species"], MISSED])
    assert confusion_matrix(cells).layout.yaxis.ticktext[-1] == NO_ANIMAL


def test_a_card_shows_a_frame_that_is_quick_to_decode(runner, tmp_path):
    workspace = runner.workspace
    options = {"g": "90", "x264-params": "scenecut=0"}
    clip = write_clip(tmp_path / "clip.mp4", frames=300, options=options)
    video = set_truth(workspace, add_sequence(workspace, read_sequence(clip)), TRUTH[:0])
    add_results(workspace, video, "ours", TRACKS[TRACKS.id == 13])
    errors = errors_of(scored_board(runner).ranked[0], "fp")
    assert [card.frame for card in cards(errors, errors.individuals())] == [16]
    clip.unlink()
    [card] = cards(errors, errors.individuals())
    assert card.frame == 51
    assert "is no longer at" in card.no_picture


def test_flags_are_listed_changed_and_removed(workspace):
    video = add_planted(workspace)
    [run] = workspace.runs(video)
    for track, note in ((HUGE, ""), (HUGE, " a young cod "), (12, ""), (11, None)):
        set_flag(workspace, run, track, note)
    with pytest.raises(InputError, match="no track 99"):
        set_flag(workspace, run, 99, "")
    table = flagged_table(workspace, [video])
    assert table.iloc[0].tolist() == [
        *("planted", "ours", str(HUGE), "Cod", "a young cod", 21, 260, 40),
        *(41, 700, 400, 760, 460, run.id),
    ]
    remove_flags(workspace, table.index[:1])
    assert list(flagged_tracks(workspace, run)) == [12]
    set_flag(workspace, run, 12, None)
    assert flagged_table(workspace, [video]).empty


def test_a_folder_name_is_no_pattern(tmp_path):
    for frame, folder in enumerate(("frame=9/dive [1]'s", "frame=9/dive 1's")):
        (tmp_path / folder).mkdir(parents=True)
        pd.DataFrame({"frame": [frame]}).to_parquet(tmp_path / folder / "a.parquet")
    found = ask(tmp_path / "frame=9/dive [1]'s/a.parquet", "FROM events")
    assert found.to_pylist() == [{"frame": 0}]
