"""Files on disk: which of them are footage, and how to replace one safely."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})
_VIDEO_KINDS = "mp4 mov m4v avi mkv webm mpg mpeg mts m2ts ts mxf wmv asf flv ogv dv vob"
VIDEO_SUFFIXES = frozenset(f".{kind}" for kind in _VIDEO_KINDS.split())


def files_of_kind(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    """In no order. Hidden files are left out: macOS puts one beside each file that it copies."""
    shown = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return [entry for entry in shown if entry.suffix.lower() in suffixes]


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[Path]:
    """A draft that becomes `path` once it is whole and on the disk. It lies in `drafts`, if any."""
    draft = (drafts or path.parent) / f".{secrets.token_hex(8)}{path.suffix}"
    try:
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
