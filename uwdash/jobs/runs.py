"""The tasks of a run request: detect, track and score whatever is not cached."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.jobs import tracking
from uwdash.jobs.detection import DetectionSource, DetectorOutput, Frames
from uwdash.jobs.media import overlay_tasks
from uwdash.jobs.plan import PlannedRun, plan_runs
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.scores import score_tasks
from uwdash.jobs.tasks import Task, Work
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Record, Run, Video
from uwdash.workspace.video_files import checked_footage

SWEEP_SIZE = 96
"""A sweep holds a lock file open for each of its runs, and macOS allows 256 open files."""

# Rough seconds for a frame of a megapixel. They only apportion the progress bar.
DECODE_COST, DETECT_COST, FOLLOW_COST = 0.003, 0.03, 0.02


def run_work(workspace: Workspace, request: RunRequest) -> Work:
    planned = plan_runs(workspace, request)
    by_video: dict[str, list[PlannedRun]] = defaultdict(list)
    for one in planned:
        if not one.cached:
            by_video[one.video.id].append(one)
    tasks: list[Task] = []
    task_of: dict[str, Task] = {}
    for runs in by_video.values():
        if request.detector or any(one.stage.config.sees_video(one.stage.footage) for one in runs):
            checked_footage(workspace, runs[0].video)
        detecting = _detection_tasks(workspace, runs)
        tasks += detecting
        for batch in _batches(runs):
            task = _tracking_task(workspace, batch, detecting)
            task_of |= {one.run.id: task for one in batch}
    for one in planned:
        tracked = [task_of[one.run.id]] if one.run.id in task_of else []
        tasks += tracked + score_tasks(workspace, one.run, one.basis, request.scoring, *tracked)
        if request.overlay:
            tasks += overlay_tasks(workspace, one.run, one.basis, *tracked)

    def result() -> dict[str, Any]:
        computed = {key for task in task_of.values() for key in task.result or ()}
        runs = [
            {"run_id": p.run.id, "basis_id": p.basis.id, "cached": p.stage.key not in computed}
            for p in planned
        ]
        return {"runs": runs}

    def error() -> str | None:
        errors = [_error_of(one, task_of.get(one.run.id)) for one in planned]
        failed = [error for error in errors if error]
        if len(planned) > 1 and failed:
            return f"{len(failed):,} of {len(planned):,} runs failed. The first cause: {failed[0]}"
        return failed[0] if failed else None

    records = _unrecorded(workspace, planned)
    return Work(_title(planned), list(dict.fromkeys(tasks)), records, result, error)


def _title(planned: list[PlannedRun]) -> str:
    def listed(names: list[str], noun: str) -> str:
        distinct = list(dict.fromkeys(names))
        return ", ".join(distinct) if len(distinct) <= 3 else f"{len(distinct)} {noun}"

    trackers = listed([one.stage.config.definition.title for one in planned], "trackers")
    videos = listed([one.video.name for one in planned], "videos")
    return f"{trackers} on {videos}" + f" ({len(planned):,} runs)" * (len(planned) > 1)


def _unrecorded(workspace: Workspace, planned: list[PlannedRun]) -> list[Record]:
    """New bases, and runs whose tracks exist though the catalog does not say so."""
    bases, runs = workspace.catalog.all(Basis), workspace.catalog.all(Run)
    records: list[Record] = [one.basis for one in planned if one.basis.id not in bases]
    for one in planned:
        if one.cached and not (one.run.id in runs and runs[one.run.id].done):
            records.append(_finished(workspace, one))
    return records


def _finished(workspace: Workspace, one: PlannedRun) -> Run:
    return one.run.changed(**workspace.artifacts.summary("tracks", one.stage.key))


def _error_of(one: PlannedRun, task: Task | None) -> str | None:
    return (task.error or (task.result or {}).get(one.stage.key)) if task else None


def _batches(runs: list[PlannedRun]) -> list[list[PlannedRun]]:
    """The visual trackers of one video go together, to share its decode."""
    visual = [one for one in runs if one.stage.config.definition.visual]
    alone = [[one] for one in runs if not one.stage.config.definition.visual]
    return alone + [visual[n : n + SWEEP_SIZE] for n in range(0, len(visual), SWEEP_SIZE)]


def _megapixels(footage: Footage) -> float:
    return float(np.prod(footage.size or 0)) / 1e6


def _detection_tasks(workspace: Workspace, runs: list[PlannedRun]) -> list[Task]:
    steps = np.unique(np.concatenate([one.stage.config.steps(one.stage.footage) for one in runs]))
    return detection_tasks(workspace, runs[0].video, runs[0].stage.source, steps)


def detection_tasks(
    workspace: Workspace, video: Video, source: DetectionSource, steps: Frames
) -> list[Task]:
    """A task for each piece in which a detector has yet to see some of these frames."""
    if not isinstance(source, DetectorOutput):
        return []
    return [
        Task(
            f"Detecting animals in {video.name}",
            partial(source.detect, workspace.artifacts, piece, missing),
            weight=len(missing) * _megapixels(source.footage) * DETECT_COST,
            all_cores=source.config.frames_are_independent,
        )
        for piece, frames in source.pieces(steps).items()
        if len(missing := source.missing(workspace.artifacts, piece, frames))
    ]


def _tracking_task(workspace: Workspace, batch: list[PlannedRun], after: list[Task]) -> Task:
    def records(outcomes: tracking.Outcomes) -> list[Record]:
        errors = [outcomes.get(one.stage.key) for one in batch]
        return [
            one.run.changed(error=error) if error else _finished(workspace, one)
            for one, error in zip(batch, errors, strict=True)
        ]

    first, visual = batch[0], batch[0].stage.config.definition.visual
    titles = ", ".join(dict.fromkeys(one.stage.config.definition.title for one in batch))
    return Task(
        f"{titles} on {first.video.name}",
        partial(tracking.sweep, workspace.artifacts, [one.stage for one in batch])
        if visual
        else partial(tracking.track, workspace.artifacts, first.stage),
        weight=sum(map(_cost, batch)),
        after=after,
        all_cores=visual,
        records=records,
        failure_records=lambda error: [one.run.changed(error=error) for one in batch],
    )


def _cost(one: PlannedRun) -> float:
    config, footage = one.stage.config, one.stage.footage
    first, last = config.bounds(footage)
    if first > last:
        raise InputError(f"{one.video.name} ends at frame {footage.frame_count:,}.")
    per_frame = DECODE_COST + FOLLOW_COST * config.scale if config.sees_video(footage) else 0
    return 0.2 + (last - first) * (1e-5 + per_frame * _megapixels(footage))
