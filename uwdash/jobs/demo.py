"""The demo: simulated scenes that a new workspace starts with, and a comparison to look at."""

from dataclasses import replace

from uwdash.jobs.grids import Grid
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.runner import Runner
from uwdash.resources import DEMO_DATA
from uwdash.sequences import read_sequence
from uwdash.workspace.library import add_sequence, change_video
from uwdash.workspace.records import Job
from uwdash.workspace.video_files import copy_in

SCENES = {"benthic-transect": "benthic", "fish-pass": "fish pass"}
# Stride by stride, with the slowest to compile first: two workers then compile different trackers.
GRIDS = (
    *(Grid(("remora", "bytetrack", "ocsort", "sort"), [stride]) for stride in (1, 5, 10)),
    Grid(("medianflow",), strides=(5, 10), scales=(0.5, 0.25)),
)


def start_demo(runner: Runner) -> Job | None:
    """Fill a workspace that has never held a video. A demo that was deleted stays deleted."""
    workspace = runner.workspace
    started, finished = (workspace.folder / "locks" / f"demo.{n}" for n in ("started", "finished"))
    with workspace.artifacts.lock("demo"):
        if finished.exists() or (workspace.videos and not started.exists()):
            finished.touch()
            return None
        started.touch()
        for name, tag in SCENES.items():
            if name not in (video.name for video in workspace.videos):
                sequence = read_sequence(DEMO_DATA / name)
                # A copy, so that its links outlive an upgrade that brings another demo.
                copy = copy_in(workspace, DEMO_DATA / name / "video.mp4")
                footage = replace(sequence.footage, video=copy)
                video = add_sequence(workspace, replace(sequence, name=name, footage=footage))
                change_video(workspace, video, tags=[tag])
        configs = [config for grid in GRIDS for config in grid.configs()]
        job = runner.submit(RunRequest(videos=tuple(SCENES), configs=tuple(configs)))
        finished.touch()
    return job
