"""The player: the right boxes on the right frame, and everything that can be done with them."""

import re
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from tests.browser.driving import settle
from tests.browser.handling import fill, pick
from tests.browser.results import copy_link, download, expect, open_view
from tests.browser.watching import at_frame, lane_totals, seek, values_of
from tests.dashboard.boards import board_of
from tests.dashboard.mistakes import HUGE, TRACKS, TRUTH, add_planted
from tests.server.running import Server, wait_until
from tests.video.clips import BITS, KINDS, SIZE, uneven_milliseconds, write_clip
from uwdash.analysis.flags import flagged_tracks
from uwdash.boxes import Boxes
from uwdash.jobs.media import playable_file
from uwdash.sequences import read_sequence
from uwdash.workspace.library import add_results, add_sequence, change_basis, set_truth
from uwdash.zones import Zone

READ_PIXELS = Path(__file__).with_name("read_pixels.js").read_text("utf-8")
COLOUR_AT = """(canvas, [x, y]) => [...canvas.getContext("2d")
    .getImageData(x * canvas.width / 960, y * canvas.height / 540, 1, 1).data].slice(0, 3)"""
BLANK = [16, 32, 43]
# An import of a module that exports `then` ends only when that calls back.
HOLD_COMPONENTS = """
window.held = [];
const address = URL.createObjectURL;
URL.createObjectURL = (blob) => address(new Blob([`
  import draw from "${address(blob)}";
  export const then = (resolve) => held.push(() => resolve({ default: draw }));
`], { type: blob.type }));
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("review") / "workspace") as server:
        yield server


@pytest.fixture(scope="module")
def planted(server):
    video = add_planted(server.workspace)
    add_results(server.workspace, video, "perfect", TRUTH)
    return video


def add_numbered(workspace, clip):
    """Its truth and its run spell each frame's number in boxes."""
    video, step = add_sequence(workspace, read_sequence(clip)), SIZE[0] / BITS
    rows = [
        (frame, (bit * step + 3, 62, (bit + 1) * step - 3, 82), bit)
        for frame in range(1, video.frame_count + 1)
        for bit in range(BITS)
        if frame >> bit & 1
    ]
    boxes = Boxes.of(*zip(*rows, strict=True))
    add_results(workspace, set_truth(workspace, video, boxes), "bits", boxes)
    return video


def review(page, server, video, run="ours", **values):
    entries = board_of(server.workspace, video.name).entries
    chosen = next(entry for entry in entries if entry.title == run)
    query = httpx.QueryParams(videos=video.id, run=chosen.id, **values)
    open_view(page, f"{server.url}/review?{query}").locator(".pane").wait_for()
    if chosen.results[0].basis.truth:
        # Until the run is scored, the player shows its tracks alone.
        page.get_by_role("checkbox", name="Match", exact=True).wait_for()
    return page


def click_at(page, x, y, pane=0):
    canvas = page.locator(".pane canvas").nth(pane)
    size = canvas.bounding_box()
    canvas.click(position={"x": x * size["width"] / 960, "y": y * size["height"] / 540})


