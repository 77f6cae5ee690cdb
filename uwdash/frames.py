"""Sets of frames, such as those that were annotated. Frames count from 1; ranges are inclusive."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uwdash import limits
from uwdash.errors import InputError

_RANGE = re.compile(r"([0-9]{1,18})(?:\s*[-–]\s*([0-9]{1,18})(?:\s*/\s*([0-9]{1,18}))?)?")


@dataclass(frozen=True)
class FrameRanges:
    """Ranges as (first, last, step), written `1-600, 901-1200/5`."""

    ranges: tuple[tuple[int, int, int], ...]

    @classmethod
    def span(cls, first: int, last: int, step: int = 1) -> Self:
        return cls(((first, last - (last - first) % step, step),) if last >= first else ())

    @classmethod
    def of(cls, frames: ArrayLike) -> Self:
        """The ranges that hold exactly these frames. Equal sets give equal ranges."""
        numbers = np.sort(np.asarray(frames, np.int64))
        numbers = numbers[np.diff(numbers, prepend=-1) > 0]
        steps = np.diff(numbers)
        run_ends = np.append(np.flatnonzero(np.diff(steps)) + 1, len(steps))
        ranges, start = [], 0
        while start < len(numbers):
            end, step = start, 1
            if start < len(steps):
                end, step = run_ends[np.searchsorted(run_ends, start, "right")], steps[start]
                if step > 1 and end == start + 1:
                    end, step = start, 1
            ranges.append((int(numbers[start]), int(numbers[end]), int(step)))
            start = end + 1
        return cls(tuple(ranges))

    @classmethod
    def parse(cls, texts: str | Iterable[str]) -> Self:
        ranges = []
        for text in (texts if isinstance(texts, str) else ",".join(texts)).split(","):
            found = _RANGE.fullmatch(text.strip())
            if not found:
                raise InputError(f"{text.strip()!r} is not a range of frames. Write it as 1-600.")
            first, last, step = int(found[1]), int(found[2] or found[1]), int(found[3] or 1)
            if not (1 <= first <= last <= limits.LAST_FRAME and step >= 1):
                raise InputError(
                    f"Frames {text.strip()}: a range runs upwards, between frames 1 and "
                    f"{limits.LAST_FRAME:,}."
                )
            ranges.append((first, last, step))
        return cls.span(*ranges[0]) if len(ranges) == 1 else cls.of(cls(tuple(ranges)).numbers())

    def __str__(self) -> str:
        return ", ".join(
            f"{first}" + f"-{last}" * (last > first) + f"/{step}" * (step > 1 and last > first)
            for first, last, step in self.ranges
        )

    def __len__(self) -> int:
        return sum((last - first) // step + 1 for first, last, step in self.ranges)

    def __and__(self, other: FrameRanges) -> FrameRanges:
        numbers = self.numbers()
        return FrameRanges.of(numbers[other.contains(numbers)])

    @property
    def first(self) -> int:
        return self.ranges[0][0]

    @property
    def last(self) -> int:
        return self.ranges[-1][1]

    def numbers(self) -> NDArray[np.int64]:
        parts = [np.arange(first, last + 1, step) for first, last, step in self.ranges]
        return np.concatenate([np.empty(0, np.int64), *parts])

    def contains(self, frames: NDArray[np.int64]) -> NDArray[np.bool_]:
        if not self.ranges:
            return np.zeros(len(frames), bool)
        table = np.array(self.ranges)
        first, last, step = table[np.searchsorted(table[:, 0], frames, "right") - 1].T
        return (frames >= first) & (frames <= last) & ((frames - first) % step == 0)
