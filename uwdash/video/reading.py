"""Reads a video file or a folder of images. Frame n is the nth frame that decoding gives."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.video.clock import timed
from uwdash.video.file import VideoFile
from uwdash.video.folder import ImageFolder
from uwdash.video.pixels import Image, Size, scaled_size

Video = VideoFile | ImageFolder


def video_at(path: str | Path) -> Video:
    """The footage with its index, which a process works out once unless the footage changes."""
    path = Path(path)
    try:
        status = path.stat()
        return _video_at(path.absolute(), status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@lru_cache(maxsize=64)
def _video_at(path: Path, size_in_bytes: int, modified: int) -> Video:
    if path.is_dir():
        return ImageFolder.at(path)
    if not size_in_bytes:
        raise InputError(f"{path.name} is empty.")
    return VideoFile.at(path)


def video_of(footage: Footage) -> Video:
    if footage.video is None:
        raise InputError("This sequence has no video.")
    return video_at(footage.video)


def probe(path: str | Path) -> Footage:
    video = video_at(path)
    return Footage(len(video), video.size, float(video.rate), Path(path))


def frame_times(path: str | Path) -> NDArray[np.float64]:
    """Each frame's time in seconds after the first."""
    return video_at(path).times


def keyframes_of(path: str | Path, frames: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each frame, the one from which decoding has to start."""
    video = video_at(path)
    if not isinstance(video, VideoFile):
        return frames
    starts = np.append(1, video.timeline.stamps.searchsorted(video.timeline.keyframes) + 1)
    return starts[starts.searchsorted(frames, "right") - 1]


def display_size(video: Video) -> Size:
    """The size at which the image has its true shape: 1920x1080 for 1440x1080 HDV."""
    (width, height), aspect = video.size, video.pixel_aspect
    return (round(width * aspect), height) if aspect >= 1 else (width, round(height / aspect))


def read_frames(
    path: str | Path, frames: Iterable[int] | None = None, scale: float = 1.0, threads: int = 1
) -> Iterator[tuple[int, Image]]:
    """Frame numbers with their upright images: all, or each of `frames` once, in ascending order.

    More `threads` (0: one for each core) shorten the wait, for a little more CPU time.
    """
    video = video_at(path)
    if frames is None:
        numbers = np.arange(1, len(video) + 1)
    else:
        numbers = np.unique(np.fromiter(frames, np.int64))
    for number in numbers[(numbers < 1) | (numbers > len(video))][:1]:
        raise InputError(f"{Path(path).name} has frames 1 to {len(video):,}, not {number:,}.")
    return numbered_images(video, numbers, scaled_size(video.size, scale), threads)


def numbered_images(
    video: Video, numbers: NDArray[np.int64], size: Size, threads: int
) -> Iterator[tuple[int, Image]]:
    images = timed(video.images(numbers, size, threads), threaded=threads != 1)
    return zip(map(int, numbers), images, strict=True)
