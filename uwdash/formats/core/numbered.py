"""Formats with one file a frame, whose frame number is the last number in the file's name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from uwdash.errors import InputError
from uwdash.formats.core.files import File, shared_folders
from uwdash.formats.core.format import Request, renumbering

_DIGITS = re.compile(r"[0-9]+")


def split_number(stem: str) -> tuple[str, int] | None:
    """The name without its last number, and that number."""
    # Roboflow appends a hash to each name.
    stem = stem.partition(".rf.")[0]
    numbers = list(_DIGITS.finditer(stem))
    if not numbers or len(numbers[-1][0]) > 18:
        return None
    last = numbers[-1]
    return (stem[: last.start()] + stem[last.end() :]).strip("_-. "), int(last[0])


def numbered_files(files: Sequence[File], request: Request) -> dict[int, File]:
    """The files of one video by their number. Other names or folders are other videos."""
    root = shared_folders(files)
    videos: dict[str, dict[int, File]] = defaultdict(dict)
    for file in files:
        if found := split_number(file.path.stem):
            video, number = found
            name = "/".join(filter(None, [*file.path.parts[root:-1], video])) or "."
            if (other := videos[name].setdefault(number, file)) is not file:
                raise InputError(f"{other.name} and {file.name} are both frame {number}.")
    if not videos:
        raise InputError(f"{files[0].name}: the file's name must hold its frame number.")
    return dict(sorted(request.choose("The folder", videos).items()))


def first_number(numbers: Sequence[int], request: Request, notes: list[str]) -> int:
    """The number of the video's first frame: 1, unless the numbers show otherwise."""
    if not numbers or request.first_frame is not None:
        return 1
    first, last, count = min(numbers), max(numbers), request.frame_count
    fits_only_shifted = count and last > count and last - first < count
    if first == 0 or (
        count
        and fits_only_shifted
        and (first > count or first == 1000 or last - first == count - 1)
    ):
        notes.append(f"The numbers start at {first}, which was taken as the video's first frame.")
        return first
    if first > 1:
        notes.append(
            f"The numbers start at {first}, which was taken as frame {first} of the video. "
            f"If it is the video's first frame, {renumbering(first)}"
        )
    return 1
