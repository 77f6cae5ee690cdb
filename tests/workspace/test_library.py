import os
import unicodedata

import pytest

from tests.workspace.samples import add_scene, write_scene
from uwdash import Boxes, read_boxes, write_boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.frames import FrameRanges
from uwdash.hashing import file_stamp, hash_file
from uwdash.jobs.media import overlay_path
from uwdash.sequences import Sequence
from uwdash.workspace import Workspace, cleanup
from uwdash.workspace.library import (
    add_detections,
    add_results,
    add_sequence,
    change_basis,
    change_video,
    set_truth,
)
from uwdash.workspace.records import Run, Score
from uwdash.workspace.results import score_table, tracks_of, truth_of
from uwdash.workspace.uploads import drop_upload
from uwdash.workspace.video_files import copy_in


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


def add_clip(workspace, file):
    return add_sequence(workspace, Sequence(file.stem, Footage(9, (8, 8), video=file)))


def test_a_project_folder_as_workspace_keeps_the_users_own_files(workspace):
    names = ("videos/dive-1/a.mp4", "videos/dive-2/b.mp4", "artifacts/tracks/mine.txt")
    files = [workspace.folder / name for name in names]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text(file.name)
        os.utime(file.parent, (0, 0))
    copy = copy_in(workspace, files[1])
    for file in (files[0], copy):
        cleanup.delete(workspace, cleanup.video_deletion(workspace, add_clip(workspace, file)))
    drop_upload(workspace, files[1])
    cleanup.free_space(workspace)
    assert all(file.exists() for file in files) and not copy.exists()


def test_a_deleted_video_leaves_no_picture_of_itself(workspace, tmp_path):
    overlays = []
    for name in ("kept", "gone"):
        (tmp_path / f"{name}.mp4").write_text(name)
        video = add_clip(workspace, tmp_path / f"{name}.mp4")
        run = add_results(workspace, video, "theirs", Boxes.empty())
        overlays.append(overlay_path(workspace, run, workspace.basis(video)))
        overlays[-1].parent.mkdir(exist_ok=True)
        overlays[-1].touch()
    cleanup.delete(workspace, cleanup.video_deletion(workspace, video))
    assert [overlay.exists() for overlay in overlays] == [True, False]


def test_a_name_is_found_however_its_accents_are_stored(workspace, folder):
    video = add_scene(workspace, folder, unicodedata.normalize("NFD", "Récif"))
    assert workspace.video(unicodedata.normalize("NFC", "récif")) == video


def test_a_folder_of_images_changes_with_their_names_and_not_with_hidden_files(tmp_path):
    (tmp_path / "1.jpg").write_text("image")
    before = hash_file(tmp_path), file_stamp(tmp_path)
    (tmp_path / "._1.jpg").write_text("from a Mac")
    assert (hash_file(tmp_path), file_stamp(tmp_path)) == before
    (tmp_path / "1.jpg").rename(tmp_path / "2.jpg")
    assert hash_file(tmp_path) != before[0] and file_stamp(tmp_path) != before[1]


def test_a_damaged_artifact_is_named(scored):
    run = next(iter(scored.catalog.all(Run).values()))
    scored.artifacts.path("tracks", run.tracks, ".parquet").write_text("PAR1")
    with pytest.raises(InputError, match=f"{run.tracks}.parquet is damaged"):
        tracks_of(scored, run, scored.basis(scored.video("reef")))
