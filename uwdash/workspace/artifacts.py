"""Immutable files named by hash. They are written by atomic rename and read without a lock."""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.hashing import hash_boxes

Kind = Literal["inputs", "detections", "cues", "tracks", "scores", "previews", "overlays"]


@dataclass(frozen=True)
class Artifacts:
    """All that a worker knows of a workspace."""

    root: Path

    def folder(self, kind: Kind) -> Path:
        return self.root / "artifacts" / kind

    def path(self, kind: Kind, key: str, suffix: str) -> Path:
        if not re.fullmatch("[0-9a-f]+", key):
            raise InputError(f"{key!r} is not a hash.")
        return self.folder(kind) / f"{key}{suffix}"

    def lock(self, key: str) -> BaseFileLock:
        """Held by whoever computes this key. The system frees it when its owner dies."""
        return FileLock(self.root / "locks" / f"{key}.lock", thread_local=False)

    def has(self, kind: Kind, key: str) -> bool:
        """A stage writes its summary last, so the summary marks it as complete."""
        return self.path(kind, key, ".json").exists()

    def summary(self, kind: Kind, key: str) -> dict[str, Any]:
        return _read_summary(self.path(kind, key, ".json"))

    def write_summary(self, kind: Kind, key: str, summary: dict[str, Any]) -> None:
        with atomic(self.path(kind, key, ".json")) as draft:
            draft.write_text(json.dumps(summary), "utf-8")

    def boxes(self, kind: Kind, key: str) -> Boxes:
        return _read_boxes(self.path(kind, key, ".parquet"))

    def write_boxes(self, kind: Kind, key: str, boxes: Boxes) -> None:
        from uwdash.formats import parquet

        with atomic(self.path(kind, key, ".parquet")) as draft:
            parquet.write(boxes, draft)

    def add_input(self, boxes: Boxes) -> str:
        key = hash_boxes(boxes)
        if not self.path("inputs", key, ".parquet").exists():
            self.write_boxes("inputs", key, boxes)
        return key


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A draft file that becomes `path` once it is whole and on the disk."""
    drafts = path.parent / "drafts"
    drafts.mkdir(parents=True, exist_ok=True)
    draft = drafts / f"{secrets.token_hex(8)}{path.suffix}"
    try:
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@lru_cache(4096)
def _read_summary(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


@lru_cache(6)
def _read_boxes(path: Path) -> Boxes:
    from uwdash.formats import parquet

    return parquet.read(path)
