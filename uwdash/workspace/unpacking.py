"""Uploads that hold many files. They are laid out beside the upload, and go when it goes."""

import filecmp
import json
import re
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from uwdash import limits
from uwdash.errors import InputError
from uwdash.hashing import hash_of
from uwdash.workspace import Workspace
from uwdash.workspace.uploads import check_room, safe_file_name

FOLDER_SUFFIX = ".folder"
"""A folder as the page sends it: a JSON line of paths and sizes, then each file's bytes."""

_CHUNK = 2**20
_LONGEST_LISTING = 2**28
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, TypeError)


def archive_names(upload: Path) -> list[str]:
    with _reading(upload), zipfile.ZipFile(upload) as archive:
        return archive.namelist()


def unpacked(workspace: Workspace, upload: Path) -> Path:
    """The content of a zip archive or of a sent folder."""
    folder = upload.parent / ".unpacked" / upload.stem
    if not folder.exists():
        unpack = _split_folder if upload.suffix == FOLDER_SUFFIX else _unzip
        with _building(folder) as draft, _reading(upload):
            unpack(workspace, upload, draft)
    return folder


def gathered(uploads: Sequence[Path]) -> Path:
    """Copies of these files side by side, as they lay before each was sent by itself."""
    folder = uploads[0].parent / f".{hash_of([file.parent.name for file in uploads])}" / "files"
    if not folder.exists():
        with _building(folder) as draft:
            for file in uploads:
                copy = draft / file.name
                if copy.exists() and not filecmp.cmp(file, copy, shallow=False):
                    raise InputError(f"Two files are named {file.name}. Send their whole folder.")
                shutil.copy(file, copy)
    return folder


def _unzip(workspace: Workspace, upload: Path, folder: Path) -> None:
    with zipfile.ZipFile(upload) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        size = sum(member.file_size for member in members)
        if size > limits.UNPACKED_BYTES:
            raise InputError(
                f"{upload.name} unpacks to more than {limits.UNPACKED_BYTES / 2**30:g} GB, the "
                "limit. Send the folder itself."
            )
        _check_fit(workspace, upload, len(members), size)
        for member in members:
            with archive.open(member) as source, _place(folder, member.filename).open("wb") as out:
                shutil.copyfileobj(source, out)


def _split_folder(workspace: Workspace, upload: Path, folder: Path) -> None:
    with upload.open("rb") as source:
        listing = json.loads(source.readline(_LONGEST_LISTING))
        _check_fit(workspace, upload, len(listing), upload.stat().st_size)
        for name, left in listing:
            with _place(folder, name).open("wb") as out:
                while left > 0 and (chunk := source.read(min(left, _CHUNK))):
                    left -= out.write(chunk)
            if left:
                raise EOFError


def _check_fit(workspace: Workspace, upload: Path, files: int, size: int) -> None:
    if files > limits.FILES_IN_ARCHIVE:
        raise InputError(f"{upload.name} holds more than {limits.FILES_IN_ARCHIVE:,} files.")

    check_room(workspace, size)


def _place(folder: Path, name: str) -> Path:
    """No name leads out of the folder. Hidden files stay hidden, so that nothing reads them."""
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(".")] or ["file"]
    hidden = (part.startswith((".", "__MACOSX")) for part in parts)
    path = folder.joinpath(
        *("." * dot + safe_file_name(p) for p, dot in zip(parts, hidden, strict=True))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def _building(folder: Path) -> Iterator[Path]:
    """The folder appears whole or not at all."""
    draft = folder.with_name(f".{secrets.token_hex(4)}")
    draft.mkdir(parents=True)
    try:
        yield draft
        if not folder.exists():
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _reading(upload: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{upload.name} is damaged, cut short or locked with a password."
        ) from None
