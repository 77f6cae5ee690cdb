"""The Run, Track, Tune and Train pages."""

import json
import re
import sys
from collections import Counter
from urllib.parse import urlencode

import pytest

from tests.browser.driving import visit
from tests.browser.handling import fill, open_section, pick, press, send, send_folder
from tests.browser.results import download
from tests.cli.commands import succeed
from tests.server.running import PATIENCE, Server, free_port, wait_until
from tests.workspace.samples import add_scene, write_scene
from uwdash.analysis.leaderboard import leaderboard
from uwdash.demo import make_scene
from uwdash.workspace.records import Job, Preset

expect = pytest.importorskip("playwright.sync_api").expect

WITHOUT_EXTRA = "import sys; sys.modules['ultralytics'] = None; from uwdash.cli import main; main()"


@pytest.fixture(scope="module")
def server(tmp_path_factory, public_data):
    folder = tmp_path_factory.mktemp("running") / "workspace"
    command = (sys.executable, "-c", WITHOUT_EXTRA, "serve")
    with Server(folder, "--video-folder", public_data, command=command) as server:
        yield server


@pytest.fixture(scope="module")
def reef(server, tmp_path_factory):
    return add_scene(server.workspace, write_scene(tmp_path_factory.mktemp("reef"), frames=300))


def await_text(page, text):
    page.get_by_text(text).first.wait_for(timeout=PATIENCE * 1000)


def fetch(page, name):
    return download(page, page.get_by_role("link", name=name))


def test_from_two_real_sequences_to_a_ranking(page, server, public_data):
    visit(page, f"{server.url}/videos?tab=add")
    send_folder(page, public_data / "sequences/deepsea-benthic")
    expect(page.get_by_text("28,658 rows read")).to_be_visible()
    page.get_by_text("These detections are simulated").click()
    pick(page, "footage on the server", "videos/mot16-09")
    press(page, "Add 2 videos")
    press(page, "Next: run trackers")
    expect(page.get_by_text("6 runs, 0 cached")).to_be_visible()

    pick(page, "Preset", "fish-trackers")
    expect(
        page.get_by_text("DeepSORT needs the video, and deepsea-benthic has none")
    ).to_be_visible()
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    pick(page, "Preset", "None")
    page.get_by_role("button", name="Remove Remora").click()
    expect(page.get_by_text("4 runs, 0 cached")).to_be_visible()
    pick(page, "Strides", "7")
    expect(page.get_by_text("8 runs, 0 cached")).to_be_visible()
    press(page, "Run")
    await_text(page, "8 runs, 8 cached")
    press(page, "Compare these runs")

    workspace = server.workspace
    videos = [workspace.video(name) for name in ("deepsea-benthic", "mot16-09")]
    assert workspace.footage(videos[1]).video.is_relative_to(public_data.resolve())
    board = leaderboard(workspace, list(map(workspace.basis, videos)))
    assert len(board.ranked) == 4
    expect(page.get_by_text("2 videos, pooled")).to_be_visible()
    expect(page.get_by_text("Simulated detections").first).to_be_visible()
    expect(page.get_by_text(board.ranked[0].label).first).to_be_attached()
    expect(page.get_by_text(f"{board.ranked[0].metrics['hota']:.3f}").first).to_be_attached()


def test_only_changed_parameters_are_sent_and_an_empty_run_says_why(new_page, server, reef):
    page = new_page()
    visit(page, f"{server.url}/run?on={reef.id}&with=bytetrack&stride=2")
    page.get_by_text("Parameters of ByteTrack").click()
    fill(page, "track_thresh", 0.001)
    expect(page.get_by_role("spinbutton", name="min_confidence")).to_have_value("0.001")
    fill(page, "track_buffer", 300)
    expect(page.get_by_text(f"track_buffer ({600 / reef.fps:.0f} s)")).to_be_visible()
    page.get_by_text("Post-processing").click()
    fill(page, "min_length", 5000)
    page.wait_for_url(re.compile("5000"))

    link, page = page.url, new_page()
    visit(page, link)
    press(page, "Run")
    await_text(page, "gave no tracks")
    expect(page.get_by_text("min_length (now 5000)")).to_be_visible()
    job = list(server.workspace.catalog.all(Job).values())[-1]
    sent = {"track_thresh": 0.001, "track_buffer": 300, "min_length": 5000}
    assert [config["parameters"] for config in job.request["configs"]] == [sent]
    page.get_by_text("Parameters of ByteTrack").click()
    page.get_by_role("button", name="Restore the defaults").first.click()
    expect(page.get_by_role("spinbutton", name="min_confidence")).to_have_value("0.1")


def test_a_model_outside_the_model_folder_is_refused(page, server, reef, tmp_path):
    (model := tmp_path / "mine.pt").touch()
    visit(page, f"{server.url}/run?on={reef.id}&from=detector")
    pick(page, "model", str(model))
    expect(page.get_by_text("neither a file in the server's model folder")).to_be_visible()
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled()


