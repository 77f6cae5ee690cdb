"""Every feature, through each interface."""

import multiprocessing
import secrets
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.browsing import browser_page
from benchmarks.harness import Table
from benchmarks.interfaces.by_api import Api
from benchmarks.interfaces.by_cli import Cli
from benchmarks.interfaces.by_page import Pages
from benchmarks.interfaces.by_python import costs_here
from benchmarks.interfaces.cases import make_cases, stocked
from benchmarks.interfaces.features import FRAMES, TRIALS, Case, Feature, Kind
from benchmarks.interfaces.whole_commands import whole_commands
from benchmarks.processes import Cost, compile_bytecode, cost_of, family, serve, server, verdict
from uwdash.formats.core.format import formats
from uwdash.jobs.requests import RescoreRequest
from uwdash.jobs.runner import Runner
from uwdash.trackers.core.registry import all_trackers
from uwdash.workspace import Workspace

SLOWEST = ("tld", "csrt", "kcf", "ultralytics-bytetrack")
ON_PAGES = ((), ("mot",), ("remora",))
"""A page hands any format or tracker to the same functions as the API, so one of each will do."""
NOISE = 1.5
"""Growth up to this is taken for noise."""

Cases = dict[Kind, list[Case]]
Row = tuple[Feature, str, list[Cost]]


def run() -> list[Table]:
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        return [whole_commands(Path(folder)), measure(Path(folder), features())]


def features() -> list[Feature]:
    # Imports come last, since each one through the API adds a run.
    listed = [
        Feature("Scoring", "score", "boxes"),
        Feature("Intervals", "intervals", "boxes"),
        Feature("Crops", "crops", "video"),
        Feature("Preview", "preview", "video"),
        Feature("Overlay", "overlay", "video"),
        Feature("Report", "report", "boxes"),
        Feature(f"Tuning, {TRIALS} trials", "tune", "boxes"),
    ]
    for name, tracker in all_trackers().items():
        if name in SLOWEST:
            listed.append(Feature(tracker.title, "track", "clip", (name,)))
        elif not name.startswith("ultralytics-"):
            kind: Kind = "video" if tracker.video == "required" else "boxes"
            listed.append(Feature(tracker.title, "track", kind, (name,)))
    return listed + [
        Feature(f"Import {f.title}", "read", "boxes", (n,)) for n, f in formats().items()
    ]


def measure(folder: Path, timed: list[Feature]) -> Table:
    seed = secrets.randbelow(10**6)
    cases = make_cases(folder / "cases", seed)
    rows = [
        row
        for through in (_python, _cli, _api, _pages)
        for row in through(_scored(stocked(folder / through.__name__, cases)), timed, cases)
    ]
    rows.sort(key=lambda row: timed.index(row[0]))
    sizes = "; ".join(f"{kind} {', '.join(map(str, n[1:]))}" for kind, n in FRAMES.items())
    return Table(
        "Features",
        f"Simulated transects from fresh seeds (here {seed} and the next three), with about seven "
        f"animals in view, at 640x360. Frames of the small, usual and ten-times inputs: {sizes}. "
        "Wall seconds of one call each, at stride 1 and scale 1, with compiled code on disk. Cold "
        "is a small input in a fresh process, or a server's first use of the feature. Each command "
        "is a fresh process. Trackers are also scored in the API and on pages, and times there "
        "include loading a link in the browser. Pages are timed with one format and one tracker, "
        "and one of ultralytics' trackers stands for their shared adapter. Memory is the resident "
        "peak of the process and its workers; a server's includes what earlier features left. "
        "Growth is the ratio of the last two times, over that of their true boxes. Target: nothing "
        f"grows faster than its input, with up to {NOISE} allowed for the noise of single calls.",
        [
            *("Feature", "Input", "Through", "Cold", "Small", "Usual", "Ten times"),
            *("MB, usual", "MB, ten times", "Growth", ""),
        ],
        [_cells(*row, cases) for row in rows],
    )


def _cells(feature: Feature, interface: str, costs: list[Cost], cases: Cases) -> list[str]:
    *_, usual, large = cases[feature.kind]
    growth = costs[-1].seconds / costs[-2].seconds / (large.boxes / usual.boxes)
    return [
        *(feature.title, feature.kind, interface),
        *(f"{cost.seconds:.3f}" for cost in costs),
        *(f"{cost.peak_bytes / 1e6:,.0f}" for cost in costs[-2:]),
        *(f"{growth:.2f}", verdict(growth <= NOISE)),
    ]


def _scored(workspace: Workspace) -> Workspace:
    """So that a report or a gallery is timed without the scoring that it rests on."""
    pairs = [
        (run.id, video.basis_id) for video in workspace.videos for run in workspace.runs(video)
    ]
    with Runner(workspace) as runner:
        runner.run(RescoreRequest(pairs=tuple(pairs)))
    return workspace


def _python(workspace: Workspace, timed: list[Feature], cases: Cases) -> Iterator[Row]:
    for feature in timed:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            costs = fresh.submit(costs_here, workspace.folder, feature, cases[feature.kind])
            yield feature, "Python", costs.result()


def _cli(workspace: Workspace, timed: list[Feature], cases: Cases) -> Iterator[Row]:
    others = set(family(psutil.Process()))

    def commands() -> list[psutil.Process]:
        return list(set(family(psutil.Process())) - others)

    always_cold = {kind: own[1:] for kind, own in cases.items()}
    for feature, costs in _costs(Cli(workspace), timed, always_cold, commands):
        yield feature, "CLI", [costs[0], *costs]


def _api(workspace: Workspace, timed: list[Feature], cases: Cases) -> Iterator[Row]:
    with server(*serve(workspace.folder)) as (process, client):
        for feature, costs in _costs(Api(workspace, client), timed, cases, lambda: family(process)):
            yield feature, "API", costs


def _pages(workspace: Workspace, timed: list[Feature], cases: Cases) -> Iterator[Row]:
    timed = [feature for feature in timed if feature.arguments in ON_PAGES]
    with server(*serve(workspace.folder)) as (process, client), browser_page() as page:
        pages = Pages(workspace, page, str(client.base_url))
        for feature, costs in _costs(pages, timed, cases, lambda: family(process)):
            yield feature, "Page", costs


def _costs(
    interface: object,
    timed: list[Feature],
    cases: Cases,
    processes: Callable[[], list[psutil.Process]],
) -> Iterator[tuple[Feature, list[Cost]]]:
    for feature in timed:
        if ready := getattr(interface, feature.method, None):
            works = (ready(case, *feature.arguments) for case in cases[feature.kind])
            yield feature, [cost_of(work, processes) for work in works]
