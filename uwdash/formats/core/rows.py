"""What a reader hands back: the file's rows as it gave them, before any check."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from uwdash import limits
from uwdash.boxes import NO_ID, Stated
from uwdash.errors import InputError
from uwdash.frames import FrameRanges

Coded = tuple[NDArray[Any], Sequence[str]]
"""A column of text, as each row's index into the distinct texts."""

_NO_ID_TEXTS = {"", "-1", "-1.0", "nan", "na", "n/a", "none", "null"}
_LARGEST_ID = 2**62
_LARGEST_FRACTION = 1.25
"""Boxes given as fractions of the image may reach a little past its edge."""
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


@dataclass
class Rows:
    place: Callable[[int], str]
    """Names the file and line of a row."""
    frame: NDArray[np.float64]
    xyxy: NDArray[np.float64]
    id: Coded | None = None
    confidence: NDArray[np.float64] | None = None
    species: Coded | None = None
    first_frame: int = 1
    """The number that the file gives to the video's first frame."""
    stated: Stated = field(default_factory=Stated)
    """Its frames are in the file's numbering too."""
    normalised: bool = False
    """The corners are fractions of the image."""
    converted: Counter[str] = field(default_factory=Counter)
    """How many rows were changed on the way in, by reason."""
    ignored: Counter[str] = field(default_factory=Counter)
    """How many rows were left out, by reason."""
    notes: list[str] = field(default_factory=list)

    def refuse(self, wrong: NDArray[np.bool_], cause: Callable[[int], str]) -> None:
        """Stop at the first wrong row, if there is one."""
        if wrong.any():
            row = int(wrong.argmax())
            raise InputError(f"{self.place(row)}: {cause(row)}")


class RowList:
    """Collects rows one by one. Inside `with`, a malformed entry is reported at `self.at`."""

    def __init__(self, describe: Callable[[Any], str], at: Any = None) -> None:
        self.at = at
        self.converted: Counter[str] = Counter()
        self.ignored: Counter[str] = Counter()
        self._describe = describe
        self._places: list[Any] = []
        self._numbers = array("d")
        self._ids: dict[Any, int] = {}
        self._names: dict[Any, int] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        if isinstance(error, MALFORMED) and not isinstance(error, InputError):
            cause = f"{error} is missing" if isinstance(error, KeyError) else _in_words(error)
            raise InputError(f"{self._describe(self.at)}: {cause[:200]}.") from None

    def add(
        self,
        frame: Any,
        corners: Iterable[Any],
        id: Any = None,
        confidence: Any = None,
        species: Any = None,
    ) -> None:
        """Add a box. Numbers may be given as text."""
        x1, y1, x2, y2 = corners
        ids, names = self._ids, self._names
        score = np.nan if confidence is None else float(confidence)
        self._numbers.fromlist([float(frame), float(x1), float(y1), float(x2), float(y2), score])
        self._numbers.fromlist(
            [ids.setdefault(id, len(ids)), names.setdefault(species, len(names))]
        )
        self._places.append(self.at)
        if len(self._places) > limits.BOXES_IN_FILE:
            check_box_count(self._describe(self.at), len(self))

    def rows(self, **details: Any) -> Rows:
        table = np.array(self._numbers).reshape(-1, 8)

        def coded(column: int, values: Iterable[Any]) -> Coded:
            return table[:, column].astype(np.int32), ["" if v is None else str(v) for v in values]

        return Rows(
            place=lambda row: self._describe(self._places[row]),
            frame=table[:, 0],
            xyxy=table[:, 1:5],
            confidence=table[:, 5],
            id=coded(6, self._ids),
            species=coded(7, self._names),
            converted=self.converted,
            ignored=self.ignored,
            **details,
        )


def check_box_count(source: str, count: float) -> None:
    if count > limits.BOXES_IN_FILE:
        raise InputError(f"{source}: more than {limits.BOXES_IN_FILE:,} boxes, the limit.")


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """An image size as a file gives it. Tools write 0, or nothing, when they do not know."""
    size = int(float(width or 0)), int(float(height or 0))
    return size if min(size) > 0 and max(size) < 2**31 else None


def stated_frames(text: str) -> FrameRanges:
    """Ranges that we wrote. They are read one by one, so that a long one costs no memory."""
    ranges = tuple(FrameRanges.parse(part).ranges[0] for part in text.split(","))
    if any(earlier[1] >= later[0] for earlier, later in pairwise(ranges)):
        raise ValueError("the annotated frames do not ascend")
    return FrameRanges(ranges)


def corners_of(left: Any, top: Any, width: Any, height: Any) -> tuple[Any, Any, Any, Any]:
    return left, top, left + width, top + height


def are_fractions(xyxy: NDArray[np.float64]) -> bool:
    """Whether a table's corners are fractions of the image: no animal is smaller than a pixel."""
    return bool(xyxy.max(initial=0) <= _LARGEST_FRACTION and (xyxy % 1).any())


def enclosing(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float, float, float]:
    return min(xs), min(ys), max(xs), max(ys)


def whole_ids(texts: Sequence[str]) -> tuple[NDArray[np.int64], dict[int, str]]:
    """A number for each id, and the ids' own spelling when they are not all whole numbers."""
    with suppress(ValueError, OverflowError):
        if "_" not in "".join(texts):  # Python would read 1_2 as 12.
            return np.fromiter(map(int, texts), np.int64, len(texts)), {}
    texts = ["" if text.strip().lower() in _NO_ID_TEXTS else text.strip() for text in texts]
    with suppress(ValueError, ArithmeticError):
        return np.array([_whole(text) if text else NO_ID for text in texts], np.int64), {}
    numbers = {text: n for n, text in enumerate(dict.fromkeys(filter(None, texts)), 1)}
    ids = np.array([numbers.get(text, NO_ID) for text in texts], np.int64)
    return ids, {number: text for text, number in numbers.items()}


def _whole(text: str) -> int:
    """7, 7.0 or 7.000e+00, exactly: a float would merge long ids."""
    number = Decimal(text.replace(",0", ".0") if text.endswith((",0", ",00")) else text)
    if "_" in text or abs(number) > _LARGEST_ID or number != number.to_integral_value():
        raise ValueError(text)
    return int(number)


def _in_words(error: BaseException) -> str:
    text = str(error)
    if text.startswith(("could not convert string", "invalid literal")):
        return f"{text.split(': ', 1)[1][:60]} is not a number"
    if text.endswith("'NoneType'"):
        return "a number is missing"
    return f"the entry does not have the form that this format uses ({text})"
