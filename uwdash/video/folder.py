"""A folder of images as footage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.files import IMAGE_SUFFIXES, files_of_kind
from uwdash.footage import DEFAULT_FPS
from uwdash.video.container import check_size
from uwdash.video.pixels import Image, Size, resized


@dataclass(frozen=True)
class ImageFolder:
    files: tuple[Path, ...]
    size: Size
    rate = Fraction(DEFAULT_FPS)
    pixel_aspect = Fraction(1)

    @classmethod
    def at(cls, folder: Path) -> Self:
        files = image_files(folder)
        if not files:
            kinds = ", ".join(sorted(IMAGE_SUFFIXES))
            raise InputError(f"{folder.name} holds no images ({kinds}).")
        height, width = _read_image(files[0]).shape[:2]
        check_size((width, height), files[0])
        return cls(tuple(files), (width, height))

    def __len__(self) -> int:
        return len(self.files)

    @property
    def times(self) -> NDArray[np.float64]:
        return np.arange(len(self)) / float(self.rate)

    def images(self, numbers: NDArray[np.int64], size: Size, threads: int) -> Iterator[Image]:
        for file in (self.files[number - 1] for number in numbers):
            image = _read_image(file)
            if image.shape[1::-1] != self.size:
                raise InputError(
                    f"{file.name} is {image.shape[1]}x{image.shape[0]}, but "
                    f"{self.files[0].name} is {self.size[0]}x{self.size[1]}."
                )
            yield resized(image, size)


def image_files(folder: Path) -> list[Path]:
    """In natural order: frame2 comes before frame10."""
    return sorted(files_of_kind(folder, IMAGE_SUFFIXES), key=_natural_order)


def _natural_order(file: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], file.name


def _read_image(file: Path) -> Image:
    try:
        image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR)
    except OSError, cv2.error:
        image = None
    if image is None:
        raise InputError(f"{file.name} cannot be read as an image.")
    return np.asarray(image, np.uint8)
