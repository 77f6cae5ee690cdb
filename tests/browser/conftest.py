"""Real servers and a real browser. Any error on a page or in its console fails the test.

Fixtures: `page`, `new_page()` (a fresh browser context each time), `start_server(workspace, ...)`,
`demo_server` (shared: do not change its workspace) and `demo_copy` (a workspace to change).
`tests.browser.driving` has `visit` and `settle`.
"""

import os
import re
import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from filelock import FileLock

from tests.server.running import PATIENCE, Server, wait_until
from uwdash.workspace import Workspace
from uwdash.workspace.records import Job

# Opened at /species, Streamlit first tries whether that is the path of the whole app.
STREAMLIT_PROBE = re.compile(r"/[^/]+/_stcore/(health|host-config)")
# While a section slides open, a button can move away between the press and the release of a click.
NO_SLIDING = """
const animate = Element.prototype.animate;
Element.prototype.animate = function (steps) { return animate.call(this, steps, 0); };
"""


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE * 1000 / 3)
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with playwright.sync_playwright() as driver:
        try:
            launched = driver.chromium.launch(executable_path=next(found, None))
        except playwright.Error as error:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"No browser. Run `playwright install chromium`. {error.message[:200]}")
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser, start_server):
    """Takes Playwright's context options, and `expected`, a pattern for errors that are meant.

    It depends on `start_server` so that pages are checked and closed before their server stops.
    """
    pages, problems = [], []

    def open_page(expected=None, **options):
        def note(problem):
            if not (STREAMLIT_PROBE.search(problem) or (expected and re.search(expected, problem))):
                problems.append(problem)

        def note_console(message):
            if message.type == "error":
                note(f"{message.text} ({urlsplit(message.location['url']).path})")

        def note_request(request):
            url = urlsplit(request.url)
            if url.scheme.startswith("http") and url.hostname not in ("127.0.0.1", "localhost"):
                note(f"A request to another host: {request.url}")

        usual = {
            "viewport": {"width": 1280, "height": 900},
            "permissions": ["clipboard-read", "clipboard-write"],
            "reduced_motion": "reduce",
        }
        page = browser.new_context(**usual | options).new_page()
        page.add_init_script(NO_SLIDING)
        page.set_default_timeout(PATIENCE * 1000 / 3)
        page.on("pageerror", lambda error: note(str(error)))
        page.on("console", note_console)
        page.on("request", note_request)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        if not page.is_closed():
            problems += page.get_by_test_id("stException").all_inner_texts()
    found = list(problems)
    for page in pages:
        page.context.close()
    assert not found


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def start_server():
    """Takes the arguments of `Server`: a workspace or its folder, then options of `serve`."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(Server(*arguments, **options))


@pytest.fixture(scope="session")
def finished_demo(tmp_path_factory):
    """The workspace of a first start, which all test processes share. Do not change it."""
    own = tmp_path_factory.getbasetemp()
    home = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "first-start"
    with FileLock(home.with_suffix(".lock")):
        if not (home / "finished").exists():
            with Server(home / "workspace", demo=True) as server:

                def jobs():
                    return server.workspace.catalog.all(Job).values()

                wait_until(jobs, "the demo to start")
                wait_until(lambda: not any(job.active for job in jobs()), "the demo to finish")
                assert [job.error for job in jobs() if job.error] == []
            (home / "finished").touch()
    return home / "workspace"


@pytest.fixture(scope="session")
def demo_server(finished_demo, tmp_path_factory):
    folder = shutil.copytree(finished_demo, tmp_path_factory.mktemp("demo") / "workspace")
    with Server(folder, demo=True) as server:
        yield server


@pytest.fixture
def demo_copy(finished_demo, tmp_path):
    return Workspace(shutil.copytree(finished_demo, tmp_path / "demo"))
