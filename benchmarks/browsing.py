"""A real browser for the benchmarks."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.processes import PATIENCE

PICTURES = ".cards img"
PLAYER_FRAME = '.player canvas[data-frame]:not([data-frame=""])'


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE * 1000 / 3)
        yield page


def script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")


def await_first(thing: Locator) -> None:
    """For what is being timed: Playwright's own waiting soon looks only every half second."""
    deadline = time.monotonic() + PATIENCE
    while not thing.count():
        assert time.monotonic() < deadline, f"{thing} did not appear."
        time.sleep(0.03)


def await_page(page: Page) -> None:
    """The link's button is the last thing that a page draws."""
    page.get_by_text("Copy link").wait_for()
    page.locator('[data-test-script-state="notRunning"]').wait_for()


def await_pictures(page: Page) -> None:
    await_first(page.locator(PICTURES))
    page.locator(PICTURES).evaluate_all(script("load_pictures"))
