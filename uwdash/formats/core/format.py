"""What a format is, and how the package finds its formats."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.formats.core.files import File
from uwdash.formats.core.rows import Rows

Role = Literal["truth", "tracks", "detections"]

_CHOICES_SHOWN = 12


def renumbering(first_frame: int) -> str:
    """How to give a file's first frame, which only these two ways of reading take."""
    return (
        f"renumber it with `uwdash convert --first-frame {first_frame}` "
        f"(in Python, read it with first_frame={first_frame})."
    )


class SeveralParts(InputError):
    """The file holds several videos or tables, and `part=` must name one of `choices`."""

    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """What the caller knows about the file that is being read."""

    role: Role | None = None
    part: str | None = None
    labels: Sequence[str] | None = None
    size: tuple[int, int] | None = None
    fps: float | None = None
    frame_count: int | None = None
    first_frame: int | None = None

    def choose[Part](self, source: str, parts: Mapping[str, Part]) -> Part:
        """The only part, or the one that was asked for."""
        if len(parts) == 1:
            return next(iter(parts.values()))
        if self.part is not None and self.part in parts:
            return parts[self.part]
        shown = ", ".join(map(repr, list(parts)[:_CHOICES_SHOWN]))
        more = f" and {len(parts) - _CHOICES_SHOWN:,} more" if len(parts) > _CHOICES_SHOWN else ""
        problem = f"holds {len(parts):,} parts" if self.part is None else f"has no {self.part!r}"
        error = SeveralParts(f"{source} {problem}. Choose a part: {shown}{more}.")
        error.choices = tuple(parts)
        raise error


@dataclass(frozen=True)
class Output:
    """What a writer may need besides the boxes. A download has no path."""

    footage: Footage | None = None
    path: Path | None = None


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    recognises: Callable[[File], bool] = lambda file: False
    read: Callable[[File, Request], Rows] | None = None
    read_folder: Callable[[Sequence[File], Request], Rows] | None = None
    """In place of `read`, for a format with one file a frame."""
    write: Callable[[Boxes, Output], bytes] | None = None
    rank: int = 0
    """Where two formats fit a file or share a suffix, the lower rank wins."""


def check_footage(footage: object) -> None:
    if not isinstance(footage, Footage | None):
        raise InputError("Give the footage as uwdash.video.probe(path) returns it, not as a path.")


@cache
def formats() -> dict[str, Format]:
    """Every format by name, in order of rank."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent.parent)])
    found = [
        format
        for module in modules
        for format in getattr(import_module(f"uwdash.formats.{module.name}"), "FORMATS", ())
    ]
    return {format.name: format for format in sorted(found, key=lambda format: format.rank)}


def writable_formats() -> dict[str, Format]:
    return {name: format for name, format in formats().items() if format.write}
