"""From an upload, a path or a link to a video of the workspace."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import sep
from pathlib import Path

from anyio import to_thread

from uwdash.errors import InputError, NotFoundError
from uwdash.formats.sequence import Source
from uwdash.sequences import read_sequence
from uwdash.server.fetching import fetch
from uwdash.ui.site import site
from uwdash.workspace.allowed import allowed_source
from uwdash.workspace.drafts import known_video
from uwdash.workspace.library import add_sequence, unused_video_name
from uwdash.workspace.records import Video
from uwdash.workspace.uploads import drop_upload
from uwdash.workspace.video_files import checked_footage


@contextmanager
def consumed(upload: Path) -> Iterator[None]:
    """Afterwards the upload is gone, unless it has become a video."""
    try:
        yield
    except InputError as error:
        # To its sender, the file has a name and no folder.
        error.args = (str(error).replace(f"{upload.parent}{sep}", ""),)
        raise
    finally:
        drop_upload(site().workspace, upload)


def add_upload(file: Path, name: str | None = None) -> Video:
    with consumed(file):
        return _add(Source(file.stem, video=file), name)


def add_from_folder(path: str, name: str | None = None) -> Video:
    return _add(allowed_source(site().video_folders, path), name)


async def linked_video(link: str) -> Video:
    """A video of the workspace, a path in an allowed folder, or a URL on a listed host."""
    if re.match(r"[a-z][a-z\d+.-]+://", link, re.IGNORECASE):
        return await to_thread.run_sync(add_upload, await fetch(link))
    return await to_thread.run_sync(_named_or_in_folder, link)


def _named_or_in_folder(link: str) -> Video:
    try:
        return site().workspace.video(link)
    except NotFoundError:
        if not (site().video_folders or Path(link).name != link):
            raise
    return add_from_folder(link)


def _add(source: Source, name: str | None) -> Video:
    """Footage that is sent again finds its earlier self, and so its cached runs."""
    workspace, sequence = site().workspace, read_sequence(source)
    known = known_video(workspace, replace(sequence, name=name or sequence.name), bool(name))
    if known and not (sequence.truth or sequence.detections):
        with suppress(InputError):  # Its file has gone, and this one takes its place.
            checked_footage(workspace, known)
            return known
    name = known.name if known else name or unused_video_name(workspace, sequence.name)
    return add_sequence(workspace, replace(sequence, name=name))
