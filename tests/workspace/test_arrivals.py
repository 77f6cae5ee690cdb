"""From what a user sends to videos in the workspace."""

import json
import shutil
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workspace.samples import add_scene
from uwdash import limits, read_boxes
from uwdash.alignment import Correction
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.errors import InputError
from uwdash.formats import write_boxes
from uwdash.formats.sequence import Source
from uwdash.workspace import Workspace, cleanup
from uwdash.workspace.arrivals import allowed_draft, uploaded_drafts
from uwdash.workspace.drafts import Draft, EmptyFileError, add_draft, problem_of
from uwdash.workspace.library import add_detections, change_basis
from uwdash.workspace.naming import names_in, set_species_map
from uwdash.workspace.results import truth_of
from uwdash.workspace.unpacking import unpacked
from uwdash.workspace.uploads import drop_upload
from uwdash.workspace.video_files import checked_footage, new_video_folder


@pytest.fixture(scope="module")
def reef(tmp_path_factory):
    scene = make_scene("benthic-transect", seed=1, frames=30, size=(320, 180))
    return scene.write(tmp_path_factory.mktemp("arrivals") / "reef")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def sent(workspace, name, content):
    file = new_video_folder(workspace) / name
    file.write_bytes(content)
    return file


def contents(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def as_files(workspace, members):
    return [sent(workspace, name.rpartition("/")[2], data) for name, data in members.items()]


def as_zip(workspace, members):
    with zipfile.ZipFile(file := sent(workspace, "pack.zip", b""), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return [file]


def as_folder(workspace, members):
    listing = json.dumps([[name, len(data)] for name, data in members.items()]).encode()
    return [sent(workspace, "pack.folder", b"".join([listing, b"\n", *members.values()]))]


def add_all(workspace, uploads):
    videos = [add_draft(workspace, draft) for draft in uploaded_drafts(workspace, uploads)]
    for file in uploads:
        drop_upload(workspace, file)
    return videos


def stored(workspace):
    return [file.name for file in (workspace.folder / "videos").rglob("*") if file.is_file()]


@pytest.mark.parametrize("send", [as_files, as_zip, as_folder])
def test_a_sequence_is_the_same_however_it_is_sent(workspace, tmp_path, reef, send):
    [video] = add_all(workspace, send(workspace, contents(reef)))
    other = Workspace(tmp_path / "other")
    direct = add_scene(other, reef, video.name)
    assert (video.id, video.basis_id, video.simulated) == (direct.id, direct.basis_id, True)
    sets = [[(s.id, s.simulated) for s in w.detection_sets(video)] for w in (workspace, other)]
    assert sets[0] == sets[1] != []
    assert stored(workspace) == ["video.mp4"]
    assert checked_footage(workspace, video).frame_count == 30


def test_truth_and_detections_alone_are_a_sequence(workspace, reef):
    files = {name: data for name, data in contents(reef).items() if name.endswith(".txt")}
    first, second = (add_all(workspace, as_files(workspace, files))[0] for _ in range(2))
    assert (first.name, second.name, first.path) == ("sequence", "sequence-2", None)
    truth = truth_of(workspace, workspace.basis(first))
    assert truth.species_names == read_boxes(reef / "gt/gt.txt").renamed().species_names
    assert stored(workspace) == []


def test_each_video_gets_only_the_annotations_that_are_meant_for_it(workspace, reef):
    video, truth = ((reef / name).read_bytes() for name in ("video.mp4", "gt/gt.txt"))
    members = dict.fromkeys(["dive.mp4", "dive_north.mp4", "a/x.mp4", "b/x.mp4"], video)
    members |= dict.fromkeys(["dive_north.txt", "dive_det.txt", "b/marked.txt"], truth)
    drafts = uploaded_drafts(workspace, as_zip(workspace, members))
    chosen = [[r and r.path.name for r in (d.truth, d.detections)] for d in drafts]
    assert chosen == [
        [None, "dive_det.txt"],
        ["dive_north.txt", None],
        [None] * 2,
        ["marked.txt", None],
    ]


def test_videos_of_one_archive_are_deleted_one_by_one(workspace, reef):
    members = dict.fromkeys(["a.mp4", "b.mp4"], (reef / "video.mp4").read_bytes())
    first, _ = add_all(workspace, as_zip(workspace, members))
    cleanup.delete(workspace, cleanup.video_deletion(workspace, first))
    assert stored(workspace) == ["b.mp4"]


def test_footage_that_comes_again_is_not_stored_twice(workspace, reef):
    members = {"dive.mp4": (reef / "video.mp4").read_bytes()}
    first, again = (add_all(workspace, as_files(workspace, members))[0] for _ in range(2))
    assert (again.id, again.path, stored(workspace)) == (first.id, first.path, ["dive.mp4"])


def test_a_refused_draft_stores_nothing_and_can_be_corrected(workspace, tmp_path, reef):
    truth = read_boxes(reef / "gt/gt.txt")
    write_boxes(Correction(frame_offset=999).apply(truth), late := tmp_path / "late.csv")
    members = {"dive.mp4": (reef / "video.mp4").read_bytes(), "late.csv": late.read_bytes()}
    [draft] = uploaded_drafts(workspace, uploads := as_files(workspace, members))
    assert "999 frames earlier" in problem_of(draft)
    with pytest.raises(InputError, match="ends at frame 30"):
        add_draft(workspace, draft)
    assert workspace.videos == [] and uploads[0].exists()
    mended = replace(draft.truth, corrections=(Correction(frame_offset=-999),))
    video = add_draft(workspace, replace(draft, truth=mended, frames="1-20"))
    basis = workspace.basis(video)
    assert (basis.frames, truth_of(workspace, basis).frame.tolist()) == (
        "1-20",
        truth.frame.tolist(),
    )


def test_an_empty_file_is_taken_only_when_the_user_says_so(workspace, reef):
    members = {"dive.mp4": (reef / "video.mp4").read_bytes(), "dive.txt": b""}
    [draft] = uploaded_drafts(workspace, as_files(workspace, members))
    with pytest.raises(EmptyFileError):
        add_draft(workspace, draft)
    video = add_draft(workspace, replace(draft, truth=replace(draft.truth, may_be_empty=True)))
    assert len(truth_of(workspace, workspace.basis(video))) == 0


def test_a_folder_with_a_file_a_frame_gives_detections(workspace, public_data):
    members = {
        f"benthic/{n}": d for n, d in contents(public_data / "formats/mbari/benthic").items()
    }
    [video] = add_all(workspace, as_folder(workspace, members))
    assert (video.name, workspace.basis(video).truth) == ("benthic", None)
    assert [found.box_count for found in workspace.detection_sets(video)] == [11]


def test_footage_in_an_allowed_folder_stays_where_it_is(workspace, tmp_path, reef):
    (lab := tmp_path / "lab").mkdir()
    shutil.copy(reef / "video.mp4", lab / "dive.mp4")
    shutil.copy(reef / "gt/gt.txt", lab / "dive.txt")
    (lab / "dive_det.txt").symlink_to(reef / "det/det.txt")
    video = add_draft(workspace, allowed_draft([lab], lab / "dive.mp4"))
    assert (video.path, stored(workspace)) == ((lab / "dive.mp4").as_posix(), [])
    assert workspace.basis(video).truth and not workspace.detection_sets(video)


@pytest.mark.parametrize("send", [as_zip, as_folder])
def test_no_name_leads_out_of_an_upload(tmp_path, send):
    workspace = Workspace(tmp_path / "workspace")
    parts = st.sampled_from(["..", ".", "", "a", "C:", "con", "b\\..\\..", "~"])

    @settings(derandomize=True, deadline=None, max_examples=30)
    @given(st.lists(parts, max_size=6))
    def check(folders):
        [upload] = send(workspace, {"/".join([*folders, "x.txt"]): b"x"})
        assert list(contents(unpacked(workspace, upload)).values()) == [b"x"]

    check()


@pytest.mark.parametrize("send", [as_zip, as_folder])
def test_a_pack_that_is_cut_short_leaves_nothing_behind(workspace, reef, send):
    [upload] = send(workspace, contents(reef))
    upload.write_bytes(upload.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        uploaded_drafts(workspace, [upload])
    assert stored(workspace) == [upload.name]


def test_an_archive_past_the_limit_is_not_unpacked(workspace, reef, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        uploaded_drafts(workspace, as_zip(workspace, contents(reef)))
    assert stored(workspace) == ["pack.zip"]


def test_a_mapped_name_joins_its_group_and_annotated_taxa_follow(workspace, reef):
    video = add_scene(workspace, reef)
    truth = truth_of(workspace, workspace.basis(video))
    true = truth.species_names[truth.species[0]]
    same = truth[truth.species == truth.species[0]]
    add_detections(
        workspace, video, "other", Boxes.of(same.frame, same.xyxy, species_names=["blob"])
    )
    assert {n.spelling: n.suggestions for n in names_in(workspace, video)}["blob"][0] == true

    video = change_basis(workspace, video, taxa=[true, "never seen"])
    video = set_species_map(workspace, video, {"blob": true, true: "group"})
    assert workspace.basis(video).species_map == {"blob": "group", true: "group"}
    assert workspace.basis(video).taxa == ("group", "never seen")
    assert set(workspace.basis(set_species_map(workspace, video, {})).taxa) == {true, "never seen"}
    with pytest.raises(InputError, match="circle"):
        set_species_map(workspace, video, {"blob": true, true: "blob"})


def test_the_users_own_videos_folder_is_no_upload(workspace, reef):
    own = shutil.copytree(reef, workspace.folder / "videos" / "dive")
    video = add_draft(workspace, Draft(Source("dive", own / "video.mp4")))
    cleanup.delete(workspace, cleanup.video_deletion(workspace, video))
    assert (own / "video.mp4").exists()


def test_an_archive_of_too_many_videos_is_refused_and_not_cut_short(workspace, monkeypatch):
    monkeypatch.setattr(limits, "SOURCES_LISTED", 2)
    with zipfile.ZipFile(file := sent(workspace, "dives.zip", b""), "w") as archive:
        for name in "abc":
            archive.writestr(f"{name}.mp4", name)
    with pytest.raises(InputError, match="over 2 videos"):
        uploaded_drafts(workspace, [file])
