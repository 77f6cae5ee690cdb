"""Small workspaces, and ways to ask them for runs."""

from dataclasses import replace

from uwdash.demo import make_scene
from uwdash.jobs.grids import Grid
from uwdash.jobs.reports import describe_job_runs
from uwdash.jobs.requests import RunRequest
from uwdash.sequences import read_sequence
from uwdash.workspace.library import add_sequence
from uwdash.workspace.records import Run


def write_scene(folder, seed=1, frames=60):
    """A sequence with no video."""
    return make_scene("benthic-transect", seed=seed, frames=frames).write(folder, video=False)


def add_scene(workspace, folder, name="reef", **files):
    return add_sequence(workspace, replace(read_sequence(folder, **files), name=name))


def request(*trackers, strides=(1,), scales=(1.0,), parameters=(), videos=("reef",), **details):
    configs = Grid(trackers, strides, scales, dict(parameters)).configs()
    return RunRequest(videos=videos, configs=configs, **details)


def finished(runner, *trackers, **details):
    job = runner.run(request(*trackers, **details))
    assert job.status == "done", job.error
    return describe_job_runs(runner.workspace, job)


def outputs(workspace):
    """Each finished run's boxes, as a hash."""
    return {run.id: run.output_hash for run in workspace.catalog.all(Run).values() if run.done}
