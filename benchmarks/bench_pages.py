"""Pages in a crowded workspace"""

import shutil
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.bench_upload import _server
from benchmarks.crowded import LONG, SWEPT, crowded_workspace
from benchmarks.harness import Table
from uwdash.workspace import Workspace
from uwdash.workspace.results import truth_of

ROUNDS = 5
RESULT_PAGES = ("Species", "Coverage", "Counts", "Review", "Compare")
OTHER_PAGES = ("Run", "Track a video", "Tune", "Train", "Videos")
TIMER = Path(__file__).with_name("time_to_draw.js").read_text("utf-8")


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        return measure(crowded_workspace(Path(folder)))


def measure(workspace: Workspace) -> list[Table]:
    serve = ("uwdash", "serve", "--workspace", str(workspace.folder), "--no-demo", "--port")
    with _server(*serve) as (_, client), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(60_000)
        pages, filters = [], []
        for name, data in ((LONG, "27,000 frames"), (SWEPT, "1,000 runs")):
            page.goto(f"{client.base_url}/?videos={workspace.video(name).id}")
            titles = (*OTHER_PAGES * (name == SWEPT), *RESULT_PAGES)
            pages += [[title, data, *times] for title, times in _open_each(page, titles).items()]
            filters += [[change, data, *times] for change, times in _change_each(page).items()]
    boxes = len(truth_of(workspace, workspace.basis(workspace.video(LONG))) or ())
    method = (
        f"Simulated data: one video with 1,000 runs, and one of 27,000 frames and {boxes:,} true "
        "boxes. Chromium and the server share the machine. The time runs from the click until "
        "the script has finished and every chart is painted. Warm is the median of "
        f"{ROUNDS} rounds after the first."
    )
    columns = ["Shown", "First (s)", "Warm (s)"]
    return [
        Table("Opening a page", f"{method} Target: 1 s warm.", ["Page", *columns], pages),
        Table(
            "Changing a filter", "The same method. Target: 0.5 s.", ["Change", *columns], filters
        ),
    ]


def _open_each(page: Page, titles: tuple[str, ...]) -> dict[str, list[str]]:
    links = page.get_by_test_id("stTopNavLink")
    times: dict[str, list[float]] = {title: [] for title in titles}
    for _ in range(ROUNDS + 1):
        for title in titles:
            times[title].append(_seconds(links.get_by_text(title, exact=True)))
    return {title: _first_and_warm(seconds) for title, seconds in times.items()}


def _change_each(page: Page) -> dict[str, list[str]]:
    def button(name: str) -> Locator:
        return page.get_by_role("radio", name=name, exact=True)

    times: dict[str, list[float]] = {"Group the chart": [], "Open a tab": [], "Filter trackers": []}
    for turn in range(ROUNDS + 1):
        times["Group the chart"].append(_seconds(button(("Stride", "Tracker")[turn % 2])))
    for turn in range(ROUNDS + 1):
        times["Open a tab"].append(
            _seconds(button(("Accuracy and time", "Scores and errors")[turn % 2]))
        )
    page.get_by_role("button", name="Filter runs").click()
    trackers = page.locator(".st-key-view-trackers")
    for _ in range(ROUNDS + 1):
        trackers.get_by_role("combobox").click()
        times["Filter trackers"].append(_seconds(page.get_by_role("option", name="OC-SORT")))
        _seconds(trackers.get_by_label("Clear all"))
    return {change: _first_and_warm(seconds) for change, seconds in times.items()}


def _seconds(control: Locator) -> float:
    control.page.get_by_text("Copy link").wait_for()
    return float(control.evaluate(TIMER))


def _first_and_warm(seconds: list[float]) -> list[str]:
    return [f"{seconds[0]:.2f}", f"{median(seconds[1:]):.2f}"]
