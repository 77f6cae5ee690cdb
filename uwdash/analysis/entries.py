"""A leaderboard's entry: one tracker with its settings, pooled over the chosen videos."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from uwdash.scoring import intervals, pool
from uwdash.scoring.uncertainty import Intervals
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts
from uwdash.workspace.records import Basis, Run, Score, Video
from uwdash.workspace.results import run_seconds

STAGES = ("decoding", "detection", "tracking")
FLATTERING = {
    "truth began as its output": "the truth began as this tracker's output",
    "trained on this footage": "its model was trained on this footage",
    "tuned on this footage": "its parameters were tuned on this footage",
}
"""The marks that make a score too high, each with its reason."""


@dataclass(frozen=True, eq=False)
class Result:
    """An entry's run on one video."""

    video: Video
    basis: Basis
    run: Run
    score: Score | None
    """None where the run failed, the video has no truth, or scoring is still to come."""


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    """The same in every workspace that holds these runs. Links use it."""
    label: str
    """Distinct within its leaderboard. It can hold users' text."""
    title: str
    """The tracker's name as people write it."""
    variant: str
    """What sets it apart from its tracker's other entries, besides stride and scale."""
    results: tuple[Result, ...]
    problem: str | None
    """Why it is not ranked: it failed, lacks a video or is not scored."""
    workspace: Workspace

    @property
    def run(self) -> Run:
        """One of its runs, for the `tracker`, `stride`, `scale` and `parameters` that all share."""
        return self.results[0].run

    @property
    def tracker(self) -> str:
        return self.run.tracker

    def on(self, video_id: str) -> Result | None:
        return next((result for result in self.results if result.video.id == video_id), None)

    def metric_on(self, video_id: str, metric: str) -> float | None:
        result = self.on(video_id)
        return result.score.metrics[metric] if result and result.score else None

    @property
    def outputs(self) -> tuple[str | None, ...]:
        """Equal for entries whose tracks are the same on every scored video."""
        return tuple(result.run.output_hash for result in self.scored)

    @cached_property
    def scored(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.score)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """Pooled over its scored videos, without `species`."""
        return self._pooled(species=False)

    @cached_property
    def species(self) -> dict[str, dict[str, Any]]:
        """Each species' pooled metrics."""
        return dict(self._pooled(species=True)["species"])

    @property
    def blocks(self) -> list[dict[str, Any]]:
        """For `uwdash.scoring.compare`."""
        return _parts(self.workspace.artifacts, self._artifacts, "blocks")

    @cached_property
    def intervals(self) -> Intervals:
        return _intervals(self.workspace.artifacts, self._artifacts)

    @cached_property
    def seconds(self) -> dict[str, float | None]:
        """CPU seconds for a minute of footage, of each of `STAGES`. None where not known."""
        times = [run_seconds(self.workspace, result.run) for result in self.results]
        minutes = sum(time["footage_minutes"] or 0 for time in times)
        return {
            stage: None if None in spent else sum(filter(None, spent)) / minutes
            for stage in STAGES
            for spent in [[time[stage] for time in times]]
        }

    @property
    def total_seconds(self) -> float | None:
        known = [seconds for seconds in self.seconds.values() if seconds is not None]
        return sum(known) if known else None

    @cached_property
    def marks(self) -> list[str]:
        """What a reader must know before comparing it with others."""
        runs = [result.run for result in self.results]
        origins = {(result.basis.truth_made_from or "").casefold() for result in self.results}
        marks = {
            "simulated": any(run.simulated for run in runs),
            "imported": self.run.imported,
            "uses future frames": any(run.uses_future for run in runs),
            "trained on this footage": any(run.trained_on_video for run in runs),
            "tuned on this footage": any(run.tuned_on_video for run in runs),
            "truth began as its output": origins & {self.tracker.casefold(), self.title.casefold()},
        }
        marks |= {f"appearance: {run.appearance}": True for run in runs if run.appearance}
        for result in self.results:
            if result.run.done and not result.run.box_count:
                marks[f"no tracks on {result.video.name}. {result.run.note or ''}".strip()] = True
        return [mark for mark, applies in marks.items() if applies]

    @property
    def flattery(self) -> str:
        """Why its scores are too high. Empty if they are not."""
        return " and ".join(reason for mark, reason in FLATTERING.items() if mark in self.marks)

    @cached_property
    def _artifacts(self) -> tuple[str, ...]:
        return tuple(result.score.artifact for result in self.results if result.score)

    def _pooled(self, species: bool) -> dict[str, Any]:
        if len(self.scored) == 1 and (score := self.scored[0].score):
            return {
                key: value for key, value in score.metrics.items() if species or key != "species"
            }
        return _pool(self.workspace.artifacts, self._artifacts, species)


def _parts(artifacts: Artifacts, keys: tuple[str, ...], part: str) -> list[dict[str, Any]]:
    return [artifacts.summary("scores", key)[part] for key in keys]


@lru_cache(8192)
def _pool(artifacts: Artifacts, keys: tuple[str, ...], species: bool) -> dict[str, Any]:
    return pool(_parts(artifacts, keys, "totals"), species=species)


@lru_cache(8192)
def _intervals(artifacts: Artifacts, keys: tuple[str, ...]) -> Intervals:
    return intervals(_parts(artifacts, keys, "blocks"))
