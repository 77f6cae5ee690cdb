"""What a newcomer waits for."""

import time
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browsing import await_first
from benchmarks.harness import Table
from benchmarks.processes import PATIENCE, serve, server, verdict


def first_start(page: Page, folder: Path) -> Table:
    start, seconds = time.perf_counter(), []
    command, empty_cache = serve(folder / "new", demo=True), str(folder / "compiled")
    with server(*command, NUMBA_CACHE_DIR=empty_cache) as (_, client):
        page.goto(str(client.base_url))
        bar, table = page.get_by_test_id("stProgress"), page.locator(".st-key-table-leaderboard")
        await_first(page.get_by_role("heading", name="Compare"))
        seconds.append(time.perf_counter() - start)
        for sign in (bar, table):
            sign.first.wait_for()
            seconds.append(time.perf_counter() - start)
        id = client.get("/api/jobs").json()[0]["id"]
        job = client.get(f"/api/jobs/{id}", params={"wait": PATIENCE}).json()
        assert job["status"] == "done", job["error"]
        bar.wait_for(state="detached")
        seconds.append(time.perf_counter() - start)
        page.goto("about:blank")
    targets = {
        "The page opens": 5,
        "Progress is shown": None,
        "The first ranking is shown": None,
        f"All {len(job['runs'])} runs of the demo are shown": 60,
    }
    return Table(
        "First start",
        "An empty workspace and an empty compile cache, as after an installation. The demo is "
        "simulated. Seconds from starting the server.",
        ["Moment", "Seconds", "Target", ""],
        [
            [moment, f"{at:.1f}", *((limit, verdict(at <= limit)) if limit else ("none", ""))]
            for (moment, limit), at in zip(targets.items(), seconds, strict=True)
        ],
    )
