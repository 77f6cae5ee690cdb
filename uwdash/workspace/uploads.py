"""Files that users have sent, each in its own folder, until a video takes it or it is dropped."""

import re
import shutil
import unicodedata
from pathlib import Path, PurePosixPath

from uwdash import limits
from uwdash.errors import InputError
from uwdash.workspace import Workspace
from uwdash.workspace.video_files import OWN_VIDEOS, is_own_folder, own_folder

NAME_BYTES = 180
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class TooLargeError(InputError):
    """A file is past the limit for its kind."""


class NoRoomError(InputError):
    """The workspace's disk cannot hold a file."""


def safe_file_name(name: str) -> str:
    """The last part of a name, as every file system and HTTP header can hold it."""
    last = re.split(r"[/\\]", name)[-1]
    kept = (c not in '<>:"|?*' and not unicodedata.category(c).startswith("C") for c in last)
    plain = "".join(c if keep else "_" for c, keep in zip(last, kept, strict=True)).strip(". ")
    suffix = PurePosixPath(plain).suffix[:10]
    stem = plain.removesuffix(suffix).encode()[:NAME_BYTES].decode(errors="ignore") or "file"
    return f"{'_' if _WINDOWS_DEVICE.match(stem) else ''}{stem}{suffix}"


def check_size(size: int, limit: int = limits.UPLOAD_BYTES) -> None:
    if size > limit:
        raise TooLargeError(f"This file is larger than the limit of {limit / 2**30:.3g} GiB.")


def check_room(workspace: Workspace, size: int) -> None:
    """Some room is kept spare, so that an upload cannot stop everybody's runs."""
    room = max(shutil.disk_usage(workspace.folder).free - limits.SPARE_DISK_BYTES, 0)
    if size > room:
        raise NoRoomError(
            f"The server's disk has no room for this file: {room / 2**20:,.0f} MiB is available."
        )


def uploaded_file(workspace: Workspace, id: str) -> Path | None:
    """The file of a finished upload, if it is still there."""
    folder = workspace.folder / OWN_VIDEOS / id
    is_upload = folder.name == id and is_own_folder(workspace, folder)
    return next(folder.glob("[!.]*"), None) if is_upload else None


def drop_upload(workspace: Workspace, file: Path) -> None:
    """Remove an uploaded file and its folder, unless it has become a video of the workspace."""
    folder = file.parent
    with workspace.catalog.lock:
        used = {own_folder(workspace, video) for video in workspace.videos}
        if is_own_folder(workspace, folder) and folder not in used:
            shutil.rmtree(folder, ignore_errors=True)
