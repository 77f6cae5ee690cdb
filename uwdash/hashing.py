"""Names for content: equal inputs give equal hashes, on any machine."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from uwdash.files import IMAGE_SUFFIXES, files_of_kind

if TYPE_CHECKING:
    from uwdash.boxes import Boxes

LENGTH = 20


def hash_of(*parts: Any) -> str:
    """The hash of values that JSON can hold, configs included."""
    text = json.dumps(parts, sort_keys=True, default=to_jsonable_python)
    return hashlib.sha256(text.encode()).hexdigest()[:LENGTH]


def hash_boxes(boxes: Boxes) -> str:
    digest = hashlib.sha256()
    for column in (boxes.frame, boxes.id, boxes.xyxy, boxes.confidence, boxes.species):
        digest.update(column.tobytes())
    return hash_of(digest.hexdigest(), boxes.species_names, sorted(boxes.id_names.items()))


def hash_file(path: Path) -> str:
    """The hash of a file, or of the images in a folder and their names."""
    if path.is_dir():
        return hash_of([(file.name, hash_file(file)) for file in _images(path)])
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:LENGTH]


def file_stamp(path: Path) -> str:
    """Names, sizes and times: they tell without reading whether `hash_file` may have changed."""
    if path.is_dir():
        return hash_of([(file.name, file_stamp(file)) for file in _images(path)])
    fact = path.stat()
    return hash_of(fact.st_size, fact.st_mtime_ns)


@cache
def library_version(distribution: str) -> str:
    """For the hash of a stage that this library computes. The library is not imported."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(distribution)
    except PackageNotFoundError:
        return "absent"  # Such as another build, under another name.


def _images(folder: Path) -> list[Path]:
    return sorted(files_of_kind(folder, IMAGE_SUFFIXES))
