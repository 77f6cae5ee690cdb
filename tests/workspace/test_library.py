import pytest

from tests.workspace.samples import add_scene, write_scene
from uwdash import read_boxes, write_boxes
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.workspace import Workspace, cleanup
from uwdash.workspace.library import (
    add_detections,
    add_results,
    change_basis,
    change_video,
    set_truth,
)
from uwdash.workspace.records import Run, Score
from uwdash.workspace.results import score_table, truth_of


@pytest.fixture
def folder(tmp_path):
    return write_scene(tmp_path / "reef")


@pytest.fixture
def workspace():
    return Workspace()


def test_adding_the_same_sequence_again_changes_nothing(workspace, folder):
    first = add_scene(workspace, folder)
    assert add_scene(workspace, folder) == first
    assert len(workspace.bases(first)) == len(workspace.detection_sets(first)) == 1


def test_other_footage_cannot_take_a_name(workspace, folder, tmp_path):
    add_scene(workspace, folder)
    with pytest.raises(InputError, match="already named"):
        add_scene(workspace, write_scene(tmp_path / "other", frames=70), "REEF")


def test_newer_truth_keeps_the_older_and_is_not_undone_by_adding_detections(workspace, folder):
    video = add_scene(workspace, folder)
    first = workspace.basis(video)
    truth = truth_of(workspace, first)
    set_truth(workspace, video, truth[:-5], made_from="bytetrack")
    write_boxes(read_boxes(folder / "det/det.txt")[:50], folder / "more.csv")
    video = add_scene(workspace, folder, detections=folder / "more.csv")
    newest = workspace.basis(video)
    assert (newest.truth_version, newest.truth_made_from) == (2, "bytetrack")
    assert len(truth_of(workspace, newest)) == len(truth) - 5
    assert len(truth_of(workspace, first)) == len(truth)
    assert [found.name for found in workspace.detection_sets(video)] == ["det", "more"]


def test_corrected_partial_truth_keeps_its_frames(workspace, folder):
    video = add_scene(workspace, folder)
    truth = read_boxes(folder / "gt/gt.txt")
    video = set_truth(workspace, video, truth.between(1, 20), FrameRanges.parse("1-20"))
    video = set_truth(workspace, video, truth.between(1, 19))
    assert workspace.basis(video).frames == "1-20"
    assert workspace.basis(set_truth(workspace, video, truth)).frames == "1-60"


def test_boxes_past_the_end_are_refused_and_nothing_is_added(workspace, folder, tmp_path):
    longer = write_scene(tmp_path / "longer", frames=90)
    with pytest.raises(InputError, match=r"frame \d+"):
        add_scene(workspace, folder, detections=longer / "det/det.txt")
    assert workspace.videos == []
    assert not list(workspace.folder.rglob("*.parquet"))


def test_a_name_that_is_taken_gets_a_number(workspace, folder):
    video = add_scene(workspace, folder)
    boxes = read_boxes(folder / "gt/gt.txt")
    assert add_detections(workspace, video, "DET", boxes).name == "DET-2"
    names = [add_results(workspace, video, "theirs", b).tracker for b in (boxes, boxes, boxes[:9])]
    assert names == ["theirs", "theirs", "theirs-2"]


def test_a_rename_keeps_the_id_and_frees_the_name(workspace, folder):
    first = change_video(workspace, add_scene(workspace, folder), name="dive 1")
    second = add_scene(workspace, folder)
    assert workspace.video("Dive 1").id == first.id != second.id
    with pytest.raises(InputError, match="already named"):
        change_video(workspace, second, name="dive 1")


def test_going_back_to_earlier_settings_finds_the_earlier_basis(workspace, folder):
    video = add_scene(workspace, folder)
    assert change_basis(workspace, video, frames="1-30").basis_id != video.basis_id
    assert change_basis(workspace, video, frames="1-60").basis_id == video.basis_id
    with pytest.raises(InputError, match="within"):
        change_basis(workspace, video, frames="1-61")


def test_deleting_a_run_leaves_the_other_whole(scored):
    gone, kept = scored.catalog.all(Run).values()
    deletion = cleanup.run_deletion(scored, [gone])
    assert "1 run," in deletion.summary
    cleanup.delete(scored, deletion)
    cleanup.free_space(scored)
    [score] = scored.catalog.all(Score).values()
    assert score.run_id == kept.id
    assert (score_table(scored, score, "events").kind == "miss").sum() == score.metrics["fn"]
    assert not scored.artifacts.has("tracks", gone.tracks)


def test_deleting_a_video_says_what_goes_and_leaves_no_file(scored):
    deletion = cleanup.video_deletion(scored, scored.video("reef"))
    assert "1 video, 1 version of the truth, 1 set of detections, 2 runs" in deletion.summary
    cleanup.delete(scored, deletion)
    assert not scored.videos and not scored.catalog.all(Score)
    assert not [path for path in (scored.folder / "artifacts").rglob("*") if path.is_file()]
