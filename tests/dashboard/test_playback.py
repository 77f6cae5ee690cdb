"""What the player is given: windows of boxes, timelines, the next error and an animal's story."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.dashboard.boards import board_of, scored_board
from tests.dashboard.mistakes import FRAMES, HUGE, TRACKS, TRUTH, add_planted
from uwdash.analysis.events import ERRORS
from uwdash.analysis.playback import box_window, frame_size
from uwdash.analysis.timelines import next_errors, story, timeline
from uwdash.workspace.library import change_basis
from uwdash.workspace.results import score_table
from uwdash.zones import Zone

KINDS = list(ERRORS.values())


def only_result(runner):
    return scored_board(runner).ranked[0].results[0]


@pytest.fixture
def planted(runner):
    add_planted(runner.workspace)
    return only_result(runner)


def starts(workspace, result, kinds=KINDS, only=None):
    frame, found = 0, []
    while errors := next_errors(workspace, result, frame, False, kinds, only):
        frame = errors[0]["first"]
        found += [(frame, error["kind"], error["frames"]) for error in errors]
    return found


def test_windows_hold_each_event_once(workspace, planted):
    windows = [box_window(workspace, planted, first, first + 49) for first in range(1, FRAMES, 50)]
    events = score_table(workspace, planted.score, "events")
    seen = Counter(
        pair
        for window in windows
        for pair in zip(window["events"]["frame"], window["events"]["kind"], strict=True)
    )
    assert seen == Counter(zip(events["frame"], events["kind"], strict=True))
    assert {str(HUGE), str(HUGE - 1)} < set(windows[0]["events"]["track"])
    assert not any(window["tracks"] or window["truth"] for window in windows)
    lanes = timeline(workspace, planted)["counts"]
    assert {kind: sum(counts) for kind, counts in lanes.items()} == {
        kind: planted.score.metrics[metric] for metric, kind in ERRORS.items()
    }


def test_what_is_not_scored_is_shown_apart_and_zones_stay_empty(runner, workspace):
    truth = replace(TRUTH, confidence=np.where(TRUTH.id == 2, 0.0, 1.0))
    zone = Zone(points=((650, 350), (900, 350), (900, 500), (650, 500)))
    change_basis(workspace, add_planted(workspace, truth=truth), frames="1-25", zones=(zone,))
    result = only_result(runner)
    window = box_window(workspace, result, 25, 26)
    assert (window["scored"], window["events"]["kind"]) == ([25], ["match"])
    assert [(box["frame"], box["id"]) for box in window["tracks"]] == [
        *((25, "13"), (26, "11"), (26, "13"))
    ]
    assert [(box["frame"], box["id"]) for box in window["truth"]] == [
        (25, "2"),
        (26, "1"),
        (26, "2"),
    ]
    assert timeline(workspace, result)["scored"] == [1] * 25 + [0] * 275


def test_without_truth_there_are_tracks_under_their_own_ids(workspace):
    add_planted(workspace, truth=None, tracks=replace(TRACKS, id_names={12: "ab-12"}))
    [result] = board_of(workspace).entries[0].results
    window = box_window(workspace, result, 1, FRAMES)
    assert (len(window["tracks"]), window["scored"]) == (len(TRACKS), [])
    assert sum(timeline(workspace, result)["counts"]["track"]) == len(TRACKS)
    [stay] = story(workspace, result, "track", 12)
    assert (stay["track_name"], stay["first"], stay["last"]) == ("ab-12", 51, 60)
    assert starts(workspace, result) == story(workspace, result, "animal", 12) == []


def test_a_blank_frame_of_unknown_size_holds_truth_and_tracks(workspace, planted):
    unsized = replace(planted, video=planted.video.changed(width=None, height=None))
    assert frame_size(workspace, planted) == (960, 540)
    assert frame_size(workspace, unsized) == (760, 460)


def test_a_long_error_is_stepped_to_once(workspace, planted):
    assert starts(workspace, planted) == [
        *((1, "miss", 5), (21, "false positive", 30), (31, "false positive", 3), (41, "miss", 10)),
        *((51, "switch", 1), (61, "switch", 1), (71, "miss", 30), (71, "switch", 1)),
        *((201, "miss", 20), (251, "false positive", 10)),
    ]
    assert [first for first, *_ in starts(workspace, planted, ["switch"])] == [51, 61, 71]
    assert [first for first, *_ in starts(workspace, planted, only=("track", HUGE))] == [21, 251]
    assert next_errors(workspace, planted, 201, True, KINDS)[0]["first"] == 71
    assert next_errors(workspace, planted, 1, True, KINDS) == []


def test_annotated_frames_follow_each_other_across_their_step(runner, workspace):
    change_basis(workspace, add_planted(workspace), frames="1-296/5")
    found = starts(workspace, only_result(runner), only=("track", HUGE))
    assert found == [(21, "false positive", 6), (251, "false positive", 2)]


def test_an_animals_story(workspace, planted):
    told = story(workspace, planted, "animal", 1)
    assert [(s["track"], s["first"], s["last"]) for s in told if s["kind"] != "switch"] == [
        *((None, 1, 5), ("11", 6, 40), (None, 41, 50)),
        *(("12", 51, 60), ("11", 61, 70), ("13", 71, 100)),
    ]
    assert story(workspace, planted, "animal", 99) == story(workspace, planted, "track", 99) == []
