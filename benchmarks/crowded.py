"""A workspace with a thousand runs, a sequence of a million boxes, and a real 1080p video."""

from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.harness import PUBLIC_DATA
from uwdash.demo import Scene, make_scene
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.runner import Runner
from uwdash.sequences import Sequence, read_sequence
from uwdash.trackers.core.config import TrackConfig
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_detections, add_sequence, set_truth
from uwdash.workspace.records import Video

SWEPT, LONG, FILMED = "swept", "long", "mot16-09"


def crowded_workspace(folder: Path) -> Workspace:
    """`SWEPT` has 1,000 runs, each an entry of its own. `LONG` has two, and `FILMED` one."""
    workspace = Workspace(folder)
    add_sequence(workspace, read_sequence(PUBLIC_DATA / "videos" / FILMED))
    _add(workspace, LONG, make_scene("benthic-transect", 2, 27_000, in_view=46))
    _add(workspace, SWEPT, make_scene("benthic-transect", 1, 300))
    grid = product(("bytetrack", "ocsort", "sort"), (1, 2, 5, 10), np.linspace(0.05, 0.6, 84))
    sweep = [
        TrackConfig(tracker=tracker, stride=stride, parameters={"min_confidence": round(floor, 3)})
        for tracker, stride, floor in grid
    ]
    pair = tuple(TrackConfig(tracker=tracker) for tracker in ("bytetrack", "ocsort"))
    rough = (TrackConfig(tracker="ocsort", stride=10),)
    with Runner(workspace) as runner:
        for name, configs in ((FILMED, rough), (LONG, pair), (SWEPT, tuple(sweep[:1000]))):
            job = runner.run(RunRequest(videos=(name,), configs=configs))
            assert job.status == "done", job.error
    return workspace


def _add(workspace: Workspace, name: str, scene: Scene) -> Video:
    video = add_sequence(workspace, Sequence(name, scene.footage, simulated=True))
    add_detections(workspace, video, "det", scene.detections)
    return set_truth(workspace, video, scene.truth)
