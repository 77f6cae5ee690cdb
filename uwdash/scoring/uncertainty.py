"""95% intervals and paired comparisons, by the jackknife over nearly independent units.

Each unit (a video, or a block of time) is left out in turn, and the spread of the pooled scores
gives a standard error. No random numbers are drawn, so the same data gives the same interval.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.scoring.glossary import GLOSSARY
from uwdash.scoring.metrics import HOTA_THRESHOLDS, hota, idf1, mota

Blocks = Mapping[str, Any]
BlocksByVideo = Sequence[Blocks] | Mapping[Any, Blocks]
Floats = NDArray[np.float64]

METRICS = ("mota", "idf1", "hota")
FEWEST_UNITS = 5
_FEWEST_EFFECTIVE_UNITS = 2.5
_COUNTS = ("truth_boxes", "track_boxes", "tp", "idsw", "idtp")
_LOWEST = (-np.inf, 0.0, 0.0)


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Intervals:
    by_metric: dict[str, Interval]
    """For `mota`, `idf1` and `hota`; empty where there are too few units."""
    reason: str
    """What the intervals rest on, or why there are none."""


@dataclass(frozen=True)
class Difference:
    value: float
    """The first run's score less the second's."""
    interval: Interval | None
    differs: bool | None
    """None where there are too few units to tell."""
    verdict: str


@dataclass(frozen=True)
class Comparison:
    by_metric: dict[str, Difference]
    """For `mota`, `idf1` and `hota`; empty where the truth has no animals."""
    verdict: str
    """That of HOTA: picking the most striking of three would find too many differences."""
    reason: str


@dataclass(frozen=True)
class _Units:
    sums: Floats
    """A row for each unit: `_COUNTS`, then HOTA's matches and association at each threshold."""
    kind: str
    adjoins_next: NDArray[np.bool_]

    @property
    def effective(self) -> float:
        """How many equal units these are worth (Kish): one long video can outweigh the rest."""
        sizes = self.sums[:, 0]
        return float(sizes.sum() ** 2 / max((sizes**2).sum(), 1))

    @property
    def enough(self) -> bool:
        with_animals = np.count_nonzero(self.sums[:, 0])
        return bool(with_animals >= FEWEST_UNITS and self.effective >= _FEWEST_EFFECTIVE_UNITS)

    @property
    def reason(self) -> str:
        count = np.count_nonzero(self.sums[:, 0])
        if self.enough:
            return f"95% intervals from {len(self.sums)} {self.kind}."
        if not count:
            return "No interval: the truth has no animals."
        if count >= FEWEST_UNITS:
            return "No interval: most of the true boxes lie in one or two stretches of footage."
        return (
            f"No interval: the footage is too short. It takes {FEWEST_UNITS} videos or blocks of "
            f"time longer than an animal's stay, and this has {count}."
        )

    def scores(self) -> Floats:
        """The pooled scores, and then a row with each unit left out if there are enough."""
        sums = self.sums.sum(0, keepdims=True)
        if self.enough:
            sums = np.concatenate([sums, np.maximum(sums - self.sums, 0)])
        truth, tracks, tp, idsw, idtp = sums[:, : len(_COUNTS)].T
        curves = sums[:, len(_COUNTS) :].reshape(len(sums), 2, -1)
        hotas = hota(curves[:, 0], curves[:, 1], (truth + tracks)[:, None])
        return np.array([mota(tp, idsw, truth, tracks), idf1(idtp, truth, tracks), hotas]).T

    def margins(self, scores: Floats) -> Floats:
        from scipy.special import stdtrit

        shifts = scores[1:] - scores[1:].mean(0)
        # Adjoining blocks share the animals on their border, and the state of the water.
        shared = 2 * (shifts[:-1] * shifts[1:])[self.adjoins_next].sum(0)
        variance = ((shifts**2).sum(0) + np.maximum(shared, 0)) * (1 - 1 / len(shifts))
        return stdtrit(self.effective - 1, 0.975) * np.sqrt(variance)


