"""The gallery and the player on a long video"""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import av
from playwright.sync_api import Page

from benchmarks.browsing import PLAYER_FRAME, await_first, await_pictures, browser_page, script
from benchmarks.harness import Table
from benchmarks.processes import serve, server
from uwdash.analysis.leaderboard import leaderboard
from uwdash.demo import make_scene
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.runner import Runner
from uwdash.sequences import read_sequence
from uwdash.trackers.core.config import TrackConfig
from uwdash.video.encode import VideoWriter
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_detections, add_sequence, set_truth

LENGTHS = {"a minute": 1800, "long": 27_000}
SIZE, LOOP, KEYFRAME_DISTANCE = (1280, 720), 60, 60
PLAY_SECONDS = 6


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        return measure(long_workspace(Path(folder)))


def long_workspace(folder: Path) -> Workspace:
    """The pictures repeat every two seconds, which spares rendering them. The boxes do not."""
    workspace, loop = Workspace(folder / "workspace"), folder / "loop.mp4"
    with VideoWriter(loop, SIZE, 30, quality=23, keyframe_distance=KEYFRAME_DISTANCE) as writer:
        for image in make_scene("benthic-transect", 2, LOOP, SIZE).images():
            writer.write(image)
    for name, frames in LENGTHS.items():
        scene = make_scene("benthic-transect", 2, frames, SIZE, in_view=46)
        _repeat(loop, folder / f"{name}.mp4", frames // LOOP)
        video = add_sequence(
            workspace, replace(read_sequence(folder / f"{name}.mp4"), simulated=True)
        )
        add_detections(workspace, set_truth(workspace, video, scene.truth), "det", scene.detections)
    pair = tuple(TrackConfig(tracker=tracker) for tracker in ("bytetrack", "ocsort"))
    with Runner(workspace) as runner:
        job = runner.run(RunRequest(videos=tuple(LENGTHS), configs=pair))
        assert job.status == "done", job.error
    return workspace


def measure(workspace: Workspace) -> list[Table]:
    columns = {}
    with server(*serve(workspace.folder)) as (_, client), browser_page() as page:
        for name, frames in LENGTHS.items():
            video = workspace.video(name)
            best, second = leaderboard(workspace, [workspace.basis(video)]).ranked
            page.goto(f"{client.base_url}/species?videos={video.id}&kind=fn&order=time")
            figures = _gallery(page) | _player(page, frames)
            figures["Playback of one run (frames/s)"] = _play(page)
            page.goto(f"{client.base_url}/review?videos={video.id}&other={second.id}&frame=900")
            figures["Playback of two runs (frames/s)"] = _play(page)
            columns[f"{frames:,} frames, {best.metrics['truth_boxes']:,} true boxes"] = figures
    method = (
        f"Simulated data, as {SIZE[0]}x{SIZE[1]} H.264 at 30 frames/s with a keyframe every "
        f"{KEYFRAME_DISTANCE} frames. Chromium runs without a GPU, beside the server. Times are "
        "medians, from the click or key until the pictures or boxes are there, and nothing is "
        "fetched twice. Playback counts the frames that were shown with their boxes. "
        "Targets: 24 crops within 2 s, and 30 frames/s."
    )
    rows = [[step, *(f"{of[step]:.2f}" for of in columns.values())] for step in figures]
    return [Table("From a card to playback", method, ["Step", *columns], rows)]


def _repeat(loop: Path, out: Path, times: int) -> None:
    with av.open(str(out), "w", options={"movflags": "+faststart"}) as joined:
        for turn in range(times):
            with av.open(str(loop)) as given:
                source = given.streams.video[0]
                if not turn:
                    stream = joined.add_stream_from_template(source)
                for packet in given.demux(source):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts += turn * (source.duration or 0)
                        packet.dts += turn * (source.duration or 0)
                        packet.stream = stream
                        joined.mux(packet)


def _gallery(page: Page) -> dict[str, float]:
    def turn(number: int) -> None:
        page.get_by_role("button", name="Next cards").dispatch_event("click")
        await_first(page.get_by_text(f"Page {number} of"))
        await_pictures(page)

    page.get_by_text("Page 1 of").wait_for()
    await_pictures(page)
    return {"24 more crops (s)": median(_seconds(turn, number) for number in (2, 3, 4))}


def _player(page: Page, frames: int) -> dict[str, float]:
    def open_card(_: int) -> None:
        page.locator(".card .open").first.dispatch_event("click")
        _drawn(page)

    def jump(frame: int) -> None:
        page.get_by_role("slider", name="Timeline").fill(str(frame))
        _drawn(page, f'[data-frame="{frame}"]')

    def next_error(_: int) -> None:
        before = page.locator(".pane canvas").get_attribute("data-frame")
        page.keyboard.press("n")
        _drawn(page, f':not([data-frame="{before}"])')

    figures = {"From a card to its frame, the first time (s)": _seconds(open_card, 0)}
    page.keyboard.press("Escape")
    places = [round(frames * share) for share in (0.95, 0.7, 0.45)]
    figures["A jump on the timeline (s)"] = median(_seconds(jump, frame) for frame in places)
    figures["The next error (s)"] = median(_seconds(next_error, turn) for turn in range(3))
    return figures


def _play(page: Page) -> float:
    _drawn(page)
    played = page.locator(PLAYER_FRAME).last.evaluate(script("count_frames"), PLAY_SECONDS)
    return float(played["drawn"] / played["seconds"])


def _drawn(page: Page, condition: str = "") -> None:
    await_first(page.locator(PLAYER_FRAME + condition))


def _seconds(step: Callable[[int], None], argument: int) -> float:
    start = time.perf_counter()
    step(argument)
    return time.perf_counter() - start
