"""The Videos page: adding footage and annotations, and looking after them."""

import shutil
from dataclasses import replace

import pytest

from tests.browser.driving import settle, visit
from tests.browser.handling import fill, open_section, pick, press, send, send_folder
from tests.server.running import Server, wait_until
from tests.workspace.samples import add_scene, write_scene
from uwdash import read_boxes
from uwdash.alignment import Correction
from uwdash.demo import make_scene
from uwdash.formats import write_boxes
from uwdash.workspace import Workspace
from uwdash.workspace.bundle import export_bundle
from uwdash.workspace.library import add_results
from uwdash.workspace.records import Selection
from uwdash.workspace.results import truth_of

expect = pytest.importorskip("playwright.sync_api").expect

ODD = "*Aegina* sp._1_ $a$ <b>x</b> ![x](x.png) =1+1"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("adding") / "workspace") as server:
        yield server


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    made = make_scene("fish-pass", seed=2, frames=90, size=(640, 360))
    return made.write(tmp_path_factory.mktemp("scene") / "weir")


def open_video(page, server, video, section="annotations"):
    visit(page, f"{server.url}/videos?video={video.id}&section={section}")


def basis_of(server, video):
    return server.workspace.basis(server.workspace.video(video.id))


def test_the_import_check_corrects_boxes_before_anything_is_stored(page, server, scene, tmp_path):
    truth, workspace = read_boxes(scene / "gt/gt.txt"), server.workspace
    write_boxes(Correction(frame_offset=999).apply(truth), tmp_path / "dive.csv")
    before = workspace.videos
    visit(page, f"{server.url}/videos?tab=add")
    send(page, shutil.copy(scene / "video.mp4", tmp_path / "dive.mp4"), tmp_path / "dive.csv")
    expect(page.get_by_text(f"{len(truth):,} rows read")).to_be_visible()
    press(page, "Add 1 video")
    expect(page.get_by_text("dive was not added")).to_be_visible()
    assert workspace.videos == before

    press(page, "Correct it")
    expect(page.get_by_role("img", name="The boxes on frame")).to_have_count(3)
    fill(page, "Annotated frames", "1-60")
    fill(page, "Name", ODD)
    press(page, "Add 1 video")
    expect(page.get_by_role("cell", name=ODD, exact=True)).to_be_visible()
    basis = workspace.basis(workspace.video(ODD))
    assert basis.frames == "1-60"
    assert truth_of(workspace, basis).frame.tolist() == truth.frame.tolist()


def test_more_truth_detections_and_tracks(page, server, scene, tmp_path):
    workspace, video = server.workspace, add_scene(server.workspace, scene, "more")
    truth = read_boxes(scene / "gt/gt.txt")
    open_video(page, server, video)

    (tmp_path / "cut.txt").write_text("1,1,10,10,20,20,1\n2,1,10,oops,20,20,1\n")
    send(page, tmp_path / "cut.txt")
    expect(page.get_by_role("alert")).to_contain_text("cut.txt, line 2")
    assert str(workspace.folder) not in page.get_by_role("alert").inner_text()
    page.get_by_role("button", name="Remove cut.txt").click()
    expect(page.get_by_role("alert")).to_have_count(0)

    rows = truth.to_pandas().assign(video=lambda t: t.frame.map(lambda n: "ab"[n > 80]))
    rows.to_csv(tmp_path / "season.csv", index=False)
    send(page, tmp_path / "season.csv")
    pick(page, "several parts", "a")
    pick(page, "began as", "ByteTrack")
    press(page, "Add as truth")
    expect(page.get_by_text(", began as the output of bytetrack")).to_be_visible()
    assert truth_of(workspace, basis_of(server, video)).last_frame == 80

    (labels := tmp_path / "labels").mkdir()
    for frame in range(1, 7):
        (labels / f"f_{frame}.txt").write_text(f"{frame % 2} 0.5 0.5 0.1 0.1 0.9\n")
    open_section(page, "Detections")
    send_folder(page, labels)
    fill(page, "Class names", "eel\ntrout")
    expect(page.get_by_text("trout (3)")).to_be_visible()
    page.get_by_label("The detector's rate").last.fill("12.5")
    press(page, "Add as detections")
    expect(page.get_by_text("6 boxes, 12.5 frames/s")).to_be_visible()

    open_section(page, "Another program")
    send(page, scene / "gt/gt.txt")
    fill(page, "Name of the program", "theirs")
    press(page, "Add as tracks")
    [run] = wait_until(lambda: workspace.runs(video))
    assert (run.tracker, run.imported, run.box_count) == ("theirs", True, len(truth))


