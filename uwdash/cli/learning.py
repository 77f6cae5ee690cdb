"""Tuning trackers and training models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from uwdash.cli import options
from uwdash.cli.console import note, print_table, require_success, run_job


def tune(
    names: options.VideosArgument,
    tracker: Annotated[str, Option(help="See `uwdash trackers`.")],
    objective: Annotated[str, Option(help="hota, idf1, mota or count_f1.")] = "hota",
    trials: Annotated[int, Option(help="How many settings to try.")] = 100,
    seconds: Annotated[float | None, Option(help="Stop the search after this long.")] = None,
    detections: options.DetectionsNameOption = None,
    detector: options.DetectorOption = None,
    stride: Annotated[int, Option(help="Use the detections of every Nth frame.")] = 1,
    scale: Annotated[float, Option(help="The size at which the tracker sees the image.")] = 1.0,
    settings: options.SetOption = None,
    iou: options.IouOption = 0.5,
    protocol: options.ProtocolOption = "trackeval",
    seed: Annotated[int, Option(help="The same seed gives the same search.")] = 0,
    save: Annotated[str | None, Option(metavar="NAME", help="Keep it as a preset.")] = None,
    scheduler: options.SchedulerOption = None,
    as_json: options.JsonOption = False,
    folder: options.WorkspaceOption = None,
) -> None:
    """Search a tracker's parameters, and score the best on footage that the search never saw."""
    from uwdash.analysis.labels import setting_text
    from uwdash.jobs.grids import check_preset_name, save_preset
    from uwdash.jobs.learning import tuned_config
    from uwdash.jobs.requests import TuneRequest
    from uwdash.tuning import TuneResult
    from uwdash.workspace import Workspace

    workspace = Workspace(folder)
    if save:
        check_preset_name(workspace, save)
    parameters = options.parse_settings(settings)
    finder = options.take_detector(detector, parameters)
    search = {"tracker": tracker, "stride": stride, "scale": scale}
    search |= {"objective": objective, "trials": trials, "seconds": seconds, "seed": seed}
    search |= {"iou": iou, "protocol": protocol, "parameters": parameters}
    request = TuneRequest.checked(
        videos=names, detections=detections, detector=finder, search=search
    )
    job = require_success(run_job(workspace, request, scheduler))
    result = TuneResult.model_validate(job.result)
    if as_json:
        options.print_json(job.result)
    else:
        print(result.verdict, result.split_note, sep="\n", end="\n\n")
        best, shares = result.best_parameters.items(), result.importances
        rows = ((name, setting_text(value), shares.get(name)) for name, value in best)
        print_table(("Parameter", "Best", "Importance"), rows)
    if save:
        save_preset(workspace, save, tuned_config(result))
        note(f"Kept as a preset. Use it with: uwdash run NAME --preset {save!r}")


def train(
    model: Annotated[str, Argument(metavar="detector|appearance", help="What to train.")],
    names: options.VideosArgument,
    name: Annotated[str, Option(help="The new model's name in the model folder.")],
    settings: options.SetOption = None,
    scheduler: options.SchedulerOption = None,
    folder: options.WorkspaceOption = None,
) -> None:
    """Train a YOLO detector or an appearance model on annotated videos (the detect extra)."""
    from uwdash.jobs.requests import TrainRequest
    from uwdash.workspace import Workspace

    request = TrainRequest.checked(
        model=model, name=name, videos=names, settings=options.parse_settings(settings)
    )
    options.print_json(require_success(run_job(Workspace(folder), request, scheduler)).result)


def crops(
    names: options.VideosArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where to write.")],
    folder: options.WorkspaceOption = None,
) -> None:
    """Write crops of the annotated animals, with a CSV of image_pth, pid and camid."""
    from uwdash.detect.training import export_crops
    from uwdash.jobs.learning import AnnotatedVideo
    from uwdash.workspace import Workspace

    workspace = Workspace(folder)
    videos = [AnnotatedVideo.of(workspace, name, decoded=True).labelled() for name in names]
    note(f"Wrote {export_crops(videos, output)}.")
