"""What a web user may reach on the server: footage in the operator's folders, and shared models."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from uwdash import limits
from uwdash.detect.models import is_shareable_name
from uwdash.errors import InputError, NotFoundError
from uwdash.files import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from uwdash.formats.sequence import Source, read_source

if TYPE_CHECKING:
    from uwdash.detect.detector import DetectorConfig
    from uwdash.trackers.core.config import TrackConfig


class NotAllowedError(InputError):
    """The operator has not opened this file, host or model to web users."""


def allowed_path(folders: Sequence[Path], path: str | Path) -> Path:
    """The real path, if it lies in one of the folders. A relative path is sought in each."""
    if not folders:
        raise NotAllowedError("No folder is open to users. The operator can add --video-folder.")
    # Judged by its text first: on Windows, merely resolving \\host\share connects to that host.
    joined = [folder / path for folder in folders if "\0" not in str(path)]
    near = [one for one in joined if one.drive in {folder.drive for folder in folders}]
    inside = [real for real in map(_real, near) if _is_inside(folders, real)]
    if not inside:
        raise NotAllowedError(f"{path} is outside the folders that the operator has allowed.")
    if found := next(filter(os.path.exists, inside), None):
        return found
    raise NotFoundError(f"{path} does not exist.")


def allowed_source(folders: Sequence[Path], path: str | Path) -> Source:
    """A video, a folder of images or a MOTChallenge folder, of which no part leads outside."""
    real = allowed_path(folders, path)
    if real.name.lower() == "seqinfo.ini":
        real = real.parent
    if real.is_dir():
        _check_links(folders, real)
    source = read_source(real)
    annotations = [file.parent for file in (source.truth, source.detections) if file]
    for folder in filter(os.path.isdir, [*annotations, *filter(None, [source.video])]):
        _check_links(folders, folder)
    return source


def list_sources(folders: Sequence[Path], most: int = limits.SOURCES_LISTED) -> list[Path]:
    """The videos, folders of images and MOTChallenge folders in these, up to `most`."""
    found = (source for folder in folders for source in _sources_in(folder))
    inside = (path for path in found if not path.is_symlink() or _is_inside(folders, _real(path)))
    return list(dict.fromkeys(islice(inside, most)))


def check_model_name(name: str | None) -> None:
    if name and not is_shareable_name(name):
        raise NotAllowedError(
            f"{name!r} is neither a file in the server's model folder nor a Hugging Face name."
        )


def check_models(
    configs: Iterable[TrackConfig] = (), detector: DetectorConfig | None = None
) -> None:
    """Call it on whatever a web user has configured, before the run is planned."""
    names = {config.typed_parameters.appearance_model() for config in configs}
    for name in (detector.model if detector else None, *names):
        check_model_name(name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_inside(folders: Sequence[Path], real: Path) -> bool:
    return any(real.is_relative_to(_real(folder)) for folder in folders)


def _check_links(folders: Sequence[Path], folder: Path) -> None:
    with os.scandir(folder) as entries:
        for link in (entry.path for entry in entries if entry.is_symlink()):
            if not _is_inside(folders, _real(Path(link))):
                raise NotAllowedError(f"{link} is a link that leads out of the allowed folders.")


def _sources_in(root: Path) -> Iterator[Path]:
    for name, children, files in os.walk(root):
        folder, files = Path(name), sorted(file for file in files if not file.startswith("."))
        children[:] = sorted(child for child in children if not child.startswith("."))
        if "seqinfo.ini" in map(str.lower, files) or {"gt", "det"} & set(map(str.lower, children)):
            children.clear()
            yield folder
            continue
        videos = [folder / file for file in files if _suffix(file) in VIDEO_SUFFIXES]
        yield from videos
        if not videos and sum(_suffix(file) in IMAGE_SUFFIXES for file in files) > 1:
            yield folder


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
