"""Starting runs, and looking at trackers and jobs."""

from typing import Annotated, Any

from typer import Argument, Option

from uwdash.cli import options
from uwdash.cli.console import note, print_table, require_success, run_job

SHOWN = ("hota", "mota", "motp", "idf1", "fp", "fn", "idsw", "count_error")


def run(
    names: options.VideosArgument,
    tracker: Annotated[
        list[str] | None, Option(help="See `uwdash trackers`. Can be repeated.")
    ] = None,
    preset: Annotated[
        str | None, Option(help="visual-grid, fish-trackers, or one that `uwdash tune` kept.")
    ] = None,
    detections: options.DetectionsNameOption = None,
    detector: options.DetectorOption = None,
    frames: options.FramesOption = None,
    stride: Annotated[
        list[int] | None, Option(help="Use every Nth frame's detections. Can be repeated.")
    ] = None,
    scale: Annotated[
        list[float] | None, Option(help="The size of the tracker's image. Can be repeated.")
    ] = None,
    settings: options.SetOption = None,
    iou: options.IouOption = 0.5,
    protocol: Annotated[
        str | None, Option(help="trackeval or motmetrics. Default: the preset's, else trackeval.")
    ] = None,
    match_species: options.MatchSpeciesOption = False,
    scheduler: options.SchedulerOption = None,
    as_json: options.JsonOption = False,
    folder: options.WorkspaceOption = None,
) -> None:
    """Run and score a grid of trackers, strides and scales. Cached runs return at once."""
    from uwdash.jobs.grids import chosen_grid
    from uwdash.jobs.reports import describe_job_runs
    from uwdash.jobs.requests import RunRequest
    from uwdash.scoring.config import ScoreConfig
    from uwdash.workspace import Workspace

    workspace = Workspace(folder)
    parameters = options.parse_settings(settings)
    detector_config = options.take_detector(detector, parameters)
    choices = {"trackers": tracker, "strides": stride, "scales": scale, "protocol": protocol}
    grid = chosen_grid(workspace, preset, parameters, **choices)
    request = RunRequest.checked(
        videos=names,
        configs=grid.configs(),
        detections=detections,
        detector=detector_config,
        frames=",".join(frames) if frames else None,
        scoring=ScoreConfig.checked(iou=iou, protocol=grid.protocol, match_species=match_species),
    )
    job = run_job(workspace, request, scheduler)
    runs = describe_job_runs(workspace, job)
    if as_json:
        options.print_json(runs)
    else:
        _print_runs(runs)
    for text in dict.fromkeys(
        f"{r['tracker']} on {r['video']}: {r['note']}" for r in runs if r["note"]
    ):
        note(text)
    require_success(job)


def _print_runs(runs: list[dict[str, Any]]) -> None:
    from uwdash.scoring.glossary import GLOSSARY

    def row(run: dict[str, Any]) -> list[Any]:
        state = "failed" if run["error"] else "cached" if run["cached"] else "new"
        video = run["video"] + " (simulated)" * run["simulated"]
        video += "".join(
            f" ({how} on it)" for how in ("trained", "tuned") if run[f"{how}_on_video"]
        )
        scores = [(run["metrics"] or {}).get(key) for key in SHOWN]
        return [
            video,
            run["tracker"],
            run["stride"],
            f"{run['scale']:g}",
            *scores,
            state,
            run["run_id"],
        ]

    titles = [GLOSSARY[key].name for key in SHOWN]
    print_table(["Video", "Tracker", "Stride", "Scale", *titles, "", "Run"], map(row, runs))


def trackers(
    name: Annotated[str | None, Argument(help="Show this tracker's parameters.")] = None,
) -> None:
    """List the trackers, or one tracker's parameters."""
    from uwdash.trackers.core.registry import all_trackers, get_tracker

    if name is None:
        rows = [(t.name, t.video, t.summary) for t in all_trackers().values()]
        print_table(("Tracker", "Video", "Idea"), rows)
        return
    fields = get_tracker(name).parameters.model_fields
    print_table(
        ("Parameter", "Default", "Meaning"),
        [(key, str(field.default).lower(), field.description) for key, field in fields.items()],
    )


def jobs(
    cancel: Annotated[str | None, Option(metavar="JOB", help="Cancel this job.")] = None,
    retry: Annotated[
        str | None, Option(metavar="JOB", help="Finish this failed or interrupted job here.")
    ] = None,
    scheduler: options.SchedulerOption = None,
    folder: options.WorkspaceOption = None,
) -> None:
    """List the workspace's jobs, or cancel or retry one."""
    from uwdash.jobs.runner import Runner
    from uwdash.jobs.status import cancel_job, job_progress
    from uwdash.workspace import Workspace
    from uwdash.workspace.records import Job

    workspace = Workspace(folder)
    if cancel:
        cancel_job(workspace, cancel)
    if retry:
        with Runner(workspace, scheduler) as runner:
            require_success(runner.wait(runner.retry(retry).id))
    print_table(
        ("Job", "Status", "Done", "What", "Cause"),
        [
            (j.id, j.status, f"{job_progress(workspace, j).fraction:.0%}", j.title, j.error or "")
            for j in workspace.catalog.all(Job).values()
        ],
    )
