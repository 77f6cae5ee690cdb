"""Names for content: equal inputs give equal hashes, on any machine."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

if TYPE_CHECKING:
    from uwdash.boxes import Boxes

LENGTH = 20


def hash_of(*parts: Any) -> str:
    """The hash of values that JSON can hold, configs included."""
    text = json.dumps(parts, sort_keys=True, default=to_jsonable_python)
    return hashlib.sha256(text.encode()).hexdigest()[:LENGTH]


def hash_boxes(boxes: "Boxes") -> str:
    digest = hashlib.sha256()
    for column in (boxes.frame, boxes.id, boxes.xyxy, boxes.confidence, boxes.species):
        digest.update(column.tobytes())
    return hash_of(digest.hexdigest(), boxes.species_names, sorted(boxes.id_names.items()))


def hash_file(path: Path) -> str:
    """The hash of a file, or of the files in a folder and their names."""
    if path.is_dir():
        return hash_of([(file.name, hash_file(file)) for file in _files(path)])
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:LENGTH]


def file_stamp(path: Path) -> str:
    """Sizes and times, which tell without reading whether `hash_file` may have changed."""
    facts = [file.stat() for file in (_files(path) if path.is_dir() else [path])]
    return hash_of([(fact.st_size, fact.st_mtime_ns) for fact in facts])


def _files(folder: Path) -> list[Path]:
    from uwdash.formats.sequence import IMAGE_SUFFIXES

    return sorted(file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