@pytest.mark.parametrize(
    ("kind", "frames", "as_is"),
    [("ntsc.mp4", 4000, True), ("variable.mp4", 300, False), ("stretched.mp4", 300, False)],
)
def test_the_boxes_are_on_their_own_frame(page, server, tmp_path, kind, frames, as_is):
    details = KINDS[kind] | {"frames": frames}
    if "milliseconds" in details:
        details["milliseconds"] = uneven_milliseconds(frames)
    video = add_numbered(server.workspace, write_clip(tmp_path / kind, **details))
    assert bool(playable_file(server.workspace, video)) == as_is
    review(page, server, video, "bits", frame=137, labels="none")
    page.locator("video").wait_for(state="attached")
    expect(page.locator(".counts")).to_contain_text("3 matches")
    canvas = page.locator(".pane canvas")

    def shows(frame):
        at_frame(page, frame)
        assert canvas.evaluate(READ_PIXELS, {"bits": BITS, "last": frame}) == [[frame] * 3]

    shows(137)
    for frame in (1, frames, 2, frames - 1, 120, 121, frames * 2 // 3):
        seek(page, frame)
        shows(frame)
    if "milliseconds" in details:
        seconds = details["milliseconds"][frame - 1] / 1000
        expect(page.locator("time")).to_contain_text(f"00:{int(seconds):02}.")
    for key in ("ArrowRight",) * 7 + ("ArrowLeft",) * 2:
        page.keyboard.press(key)
    shows(frame + 5)

    seek(page, frames - 90)
    page.get_by_label("Speed").select_option("1" if as_is else "2")
    page.get_by_role("button", name="Play", exact=True).click()
    seen = canvas.evaluate(READ_PIXELS, {"bits": BITS, "last": frames})
    assert len(seen) > 5
    assert [triple for triple in seen if len(set(triple)) > 1] == []
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.keyboard.press("Space")
    page.locator(".pane canvas[data-frame^='2']").wait_for()
    page.keyboard.press("Space")
    shows(int(page.get_by_role("spinbutton", name="Frame").input_value()))


@pytest.mark.parametrize("order", ["held", "held.reverse()"])
def test_the_newest_page_wins_when_scripts_load_late(page, server, tmp_path, order):
    clip = write_clip(
        tmp_path / f"late-{len(order)}.mp4", frames=40 + len(order), **KINDS["stretched.mp4"]
    )
    video = add_numbered(server.workspace, clip)
    page.add_init_script(HOLD_COMPONENTS)
    page.goto(f"{server.url}/review?videos={video.id}&frame=7")
    page.locator(".player").wait_for(state="attached")
    page.get_by_role("button", name="Scoring").click()
    fill(page, "IoU threshold", 0.6)
    expect(page.get_by_text("IoU 0.6")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    settle(page)
    page.evaluate(f"{order}.forEach((end) => end()); held.push = (end) => end(); null")
    at_frame(page, 7)
    seek(page, 30)
    expect(page.locator("video")).to_have_count(1)
    expect(page).to_have_url(re.compile(r"iou=0\.6"))


def test_stepping_through_errors_with_no_video(page, server, planted):
    review(page, server, planted)
    expect(page.get_by_text("The boxes are drawn on a blank frame.")).to_be_visible()
    expect(page.locator(".counts")).to_have_text(
        "1 match · 0 false positives · 1 miss · 0 switches"
    )
    assert lane_totals(page) == [43, 65, 3]
    message = page.locator(".message")
    page.keyboard.press("n")
    at_frame(page, 21)
    expect(message).to_have_text(f"False positive: track {HUGE}, Cod, 30 frames, no truth nearby.")
    for key in "nnnp":
        page.keyboard.press(key)
    expect(message).to_have_text("Miss: animal 1, Eel, 10 frames.")

    page.get_by_role("checkbox", name="Switch").uncheck()
    page.get_by_role("button", name="Next error").click()
    at_frame(page, 71)
    expect(page.locator(".counts")).to_have_text("1 match · 0 false positives · 1 miss · 1 switch")

    seek(page, 30)
    click_at(page, 730, 430)
    expect(page.locator(".story")).to_contain_text("40 false positives")
    page.get_by_label("Real animal").check()
    [run] = [run for run in server.workspace.runs(planted) if run.tracker == "ours"]
    wait_until(lambda: list(flagged_tracks(server.workspace, run)) == [HUGE])
    page.keyboard.press("n")
    at_frame(page, 251)
    page.keyboard.press("n")
    expect(message).to_contain_text("No error begins later for this track.")
    assert download(page, page.get_by_label("Save this frame")).startswith(b"\x89PNG")

    timeline = page.get_by_role("slider", name="Timeline")
    timeline.click(position={"x": timeline.bounding_box()["width"] / 3, "y": 20})
    assert abs(int(page.get_by_role("spinbutton", name="Frame").input_value()) - 100) <= 1


def test_two_runs_follow_one_animal_and_a_link_restores_it_all(new_page, server, planted):
    page = review(new_page(), server, planted)
    seek(page, 55)
    click_at(page, 130, 130)
    pick(page, "Beside it", "perfect")
    at_frame(page, 55, panes=2)
    expect(page.locator(".story")).to_contain_text("Held by tracks 11, 12, 13.")
    expect(page.locator(".story")).to_contain_text("perfect (imported): 100 matches.")
    assert lane_totals(page) == [43, 0, 65, 0, 3, 0]
    page.get_by_role("checkbox", name="Truth", exact=True).uncheck()
    page.get_by_label("Labels").select_option("ids")
    page.get_by_role("button", name="Follow").click()
    for key in ("+", "Shift+ArrowRight"):
        page.keyboard.press(key)
    at_frame(page, 85, panes=2)
    link = copy_link(page)
    wanted = {"frame": "85", "animal": "1", "follow": "true", "hide": "truth", "speed": "2"}
    assert values_of(link).items() >= wanted.items()

    def picture(shown):
        at_frame(shown, 85, panes=2)
        expect(shown.locator(".story")).to_contain_text("Animal 1")
        return shown.locator(".pane canvas").evaluate_all("all => all.map(c => c.toDataURL())")

    fresh = open_view(new_page(), link)
    assert picture(fresh) == picture(page)
    assert values_of(copy_link(fresh)) == values_of(link)
    # Followed, the animal is enlarged, and lies where the whole frame has only water.
    fresh.locator(".pane canvas").first.hover(position={"x": 140, "y": 140})
    expect(fresh.locator(".tip")).to_contain_text("Eel, named as Cod")

    for title in ("Coverage", "Review"):
        page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    at_frame(page, 85, panes=2)


def test_a_link_to_what_is_not_there_says_so(page, server, planted):
    review(page, server, planted, frame=999, track=77, speed=3)
    expect(page.get_by_text("This link asks for “999”")).to_be_visible()
    expect(page.locator(".story")).to_have_text("There is no scored track 77 here.")
    expect(page.locator(".message")).to_contain_text("speed = 3")
    at_frame(page, 1)


def test_unscored_frames_zones_no_truth_and_a_moved_video(page, server, tmp_path):
    workspace, canvas = server.workspace, page.locator(".pane canvas")
    zone = Zone(points=((650, 350), (900, 350), (900, 500), (650, 500)))
    partial = add_planted(workspace, "partial")
    review(page, server, change_basis(workspace, partial, frames="1-25", zones=(zone,)), frame=25)
    expect(page.locator(".counts")).to_contain_text("2 matches · 0 false positives")
    assert canvas.evaluate(COLOUR_AT, [600, 480]) == BLANK != canvas.evaluate(COLOUR_AT, [670, 480])
    seek(page, 26)
    expect(canvas).to_have_attribute("data-note", "This frame is not scored")
    expect(page.locator(".counts")).to_have_text("2 tracks")

    tracks = replace(TRACKS, id_names={13: "<b>x</b>"}, species_names=("$a$", "<img src=x.png>"))
    review(page, server, add_planted(workspace, "bare", None, tracks), frame=80)
    at_frame(page, 80)
    page.keyboard.press("s")
    expect(page.locator(".story")).to_contain_text("Track <b>x</b> · <img src=x.png>")
    expect(page.get_by_role("button", name="Next error")).to_be_disabled()

    clip = write_clip(tmp_path / "moved.mp4", frames=20)
    moved = add_numbered(workspace, clip)
    clip.unlink()
    review(page, server, moved, "bits", frame=7)
    expect(page.get_by_text("The video of moved is no longer at")).to_be_visible()
    expect(page.locator(".counts")).to_contain_text("3 matches")


def test_the_routes_refuse_bad_input_plainly(server, planted):
    run = server.workspace.runs(planted)[0]
    for path, status in {
        f"runs/{run.id}/boxes?first=1&last=120": 200,
        f"runs/{run.id}/boxes?first=1&last=99999": 400,
        f"runs/{run.id}/boxes?first=0&last=5": 400,
        f"runs/{run.id}/boxes?first=1&last=5&score=00": 404,
        f"runs/{run.id}/story?role=frame&id=1": 400,
        f"runs/{run.id}/story?role=track&id={10**30}": 400,
        f"videos/{planted.id}/crop?frame=1&x1=0&y1=0&x2=9&y2=9": 404,
        f"videos/{planted.id}/crop?frame=1&x1=0&y1=0&x2=nan&y2=9": 400,
        "modules/absent.js": 404,
    }.items():
        assert server.client.get(f"/api/review/{path}").status_code == status, path
