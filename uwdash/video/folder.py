"""A folder of images as footage."""

import re
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from uwdash.errors import InputError
from uwdash.video.container import check_size
from uwdash.video.pixels import Image

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")


def image_files(folder: Path) -> tuple[Path, ...]:
    """In natural order: frame2 comes before frame10."""
    return _image_files(folder.resolve(), folder.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _image_files(folder: Path, modified: int) -> tuple[Path, ...]:
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith(".")
    ]
    if not files:
        raise InputError(f"{folder.name} holds no images ({', '.join(IMAGE_SUFFIXES)}).")
    return tuple(sorted(files, key=_natural_order))


def _natural_order(file: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], file.name


def read_image(file: Path, size: tuple[int, int] | None = None) -> Image:
    """The upright image, which must be of the folder's `size`."""
    try:
        image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR)
    except (OSError, cv2.error):
        image = None
    if image is None:
        raise InputError(f"{file.name} cannot be read as an image.")
    height, width = image.shape[:2]
    check_size((width, height), file)
    if size and size != (width, height):
        raise InputError(
            f"{file.name} is {width}x{height}, but the folder's first image is {size[0]}x{size[1]}."
        )
    return np.asarray(image, np.uint8)
