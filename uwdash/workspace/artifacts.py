"""Immutable files named by hash. They are written by atomic rename and read without a lock."""

import json
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.files import replacing
from uwdash.hashing import LENGTH, hash_boxes

Kind = Literal["inputs", "detections", "cues", "tracks", "scores", "previews", "overlays"]


@dataclass(frozen=True)
class Artifacts:
    """All that a worker knows of a workspace."""

    root: Path

    def folder(self, kind: Kind) -> Path:
        return self.root / "artifacts" / kind

    def files(self, kind: Kind) -> list[Path]:
        """The files that are named by a hash. Any others are not ours."""
        return list(self.folder(kind).glob("[0-9a-f]" * LENGTH + "*.*"))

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
        return _read_summary(*_marked(self.path(kind, key, ".json")))

    def write_summary(self, kind: Kind, key: str, summary: dict[str, Any]) -> None:
        with atomic(self.path(kind, key, ".json")) as draft:
            draft.write_text(json.dumps(summary), "utf-8")

    def boxes(self, kind: Kind, key: str) -> Boxes:
        return _read_boxes(*_marked(self.path(kind, key, ".parquet")))

    def write_boxes(self, kind: Kind, key: str, boxes: Boxes) -> None:
        from uwdash.formats import parquet

        with atomic(self.path(kind, key, ".parquet")) as draft:
            parquet.write(boxes, draft)

    def add_input(self, boxes: Boxes) -> str:
        key = hash_boxes(boxes)
        if not self.path("inputs", key, ".parquet").exists():
            self.write_boxes("inputs", key, boxes)
        return key


def atomic(path: Path) -> AbstractContextManager[Path]:
    """A draft of an artifact. Drafts have a folder, so that those of a crash can be found."""
    drafts = path.parent / "drafts"
    drafts.mkdir(parents=True, exist_ok=True)
    return replacing(path, drafts)


def _marked(path: Path) -> tuple[Path, tuple[int, ...]]:
    """A detector's first pass can be freed, and then written again with other frames."""
    fact = path.stat()
    return path, (fact.st_ino, fact.st_size, fact.st_mtime_ns)


@lru_cache(4096)
def _read_summary(path: Path, mark: tuple[int, ...]) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError:
        raise InputError(f"{path} is damaged or cut short.") from None


@lru_cache(6)
def _read_boxes(path: Path, mark: tuple[int, ...]) -> Boxes:
    from uwdash.formats import parquet

    return parquet.read(path)