def test_zones_are_drawn_with_the_mouse(page, server, scene):
    video = add_scene(server.workspace, scene, "zoned")
    open_video(page, server, video, "zones")
    canvas = page.get_by_role("img", name="exclusion zones")

    def point_at(x, y):
        settle(page)
        box = canvas.bounding_box()
        canvas.hover(position={"x": box["width"] * x / 640, "y": box["height"] * y / 360})

    point_at(20, 20)
    page.mouse.down()
    point_at(320, 100)
    page.mouse.up()
    expect(page.get_by_text("Zone 1")).to_be_visible()
    for corner in [(400, 50), (600, 50), (500, 150), (400, 50)]:
        point_at(*corner)
        page.mouse.down()
        page.mouse.up()
    expect(page.get_by_text("Zone 2")).to_be_visible()
    assert basis_of(server, video).zones == ()
    press(page, "Save the zones")
    rectangle, triangle = wait_until(lambda: basis_of(server, video).zones)
    assert sum(rectangle.points[::2], ()) == pytest.approx((20, 20, 320, 100), abs=3)
    assert sum(triangle.points, ()) == pytest.approx((400, 50, 600, 50, 500, 150), abs=3)


def test_names_frames_and_tags(page, server, scene, tmp_path):
    truth = read_boxes(scene / "gt/gt.txt")
    one = truth[truth.species == truth.species[0]]
    true = one.species_names[one.species[0]]
    write_boxes(replace(one, species=one.species * 0, species_names=(ODD,)), tmp_path / "odd.csv")
    video = add_scene(server.workspace, scene, "named", detections=tmp_path / "odd.csv")
    open_video(page, server, video, "species")
    expect(page.get_by_text(f"{ODD} may be {true}")).to_be_visible()
    press(page, "Map them so")
    assert wait_until(lambda: basis_of(server, video).species_map) == {ODD: true}

    open_section(page, "Frames and taxa")
    fill(page, "Annotated frames", "1-900")
    press(page, "Save")
    expect(page.get_by_text("must lie within the 90")).to_be_visible()
    fill(page, "Annotated frames", "11-50")
    pick(page, "Annotated taxa", true)
    press(page, "Save")
    wait_until(lambda: basis_of(server, video).taxa == (true,))
    assert basis_of(server, video).frames == "11-50"

    open_section(page, "Name, tags")
    pick(page, "Tags", "summer")
    fill(page, "Name", "renamed")
    press(page, "Save")
    assert wait_until(lambda: server.workspace.video(video.id).tags) == ("summer",)
    assert server.workspace.video(video.id).name == "renamed"


def test_a_moved_file_is_found_again_and_deleting_asks_first(page, server, scene, tmp_path):
    workspace, folder = server.workspace, shutil.copytree(scene, tmp_path / "old")
    video = add_scene(workspace, folder, "moved")
    moved = (folder / "video.mp4").rename(tmp_path / "moved.mp4")
    open_video(page, server, video, "details")
    expect(page.get_by_text("is no longer at")).to_be_visible()
    send(page, moved)
    press(page, "Use this file")
    expect(page.get_by_text("is no longer at")).to_have_count(0)
    copy = workspace.footage(workspace.video(video.id)).video

    press(page, "Delete this video")
    expect(page.get_by_role("dialog")).to_contain_text("1 video, 1 version of the truth")
    assert copy.exists()
    press(page, "Delete")
    wait_until(lambda: video.id not in [other.id for other in workspace.videos])
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert moved.exists() and wait_until(lambda: not copy.exists())


def test_a_colleagues_bundle_and_deleting_its_run(page, server, tmp_path):
    theirs = Workspace(tmp_path / "theirs")
    video = add_scene(theirs, write_scene(tmp_path / "reef"), "their reef")
    run = add_results(theirs, video, "their tracker", truth_of(theirs, theirs.basis(video)))
    selection = Selection(basis_ids=(video.basis_id,), run_ids=(run.id,)).identified()
    export_bundle(theirs, selection, tmp_path / "bundle.zip")
    visit(page, f"{server.url}/videos?tab=bundle")
    send(page, tmp_path / "bundle.zip")
    press(page, "Import it")
    expect(page.get_by_role("combobox", name="Video")).to_have_value("their reef (simulated)")
    open_section(page, "Runs")
    pick(page, "Runs to delete", "their tracker")
    press(page, "Delete 1 run")
    press(page, "Delete")
    expect(page.get_by_text("No tracker has run")).to_be_visible()
    open_section(page, "Disk use")
    press(page, "Free space")
    expect(page.get_by_text("Freed")).to_be_visible()
