"""The box table: one shape for detections, truth and tracks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.species import UNLABELLED, species_key

if TYPE_CHECKING:
    import pandas as pd

NO_ID = -1


@dataclass(frozen=True)
class Stated:
    """What a file says about its footage, where it says anything."""

    frames: FrameRanges | None = None
    size: tuple[int, int] | None = None
    fps: float | None = None
    size_unchecked: bool = field(default=False, compare=False)
    """The file was read without its video's size, which may be another."""
    fps_unchecked: bool = field(default=False, compare=False)
    """The same for the rate."""

    @property
    def is_sampled(self) -> bool:
        """Whether the file steps over frames, as one made at a lower rate than its video does."""
        if self.frames is None or all(step == 1 for *_, step in self.frames.ranges):
            return False
        return self.fps is not None or bool(np.diff(self.frames.numbers()).min(initial=2) > 1)

    def without_skipped(self, frames: FrameRanges) -> FrameRanges:
        """Whoever says that frames 1-600 were annotated does not mean those in between steps."""
        if not (self.frames and self.is_sampled):
            return frames
        numbers = frames.numbers()
        beyond = (numbers < self.frames.first) | (numbers >= self.frames.last + self.step)
        return FrameRanges.of(numbers[beyond | self.frames.contains(numbers)])

    @property
    def step(self) -> int:
        """The usual distance between the file's frames."""
        gaps = np.diff(self.frames.numbers()) if self.frames else ()
        return int(np.median(gaps)) if len(gaps) else 1

    def needs_retiming(self, fps: float) -> bool:
        return bool(self.fps_unchecked and self.fps and fps > 1.01 * self.fps)

    def needs_rescaling(self, size: tuple[int, int] | None) -> bool:
        both = self.size_unchecked and self.size and size
        return bool(both) and sorted(self.size or ()) != sorted(size or ())


@dataclass(frozen=True, eq=False)
class Boxes:
    """Rows sorted by frame. Frames count from 1; corners are pixels of the full-size image."""

    frame: NDArray[np.int64]
    id: NDArray[np.int64]
    xyxy: NDArray[np.float64]
    confidence: NDArray[np.float64]
    species: NDArray[np.int32]
    """Indexes into `species_names`."""
    species_names: tuple[str, ...] = (UNLABELLED,)
    id_names: Mapping[int, str] = field(default_factory=dict)
    """The file's own ids, where they were not whole numbers."""
    stated: Stated = Stated()

    @classmethod
    def of(
        cls,
        frame: ArrayLike,
        xyxy: ArrayLike,
        id: ArrayLike = NO_ID,
        confidence: ArrayLike = 1.0,
        species: ArrayLike = 0,
        species_names: Sequence[str] = (UNLABELLED,),
        **details: Any,
    ) -> Self:
        """Build a table from columns in any row order. A single value fills its column."""
        frames = _frame_numbers(frame)
        order = np.argsort(frames, kind="stable")

        def column(name: str, values: ArrayLike, kind: type) -> NDArray[Any]:
            try:
                return np.broadcast_to(np.asarray(values, kind), frames.shape)[order]
            except TypeError, ValueError:
                raise InputError(f"{name} must be a number, or one for each box.") from None

        codes = column("species, an index into species_names,", species, np.int32)
        if len(codes) and not 0 <= codes.min() <= codes.max() < len(species_names):
            raise InputError(f"species must index the {len(species_names)} species_names, from 0.")
        return cls(
            frames[order],
            column("id", id, np.int64),
            _corners(xyxy, len(frames)).take(order, axis=0),
            column("confidence", confidence, np.float64),
            codes,
            tuple(species_names),
            **details,
        )

    @classmethod
    def empty(cls) -> Self:
        return cls.of([], [])

    @classmethod
    def concat(cls, tables: Sequence[Boxes]) -> Boxes:
        """Join tables whose ids mean the same. The first one's details are kept."""
        if not tables:
            return cls.empty()
        starts = np.cumsum([0] + [len(table.species_names) for table in tables[:-1]])
        return cls.of(
            np.concatenate([table.frame for table in tables]),
            np.concatenate([table.xyxy for table in tables]),
            np.concatenate([table.id for table in tables]),
            np.concatenate([table.confidence for table in tables]),
            np.concatenate([t.species + start for t, start in zip(tables, starts, strict=True)]),
            [name for table in tables for name in table.species_names],
            id_names=tables[0].id_names,
            stated=tables[0].stated,
        ).renamed()

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        """The rows that a mask, a slice or indexes pick, still sorted by frame."""
        frame = self.frame[rows]
        keeps_order = isinstance(rows, slice) and (rows.step or 1) > 0
        if not keeps_order and (frame[1:] < frame[:-1]).any():
            return self[np.arange(len(self))[rows][np.argsort(frame, kind="stable")]]
        return replace(
            self,
            frame=frame,
            id=self.id[rows],
            xyxy=self.xyxy[rows],
            confidence=self.confidence[rows],
            species=self.species[rows],
        )

    @property
    def last_frame(self) -> int:
        return int(self.frame[-1]) if len(self) else 0

    @property
    def ignored(self) -> NDArray[np.bool_]:
        """In truth, a confidence of exactly 0 flags a box that is not scored."""
        return self.confidence == 0

    @property
    def centres(self) -> NDArray[np.float64]:
        return (self.xyxy[:, :2] + self.xyxy[:, 2:]) / 2

    def between(self, first: int, last: int) -> Self:
        return self[slice(*np.searchsorted(self.frame, [first, last + 1]))]

    def id_name(self, id: int) -> str:
        return self.id_names.get(id) or str(id)

    def renamed(self, species_map: Mapping[str, str] | None = None) -> Self:
        """Apply a species map, and merge spellings of one name under the first of them."""
        wanted = {species_key(old): new for old, new in (species_map or {}).items()}
        names = [wanted.get(species_key(name), name) for name in self.species_names]
        spelling: dict[str, str] = {}
        for name in names:
            spelling.setdefault(species_key(name), name.strip() or UNLABELLED)
        position = {key: index for index, key in enumerate(spelling)}
        codes = np.array([position[species_key(name)] for name in names], np.int32)
        return replace(self, species=codes[self.species], species_names=tuple(spelling.values()))

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        table = self.renamed()
        ids = [self.id_name(id) for id in self.id.tolist()] if self.id_names else self.id
        return pd.DataFrame(
            {
                "frame": self.frame,
                "id": ids,
                **dict(zip(("x1", "y1", "x2", "y2"), self.xyxy.T, strict=True)),
                "confidence": self.confidence,
                "species": pd.Categorical.from_codes(table.species, list(table.species_names)),
            }
        )


def require_boxes(value: object, what: str) -> None:
    if not isinstance(value, Boxes):
        raise InputError(f"Give the {what} as boxes, which uwdash.read_boxes(path) returns.")


def _frame_numbers(frame: ArrayLike) -> NDArray[np.int64]:
    given = np.asarray(frame)
    is_whole = given.dtype.kind in "iu" or (given.dtype.kind == "f" and not (given % 1).any())
    if given.ndim != 1 or not is_whole or given.min(initial=1) < 1:
        raise InputError("frame must hold a whole number for each box. Frames count from 1.")
    return given.astype(np.int64, copy=False)


def _corners(xyxy: ArrayLike, count: int) -> NDArray[np.float64]:
    corners = np.asarray(xyxy, np.float64)
    if corners.size != 4 * count or (corners.ndim > 1 and count and len(corners) != count):
        raise InputError(f"xyxy has the shape {corners.shape}, where ({count}, 4) is needed.")
    return corners.reshape(-1, 4)
