"""Reads a video file or a folder of images. Frame n is the nth frame that decoding gives."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.footage import DEFAULT_FPS, Footage
from uwdash.video.clock import timed
from uwdash.video.folder import image_files, read_image
from uwdash.video.index import index_of
from uwdash.video.pixels import Image, Size, resized, scaled_size
from uwdash.video.seeking import wanted_frames


def probe(path: str | Path) -> Footage:
    path = Path(path)
    if path.is_dir():
        files = image_files(path)
        height, width = read_image(files[0]).shape[:2]
        return Footage(len(files), (width, height), DEFAULT_FPS, path)
    index = index_of(path)
    return Footage(len(index.timeline.stamps), index.size, float(index.rate), path)


def frame_times(path: str | Path) -> NDArray[np.float64]:
    """Each frame's time in seconds after the first."""
    path = Path(path)
    if path.is_dir():
        return np.arange(len(image_files(path))) / DEFAULT_FPS
    return index_of(path).timeline.times


def display_size(path: str | Path) -> Size:
    """The size at which the image has its true shape: 1920x1080 for 1440x1080 HDV."""
    path = Path(path)
    width, height = probe(path).size or (0, 0)
    aspect = 1 if path.is_dir() else index_of(path).pixel_aspect
    return (round(width * aspect), height) if aspect >= 1 else (width, round(height / aspect))


def read_frames(
    path: str | Path, frames: Iterable[int] | None = None, scale: float = 1.0, threads: int = 1
) -> Iterator[tuple[int, Image]]:
    """Frame numbers with their upright images: all, or each of `frames` once, in ascending order.

    More `threads` (0: one for each core) shorten the wait, for a little more CPU time.
    """
    path = Path(path)
    footage = probe(path)
    assert footage.size
    if frames is None:
        numbers = np.arange(1, footage.frame_count + 1)
    else:
        numbers = np.unique(np.fromiter(frames, np.int64))
    for number in numbers[(numbers < 1) | (numbers > footage.frame_count)][:1]:
        raise InputError(f"{path.name} has frames 1 to {footage.frame_count:,}, not {number:,}.")
    size = scaled_size(footage.size, scale)
    if path.is_dir():
        files = image_files(path)
        images: Iterator[Image] = (
            resized(read_image(files[number - 1], footage.size), size) for number in numbers
        )
    else:
        images = _video_images(path, numbers, size, threads)
    return zip(map(int, numbers), timed(images, threads != 1), strict=True)


def _video_images(
    path: Path, numbers: NDArray[np.int64], size: Size, threads: int
) -> Iterator[Image]:
    index = index_of(path)
    width, height = size[::-1] if index.turns % 2 else size
    converter = VideoReformatter()
    for frame in wanted_frames(path, index.timeline, numbers, threads):
        frame = converter.reformat(frame, width, height, "bgr24", interpolation="AREA", threads=1)
        yield np.ascontiguousarray(np.rot90(frame.to_ndarray(), index.turns), np.uint8)