def test_a_salmon_is_tracked_and_the_result_outlives_its_tab(new_page, server, public_data):
    page = new_page()
    visit(page, f"{server.url}/track")
    send(page, public_data / "clips/counter-salmon.mp4")
    expect(page.get_by_text("167 frames")).to_be_visible()
    press(page, "Track the animals")
    page.wait_for_url(re.compile("run="))
    link = page.url
    page.close()

    visit(page := new_page(), link)
    await_text(page, "Each track")
    page.wait_for_function("document.querySelector('video')?.currentTime > 0")
    frames = json.loads(fetch(page, "Frame JSON"))
    # The weed and the clock move too, but only the fish is this long and this deep.
    boxes = (box for n in range(100, 131) for box in frames.get(str(n), ()))
    seen = Counter(id for (x1, y1), (x2, y2), id in boxes if x2 - x1 > 100 and y2 - y1 > 40)
    assert max(seen.values()) >= 25
    assert b"<track " in fetch(page, "CVAT XML")


@pytest.mark.parametrize(
    ("own_detections", "chosen"), [(False, {"tracker": "bytetrack"}), (True, {})]
)
def test_the_page_the_api_and_the_command_give_the_same_tracks(
    page, server, tmp_path, own_detections, chosen
):
    folder = make_scene("fish-pass", seed=3, frames=60, size=(320, 180)).write(tmp_path / "weir")
    source = folder if own_detections else folder / "video.mp4"
    video = add_scene(server.workspace, source, f"weir-{own_detections}")

    def by_command(*options):
        options += tuple(f"--{name}={value}" for name, value in chosen.items())
        succeed("track", source, "-o", tmp_path / "out.json", "--to", "frame-json", *options)
        return json.loads((tmp_path / "out.json").read_bytes())

    visit(page, f"{server.url}/track?video={video.id}&{urlencode(chosen)}")
    press(page, "Track the animals")
    await_text(page, "Each track")
    tracks = json.loads(fetch(page, "Frame JSON"))
    answer = server.client.get("/api/run", params={"video_link": video.id, **chosen})
    assert tracks == answer.json() == by_command()
    assert answer.headers["x-run-id"] in page.url
    assert (tracks == by_command("--set", "min_length=1")) == own_detections
    press(page, "Track another video")
    expect(page.get_by_role("button", name=f"on {video.name}")).to_be_visible()


def test_weed_below_the_minimum_size_is_no_animal(page, server, public_data):
    visit(page, f"{server.url}/track")
    send(page, public_data / "clips/counter-weed-only.mp4")
    expect(page.get_by_text("128 frames")).to_be_visible()
    fill(page, "Minimum animal size", 100)
    press(page, "Track the animals")
    await_text(page, "No animal was found")
    assert json.loads(fetch(page, "Frame JSON")) == {}


def test_a_moving_camera_gets_advice(page, server):
    visit(page, f"{server.url}/track")
    pick(page, "already here", "rov-coral")
    expect(page.get_by_text("120 frames")).to_be_visible()
    press(page, "Track the animals")
    await_text(page, "The camera moves in rov-coral.mp4")
    expect(page.get_by_text("For a moving camera")).to_be_visible()


def test_a_search_can_be_cancelled_retried_and_kept(page, server, reef):
    def newest():
        return list(server.workspace.catalog.all(Job).values())[-1]

    visit(page, f"{server.url}/tune?on={reef.id}&tracker=sort&trials=5000")
    press(page, "Start the search")
    for action in ("Cancel", "Retry", "Cancel"):
        press(page, action)
    expect(page.get_by_text("was cancelled")).to_be_visible()
    fill(page, "Trials", 20)
    press(page, "Start the search")
    await_text(page, "Which parameters matter")
    held = newest().result["held_out"]
    figures = page.get_by_test_id("stMetricValue")
    expect(figures).to_have_text([f"{held['tuned']:.3f}", f"{held['default']:.3f}"])

    best = newest().result["best_parameters"]
    press(page, "Keep as a preset")
    press(page, "Run it")
    [preset] = server.workspace.catalog.all(Preset).values()
    press(page, "Run")
    wait_until(lambda: newest().request["kind"] == "run")
    assert newest().request["configs"][0]["parameters"] == preset.parameters == best


def test_the_stride_that_is_enough_follows_the_accepted_loss(page, server, reef):
    visit(page, f"{server.url}/tune?on={reef.id}&studied=ocsort&studied_strides=1,30&tab=stride")
    press(page, "Run these strides")
    await_text(page, "Stay at stride 1")
    fill(page, "that you accept", 1)
    expect(page.get_by_text("Stride 30 is enough")).to_be_visible()
    expect(page.get_by_text("for 3% of the detector's work")).to_be_visible()
    open_section(page, "Best parameters")
    expect(page.get_by_role("button", name="Start the search")).to_be_visible()


def test_without_the_extra_the_train_page_says_what_to_install(page, server):
    visit(page, f"{server.url}/train")
    expect(page.get_by_text('pip install ".[detect]"')).to_be_visible()


def test_a_viewer_can_start_and_delete_nothing(page, server, reef, start_server):
    port = free_port()
    shared = start_server(server.workspace, "--public-url", f"http://127.0.0.1:{port}", port=port)
    buttons = {
        f"run?on={reef.id}": "Run",
        "track?": "Track the animals",
        f"tune?on={reef.id}": "Start the search",
        "videos?section=details": "Delete this video",
    }
    for address, name in buttons.items():
        visit(page, f"{shared.url}/{address}&key={shared.keys.key('view')}")
        expect(page.get_by_text("This link only lets you view")).to_be_visible()
        expect(page.get_by_role("button", name=name, exact=True)).to_be_disabled()
