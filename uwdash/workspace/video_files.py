"""The files behind videos: where they are, and whether they are still the same."""

import re
import secrets
import shutil
from pathlib import Path

from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.hashing import file_stamp, hash_file
from uwdash.workspace import Workspace
from uwdash.workspace.records import Video

OWN_VIDEOS = "videos"


def new_video_folder(workspace: Workspace) -> Path:
    """A folder for footage that the workspace owns, such as an upload, and deletes with it."""
    folder = workspace.folder / OWN_VIDEOS / secrets.token_hex(8)
    folder.mkdir(parents=True)
    return folder


def is_own_folder(workspace: Workspace, folder: Path) -> bool:
    """A workspace may be a project's folder, where `videos` holds the user's footage too."""
    named_by_us = re.fullmatch("[0-9a-f]{16}", folder.name)
    return bool(named_by_us) and folder.parent == workspace.folder / OWN_VIDEOS


def own_folders(workspace: Workspace) -> list[Path]:
    inside = (workspace.folder / OWN_VIDEOS).glob("*")
    return [folder for folder in inside if is_own_folder(workspace, folder)]


def copy_in(workspace: Workspace, file: Path) -> Path:
    return Path(shutil.copy(file, new_video_folder(workspace)))


def own_folder(workspace: Workspace, video: Video) -> Path | None:
    """The folder that holds this video, if the workspace owns it."""
    parts = Path(video.path or "").parts
    folder = workspace.folder.joinpath(*parts[:2])
    owned = len(parts) > 2 and ".." not in parts and is_own_folder(workspace, folder)
    return folder if owned else None


def describe_file(workspace: Workspace, file: Path) -> dict[str, str]:
    """A video's `path`, `stamp` and `content_hash`. A file that is known is not read again."""
    file = file.resolve()
    inside = file.is_relative_to(workspace.folder)
    path = (file.relative_to(workspace.folder) if inside else file).as_posix()
    stamp = file_stamp(file)
    known = (v.content_hash for v in workspace.videos if (v.path, v.stamp) == (path, stamp))
    return {"path": path, "stamp": stamp, "content_hash": next(known, None) or hash_file(file)}


def checked_footage(workspace: Workspace, video: Video) -> Footage:
    """The footage, for work that decodes it. A missing or changed file is an error."""
    footage = workspace.footage(video)
    if footage.video is None:
        raise InputError(f"{video.name} has no video.")
    if not footage.video.exists():
        raise InputError(
            f"The video of {video.name} is no longer at {footage.video}. Point to it again on the "
            "Videos page, or with `uwdash relink`."
        )
    if file_stamp(footage.video) != video.stamp:
        relink(workspace, video, footage.video)
    return footage


def relink(workspace: Workspace, video: Video, file: Path) -> Video:
    """Point a video to where its file is now."""
    if video.content_hash is None:
        raise InputError(f"{video.name} was added without a video. Add the two under a new name.")
    if not file.exists():
        raise InputError(f"{file} does not exist.")
    found = describe_file(workspace, file)
    if found["content_hash"] != video.content_hash:
        raise InputError(
            f"{file} is not the footage that was added as {video.name}: its content has changed. "
            "Point to the original, or add this file under a new name."
        )
    with workspace.catalog.lock:
        video = workspace.video(video.id).changed(**found)
        workspace.catalog.put(video)
    return video
