"""All trackers, on the demo and the public sequences."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import PUBLIC_DATA, Table
from uwdash.jobs.grids import Grid
from uwdash.jobs.reports import describe_job_runs
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.runner import Runner
from uwdash.resources import DEMO_DATA
from uwdash.sequences import read_sequence
from uwdash.trackers.core.registry import all_trackers
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_sequence

STRIDE, SCALE = 5, 0.5
FILMED_FRAMES = 240
"""Of each video. TLD and CSRT are too slow for the whole of them."""
SIMULATED_DETECTIONS = ("deepsea-benthic", "deepsea-midwater", "salmon-weir")

Report = dict[str, Any]


def run() -> list[Table]:
    folders = [
        *DEMO_DATA.glob("*/"),
        *PUBLIC_DATA.glob("videos/*/"),
        *PUBLIC_DATA.glob("sequences/*/"),
    ]
    with tempfile.TemporaryDirectory() as folder, Runner(Workspace(folder)) as runner:
        results = dict(_run_all(runner, source) for source in sorted(folders, key=_order))

    def rows(cell: Callable[[Report], str]) -> list[list[str]]:
        return [
            [tracker.title, *(_cell(runs.get(name), cell) for runs in results.values())]
            for name, tracker in all_trackers().items()
        ]

    columns = ["Tracker", *results]
    return [
        Table(
            "HOTA",
            f"Default parameters, stride {STRIDE}, scale {SCALE:g}, the TrackEval protocol. Higher "
            f"is better. The four sequences with video are run on their first {FILMED_FRAMES} "
            "frames, which is too short to rank close scores; the others are run whole. A tracker "
            "that needs video has no score without one. † is the demo: all of it is simulated. "
            "‡ has real truth and simulated detections. The rest have real truth and real "
            "detections; the MOT and TUD sequences show people. Remora uses future frames, and was "
            "developed with these sequences in view.",
            columns,
            rows(lambda report: f"{report['metrics']['hota']:.3f}"),
        ),
        Table(
            "Count error",
            "The same runs. False tracks, repeats and missed animals together. Lower is better.",
            columns,
            rows(lambda report: f"{report['metrics']['count_error']:,}"),
        ),
        Table(
            "Time",
            "The same runs. CPU seconds of tracking for a minute of footage, without decoding.",
            columns,
            rows(lambda r: f"{r['seconds']['tracking'] / r['seconds']['footage_minutes']:,.2f}"),
        ),
    ]


def _order(folder: Path) -> tuple[bool, bool, str]:
    return folder.parent != DEMO_DATA, folder.parent.name == "sequences", folder.name


def _run_all(runner: Runner, source: Path) -> tuple[str, dict[str, Report]]:
    """The sequence's column title, and each tracker's run."""
    video = add_sequence(runner.workspace, read_sequence(source))
    names = [
        n for n, tracker in all_trackers().items() if video.path or tracker.video != "required"
    ]
    request = RunRequest(
        videos=(video.id,),
        configs=Grid(names, [STRIDE], [SCALE]).configs(),
        frames=f"1-{min(FILMED_FRAMES, video.frame_count)}" if video.path else None,
    )
    reports = describe_job_runs(runner.workspace, runner.run(request))
    mark = " †" if source.parent == DEMO_DATA else " ‡" * (source.name in SIMULATED_DETECTIONS)
    return source.name + mark, {report["tracker"]: report for report in reports}


def _cell(report: Report | None, cell: Callable[[Report], str]) -> str:
    return "" if report is None else cell(report) if report["metrics"] else "failed"
