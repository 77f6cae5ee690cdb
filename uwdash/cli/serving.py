"""The commands that start and share the dashboard."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from uwdash.cli.options import WorkspaceOption


class Rotation(StrEnum):
    VIEW = "view"
    EDIT = "edit"
    BOTH = "both"


def serve(
    host: Annotated[
        str,
        Option(envvar="UWDASH_HOST", help="Where to listen. Beyond loopback, users need a key."),
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(envvar="UWDASH_PORT", min=0, max=65535, help="0 picks a free one.")
    ] = 8501,
    workspace: WorkspaceOption = None,
    public_url: Annotated[
        str,
        Option(
            envvar="UWDASH_PUBLIC_URL",
            metavar="URL",
            help="The address that colleagues type, behind a proxy. Users then need a key.",
        ),
    ] = "",
    video_folder: Annotated[
        list[Path] | None,
        Option(
            envvar="UWDASH_VIDEO_FOLDER",
            metavar="FOLDER",
            help="Let users add footage from here, with no copy. Can be repeated.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(
            envvar="UWDASH_ALLOW_HOST",
            metavar="HOST",
            help="Let the API download videos from this host or host:port. Can be repeated.",
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(envvar="UWDASH_SCHEDULER", metavar="ADDRESS", help="Compute on this Dask cluster."),
    ] = None,
    no_demo: Annotated[
        bool, Option("--no-demo", envvar="UWDASH_NO_DEMO", help="Leave a new workspace empty.")
    ] = False,
) -> None:
    """Start the dashboard and its API."""
    from uwdash.server.launch import launch
    from uwdash.ui.settings import Settings

    folders, hosts = tuple(video_folder or ()), tuple(allow_host or ())
    launch(Settings(host, port, workspace, public_url, folders, hosts, scheduler, not no_demo))


def keys(
    workspace: WorkspaceOption = None,
    rotate: Annotated[
        Rotation | None, Option(help="Replace a key. The old one stops working at once.")
    ] = None,
) -> None:
    """Show or replace the keys of a shared dashboard."""
    from uwdash.workspace import Workspace
    from uwdash.workspace.keys import ROLES, Keys

    stored = Keys(Workspace(workspace).folder)
    for role in ROLES:
        if rotate in (role, Rotation.BOTH):
            stored.rotate(role)
        print(f"{role}: {stored.key(role)}")