def intervals(blocks_by_video: BlocksByVideo) -> Intervals:
    """95% intervals on one tracker's pooled scores, from each video's `ScoreResult.blocks`."""
    units = _units(_listed(blocks_by_video))
    if not units.enough:
        return Intervals({}, units.reason)
    scores = units.scores()
    rows = zip(METRICS, scores[0].tolist(), units.margins(scores).tolist(), _LOWEST, strict=True)
    by_metric = {
        metric: Interval(value, max(value - margin, lowest), min(value + margin, 1.0))
        for metric, value, margin, lowest in rows
    }
    return Intervals(by_metric, units.reason)


def compare(
    blocks_a: BlocksByVideo,
    blocks_b: BlocksByVideo,
    names: tuple[str, str] = ("The first run", "the second"),
) -> Comparison:
    """Whether two runs on the same footage differ by more than chance."""
    a, b = (_units(videos) for videos in _paired(blocks_a, blocks_b))
    if not a.sums[:, 0].any():
        return Comparison(
            {}, "The truth has no animals, so there is no score to compare.", a.reason
        )
    gaps = a.scores() - b.scores()
    margins = a.margins(gaps).tolist() if a.enough else [None] * len(METRICS)
    by_metric = {
        metric: _difference(GLOSSARY[metric].name, gap, margin, names)
        for metric, gap, margin in zip(METRICS, gaps[0].tolist(), margins, strict=True)
    }
    return Comparison(by_metric, by_metric["hota"].verdict, a.reason)


def _difference(
    metric: str, gap: float, margin: float | None, names: tuple[str, str]
) -> Difference:
    a, b = names
    interval = None if margin is None else Interval(gap, gap - margin, gap + margin)
    if abs(gap) < 1e-9:
        differs = None if margin is None else False
        return Difference(gap, interval, differs, f"{a} and {b} have the same {metric}.")
    size = f"{abs(gap):.3f}" if abs(gap) >= 0.0005 else "under 0.001"
    if margin is None:
        side = "ahead of" if gap > 0 else "behind"
        verdict = (
            f"{a} is {size} {metric} {side} {b}, "
            "but the footage is too short to say whether that is chance."
        )
        return Difference(gap, None, None, verdict)
    span = f"95% interval {abs(gap) - margin:.3f} to {abs(gap) + margin:.3f}"
    if abs(gap) > margin:
        side = "better" if gap > 0 else "worse"
        return Difference(
            gap, interval, True, f"{a} is {side} than {b} by {size} {metric} ({span})."
        )
    verdict = f"{a} and {b} cannot be told apart: a gap of {size} {metric} may be chance ({span})."
    return Difference(gap, interval, False, verdict)


def _listed(blocks: BlocksByVideo) -> list[Blocks]:
    if isinstance(blocks, Mapping):
        # One video's blocks, or the blocks of several under their names.
        return [blocks] if isinstance(blocks.get("independent"), bool) else list(blocks.values())
    return list(blocks)


def _paired(a: BlocksByVideo, b: BlocksByVideo) -> tuple[list[Blocks], list[Blocks]]:
    if isinstance(a, Mapping) and isinstance(b, Mapping) and a.keys() == b.keys():
        b = {video: b[video] for video in a}
    first, second = _listed(a), _listed(b)
    cuts = [[(v["first_frame"], v["truth_boxes"]) for v in videos] for videos in (first, second)]
    if cuts[0] != cuts[1]:
        raise InputError("Runs can be compared only on the same videos, truth and scored frames.")
    return first, second


def _units(videos: Sequence[Blocks]) -> _Units:
    """Whole videos where there are enough of them, else blocks of time."""
    width = len(_COUNTS) + 2 * len(HOTA_THRESHOLDS)
    tables = [
        np.hstack([np.array([v[name] for name in _COUNTS]).T, v["hota_tp"], v["hota_assa"]])
        for v in videos
    ]
    sums = np.array([table.sum(0) for table in tables]).reshape(-1, width)
    whole = _Units(sums, "videos", np.zeros(len(sums), np.bool_)[1:])
    if whole.enough or not tables:
        return whole
    video = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    return _Units(np.concatenate(tables), "blocks of time", np.diff(video) == 0)
