"""The hidden folders in which trainings work. A killed training leaves its own behind."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".training-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Locked for as long as it is in use, by a lock that the system frees when its owner dies."""
    remove_abandoned(parent)
    folder = parent.resolve() / f"{_PREFIX}{secrets.token_hex(8)}"
    try:
        # Locked before it exists, or another process could take it for abandoned.
        with FileLock(_lock_file(folder)):
            folder.mkdir()
            yield folder
    finally:
        _remove(folder)


def abandoned(parent: Path) -> list[Path]:
    folders = []
    for folder in filter(Path.is_dir, parent.glob(f"{_PREFIX}*")):
        # The lock is held, or this user may not write here.
        with suppress(OSError), FileLock(_lock_file(folder), blocking=False):
            folders.append(folder)
    return folders


def remove_abandoned(parent: Path) -> None:
    for folder in abandoned(parent):
        _remove(folder)


def _lock_file(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        _lock_file(folder).unlink()
