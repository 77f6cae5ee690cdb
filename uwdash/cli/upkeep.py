"""Deleting, and disk space."""

from typing import Annotated

import typer
from typer import Argument, Option

from uwdash.cli import options
from uwdash.cli.console import print_table


def delete(
    name: Annotated[str, Argument(help="A video's name, or a run's id.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    folder: options.WorkspaceOption = None,
) -> None:
    """Delete a video with its runs, or one run."""
    from uwdash.workspace import Workspace, cleanup
    from uwdash.workspace.records import Run

    workspace = Workspace(folder)
    if run := workspace.catalog.all(Run).get(name):
        deletion = cleanup.run_deletion(workspace, [run])
    else:
        deletion = cleanup.video_deletion(workspace, workspace.video(name))
    if not yes:
        typer.confirm(f"{deletion.summary} Go on?", abort=True, err=True)
    cleanup.delete(workspace, deletion)
    print(f"Deleted {name}.")


def disk(
    free: Annotated[bool, Option("--free", help="Remove what can be computed again.")] = False,
    detector_output: Annotated[
        bool, Option("--detector-output", help="With --free: the detectors' boxes too.")
    ] = False,
    folder: options.WorkspaceOption = None,
) -> None:
    """Show what the workspace takes on disk, or free some of it."""
    from uwdash.workspace import Workspace, cleanup

    workspace = Workspace(folder)
    if free:
        print(f"Freed {cleanup.free_space(workspace, detector_output) / 1e6:,.1f} MB.")
    sizes = cleanup.disk_use(workspace).items()
    print_table((str(workspace.folder), "MB"), [(kind, f"{n / 1e6:,.1f}") for kind, n in sizes])
