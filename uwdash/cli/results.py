"""Taking results away: tracks, tables, the report and bundles."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from uwdash.cli import options
from uwdash.cli.console import note, print_table, require_success, run_job

if TYPE_CHECKING:
    from uwdash.workspace import Workspace
    from uwdash.workspace.records import Selection


def export(
    run_id: Annotated[str, Argument(metavar="RUN", help="A run's id, as `uwdash run` prints it.")],
    output: options.OutputOption,
    to: options.FormatOption = None,
    folder: options.WorkspaceOption = None,
) -> None:
    """Write a run's tracks to a file, or draw them on an .mp4."""
    import shutil

    from uwdash.formats import write_boxes
    from uwdash.jobs.media import overlay_path
    from uwdash.jobs.requests import OverlayRequest
    from uwdash.workspace import Workspace
    from uwdash.workspace.records import Run
    from uwdash.workspace.results import tracks_of

    workspace = Workspace(folder)
    run = workspace.catalog.get(Run, run_id)
    video = workspace.video(run.video_id)
    basis, footage = workspace.basis(video), workspace.footage(video)
    options.refuse_overwrite(output, footage.video)
    if options.is_overlay(output, to):
        require_success(run_job(workspace, OverlayRequest(run_id=run.id, basis_id=basis.id)))
        shutil.copyfile(overlay_path(workspace, run, basis), options.in_folder(output))
    else:
        write_boxes(tracks_of(workspace, run, basis), output, to, footage)
    note(f"Wrote {output}.")


def report(
    names: options.VideosArgument,
    output: options.OutputOption,
    iou: options.IouOption = 0.5,
    protocol: options.ProtocolOption = "trackeval",
    folder: options.WorkspaceOption = None,
) -> None:
    """Write one HTML file that compares the runs on these videos, and opens offline."""
    from uwdash.analysis.leaderboard import leaderboard
    from uwdash.analysis.report import write_report
    from uwdash.analysis.scopes import usual_bases
    from uwdash.jobs.requests import RescoreRequest
    from uwdash.scoring.config import ScoreConfig
    from uwdash.workspace import Workspace

    workspace, scoring = Workspace(folder), ScoreConfig.checked(iou=iou, protocol=protocol)
    videos = {video.id: video for video in map(workspace.video, names)}
    bases = usual_bases(workspace, list(videos.values()))
    workspace.catalog.put(*(b for b in bases if b.id not in workspace.catalog.all(type(b))))
    unscored = leaderboard(workspace, bases, None, scoring).unscored
    if pairs := tuple((result.run.id, result.basis.id) for result in unscored):
        require_success(run_job(workspace, RescoreRequest(pairs=pairs, scoring=scoring)))
    write_report(workspace, bases, None, scoring, options.in_folder(output))
    note(f"Wrote {output}.")


def query(
    sql: Annotated[str, Argument(help="DuckDB's SQL, such as: SELECT * FROM results.")],
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: options.JsonOption = False,
    folder: options.WorkspaceOption = None,
) -> None:
    """Query the workspace's tables."""
    import uwdash
    from uwdash.formats.spreadsheet import table_csv

    table = uwdash.query(sql, folder)
    if csv:
        sys.stdout.buffer.write(table_csv(table))
        return
    rows = table.astype(object).where(table.notna(), None)
    if as_json:
        options.print_json(rows.to_dict("records"))
    else:
        print_table(table.columns, rows.itertuples(index=False))


def bundle(
    names: options.VideosArgument,
    output: options.OutputOption,
    folder: options.WorkspaceOption = None,
) -> None:
    """Pack the runs on these videos, with their truth and links, for another workspace."""
    from uwdash.workspace import Workspace
    from uwdash.workspace.bundle import export_bundle

    workspace = Workspace(folder)
    selection = _everything_on(workspace, names)
    export_bundle(workspace, selection, options.in_folder(output))
    note(f"Wrote {len(selection.run_ids):,} runs to {output}.")


def unbundle(
    file: Annotated[Path, Argument(help="A bundle from `uwdash bundle` or the Compare page.")],
    folder: options.WorkspaceOption = None,
) -> None:
    """Add a colleague's bundle to the workspace."""
    from uwdash.workspace import Workspace
    from uwdash.workspace.bundle import import_bundle

    added = import_bundle(Workspace(folder), file)
    print(f"The workspace now holds the bundle's {len(added.runs):,} runs.")


def _everything_on(workspace: Workspace, names: list[str]) -> Selection:
    from uwdash.workspace.records import Selection

    videos = [workspace.video(name) for name in names]
    return Selection(
        basis_ids=tuple(video.basis_id for video in videos),
        run_ids=tuple(run.id for video in videos for run in workspace.runs(video)),
    )
