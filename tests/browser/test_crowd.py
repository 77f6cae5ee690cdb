"""A whole lab at once: twenty browsers, two commands and API clients on one workspace."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

import uwdash
from tests.browser.handling import press
from tests.browser.results import csv_of
from tests.server.running import PATIENCE, wait_until
from tests.workspace.samples import add_scene, write_scene
from uwdash.workspace import Workspace
from uwdash.workspace.records import Job, Run

TRACKERS, STRIDES, IOUS = ("bytetrack", "sort"), (1, 5), (0.5, 0.7, 0.85)
BROWSERS, PRESSING_RUN = 20, 2
COUNTS = {"tp": "Matches", "fp": "False positives", "fn": "Misses", "idsw": "Identity switches"}


def counts(metrics):
    return tuple(metrics[key] for key in COUNTS)


def computed_alone(folder):
    truth, detections = (uwdash.read_boxes(folder / name / f"{name}.txt") for name in ("gt", "det"))
    runs = {(t, s): uwdash.track(detections, t, stride=s) for t, s in product(TRACKERS, STRIDES)}
    return {
        iou: {key: counts(uwdash.score(truth, run, iou=iou).metrics) for key, run in runs.items()}
        for iou in IOUS
    }


def by_command(server, iou):
    line = [sys.executable, "-m", "uwdash", "run", "reef", "--json", f"--iou={iou}"]
    line += [f"--workspace={server.workspace.folder}", *(f"--tracker={t}" for t in TRACKERS)]
    line += [f"--stride={stride}" for stride in STRIDES]
    ended = subprocess.run(line, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


def by_api(server, iou):
    order = {"videos": ["reef"], "trackers": TRACKERS, "strides": STRIDES, "iou": iou}
    answer = server.client.post("/api/runs", params={"wait": PATIENCE}, json=order)
    return answer.raise_for_status().json()["runs"]


@pytest.mark.timeout(4 * PATIENCE)
def test_a_crowd_gets_the_right_numbers_from_runs_that_are_computed_once(
    new_page, start_server, tmp_path
):
    workspace, scene = Workspace(tmp_path / "workspace"), write_scene(tmp_path / "reef", frames=90)
    video, expected = add_scene(workspace, scene), computed_alone(scene)
    assert len({row for rows in expected.values() for row in rows.values()}) == 4 * len(IOUS)
    server = start_server(workspace)
    pages = [new_page(viewport={"width": 800, "height": 600}) for _ in range(BROWSERS)]
    runners, readers = pages[:PRESSING_RUN], pages[PRESSING_RUN:]
    shown = {page: IOUS[n % len(IOUS)] for n, page in enumerate(readers)}
    grid = f"with={','.join(TRACKERS)}&stride={','.join(map(str, STRIDES))}"
    for page in pages:
        page.set_default_timeout(PATIENCE * 1000)
    for page in runners:
        page.goto(f"{server.url}/run?{grid}")
        page.get_by_text("4 runs, 0 cached").wait_for()

    clients = [*product([by_command], IOUS[:2]), *product([by_api], IOUS * 2)]
    with ThreadPoolExecutor(len(clients)) as pool:
        answers = {pool.submit(ask, server, iou): iou for ask, iou in clients}
        for page in runners:
            press(page, "Run")
        for page, iou in shown.items():
            # This tab has no chart, and loading Plotly twenty times would double the test's cost.
            page.goto(f"{server.url}/?videos={video.id}&iou={iou}&tab=pair", wait_until="commit")

    for answer, iou in answers.items():
        runs = answer.result()
        assert {(r["tracker"], r["stride"]): counts(r["metrics"]) for r in runs} == expected[iou]
    for page in runners:
        page.get_by_text("4 finished").first.wait_for()
    wait_until(lambda: not any(job.active for job in workspace.catalog.all(Job).values()))
    for page, iou in shown.items():
        page.locator('.st-key-table-leaderboard table[aria-rowcount="5"]').wait_for(
            state="attached"
        )
        page.get_by_test_id("stProgress").first.wait_for(state="detached")
        rows = csv_of(page, "leaderboard")[list(COUNTS.values())].itertuples(index=False)
        assert sorted(rows) == sorted(expected[iou].values())

    jobs = workspace.catalog.all(Job).values()
    assert {job.status for job in jobs} == {"done"}
    entries = [entry for job in jobs for entry in job.result.get("runs", ())]
    computed = Counter(entry["run_id"] for entry in entries if not entry["cached"])
    assert computed == dict.fromkeys(workspace.catalog.all(Run), 1)
    assert "Traceback" not in server.log
