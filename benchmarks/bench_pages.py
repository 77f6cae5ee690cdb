"""Pages: the first start, and a crowded workspace."""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page

from benchmarks.browsing import (
    PICTURES,
    PLAYER_FRAME,
    await_page,
    await_pictures,
    browser_page,
    script,
)
from benchmarks.crowded import FILMED, LONG, SWEPT, crowded_workspace
from benchmarks.first_start import first_start
from benchmarks.harness import Table
from benchmarks.processes import compile_bytecode, serve, server, verdict
from uwdash.workspace import Workspace
from uwdash.workspace.results import truth_of

ROUNDS = 3
PLAYED_SECONDS = 5
RESULT_PAGES = ("Species", "Coverage", "Counts", "Review", "Compare")
OTHER_PAGES = ("Run", "Track a video", "Tune", "Train", "Videos")
GALLERIES = {"fp": "False positives", "fn": "Misses", "idsw": "Identity switches"}
SHOWN = {LONG: "27,000 frames", SWEPT: "1,000 runs", FILMED: "1080p video"}

Times = dict[str, list[float]]


def run() -> list[Table]:
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder, browser_page() as page:
        first = first_start(page, Path(folder))
        return [first, *measure(page, crowded_workspace(Path(folder, "crowded")))]


def measure(page: Page, workspace: Workspace) -> list[Table]:
    pages, filters, crops, playback = [], [], [], []
    with server(*serve(workspace.folder)) as (_, client):

        def visit(path: str, name: str, more: str = "") -> None:
            page.goto(f"{client.base_url}/{path}?videos={workspace.video(name).id}{more}")
            await_page(page)

        for name in (LONG, SWEPT):
            visit("", name)
            titles = (*OTHER_PAGES * (name == SWEPT), *RESULT_PAGES)
            pages += _rows(_open_each(page, titles), name, target=1)
            filters += _rows(_change_each(page), name, target=0.5)
        for kind, title in GALLERIES.items():
            visit("species", FILMED, f"&tab=scores&kind={kind}")
            crops.append([title, *_gallery(page)])
        for name in (FILMED, LONG):
            visit("review", name)
            playback.append([SHOWN[name], *_play(page)])
    boxes = len(truth_of(workspace, workspace.basis(workspace.video(LONG))) or ())
    columns = ["Shown", "First (s)", "Warm (s)", "Target (s)", ""]
    return [
        Table(
            "Opening a page",
            "Simulated data: one sequence with 1,000 runs, and one of 27,000 frames and "
            f"{boxes:,} true boxes. Chromium, without a GPU, shares the machine with the server. "
            "The time runs from the click until the script has finished and every chart is "
            f"painted. Warm is the median of {ROUNDS} rounds after the first.",
            ["Page", *columns],
            pages,
        ),
        Table("Changing a filter", "The same method, on Compare.", ["Change", *columns], filters),
        Table(
            "Crops",
            f"Real video: {FILMED}, 1080p, tracked at stride 10. From the click that asks for a "
            "gallery which was never shown before, until its last picture is there. Its 525 frames "
            "have few keyframes, so cards share decoding; cards that lie far apart cannot. "
            "Target: 24 crops within 2 s.",
            ["Gallery", "Crops", "Seconds", ""],
            crops,
        ),
        Table(
            "Playback",
            f"{PLAYED_SECONDS} s of a 30 frames/s sequence on the Review page, counting the frames "
            "that were drawn with their boxes. The long sequence has no video, and is drawn on a "
            "blank frame. Target: 30 frames/s, to the nearest whole number.",
            ["Shown", "Frames passed", "Frames drawn", "Frames/s", ""],
            playback,
        ),
    ]


def _open_each(page: Page, titles: tuple[str, ...]) -> Times:
    links = page.get_by_test_id("stTopNavLink")
    times: Times = {title: [] for title in titles}
    for _ in range(ROUNDS + 1):
        for title in titles:
            times[title].append(_seconds(links.get_by_text(title, exact=True)))
    return times


def _change_each(page: Page) -> Times:
    choices = {
        "Group the chart": ("Stride", "Tracker"),
        "Open a tab": ("Accuracy and time", "Scores and errors"),
    }
    times = {
        change: [_seconds(_choice(page, pair[turn % 2])) for turn in range(ROUNDS + 1)]
        for change, pair in choices.items()
    }
    page.get_by_role("button", name="Filter runs").click()
    trackers, times["Filter trackers"] = page.locator(".st-key-view-trackers"), []
    for _ in range(ROUNDS + 1):
        trackers.get_by_role("combobox").click()
        times["Filter trackers"].append(_seconds(page.get_by_role("option", name="OC-SORT")))
        trackers.get_by_role("combobox").blur()
        trackers.get_by_label("Clear all").click()
        page.wait_for_url(lambda url: "trackers=ocsort" not in url)
    return times


def _gallery(page: Page) -> list[object]:
    start = time.perf_counter()
    _seconds(_choice(page, "Errors"))
    await_pictures(page)
    seconds, count = time.perf_counter() - start, page.locator(PICTURES).count()
    return [count, f"{seconds:.2f}", verdict(seconds <= 2)]


def _play(page: Page) -> list[object]:
    played = (
        page.locator(PLAYER_FRAME).element_handle().evaluate(script("count_frames"), PLAYED_SECONDS)
    )
    rate = played["drawn"] / played["seconds"]
    return [played["passed"], played["drawn"], f"{rate:.1f}", verdict(round(rate) >= 30)]


def _choice(page: Page, name: str) -> Locator:
    return page.get_by_role("radio", name=name, exact=True)


def _seconds(control: Locator) -> float:
    await_page(control.page)
    return float(control.evaluate(script("time_to_draw")))


def _rows(times: Times, name: str, target: float) -> list[list[object]]:
    warm = {title: median(seconds[1:]) for title, seconds in times.items()}
    return [
        [title, SHOWN[name], f"{times[title][0]:.2f}", f"{at:.2f}", target, verdict(at <= target)]
        for title, at in warm.items()
    ]
