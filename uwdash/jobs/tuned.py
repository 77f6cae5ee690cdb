"""Which runs are flattered, since a search chose their parameters on the same footage.

It goes by the values and not by a preset's name, since they also get typed in or partly changed.
"""

import math
from dataclasses import dataclass
from typing import Any

from uwdash.frames import FrameRanges
from uwdash.workspace import Workspace
from uwdash.workspace.records import Job, Run, Video


def footage_key(video: Video) -> str:
    """The same for the same footage under another name."""
    return video.content_hash or video.id


@dataclass(frozen=True)
class Search:
    tracker: str
    chosen: dict[str, Any]
    """The values that it moved from the defaults."""
    seen: list[tuple[str, str]]
    """Each video's `footage_key`, with the frames."""

    @classmethod
    def of(cls, result: dict[str, Any]) -> Search:
        """From the JSON of a `TuneResult`."""
        best, defaults = result["best_parameters"], result["trials"][0]["parameters"]
        return cls(
            result["config"]["tracker"],
            {name: best[name] for name in defaults if best[name] != defaults[name]},
            [(part["key"], part["frames"]) for part in result["search"]["footage"]],
        )

    def flatters(self, run: Run, video: Video) -> bool:
        if run.tracker != self.tracker:
            return False
        kept = [_same(run.parameters.get(name), value) for name, value in self.chosen.items()]
        return 2 * sum(kept) > len(kept) and any(
            FrameRanges.parse(frames) & FrameRanges.span(*run.span or (1, video.frame_count))
            for key, frames in self.seen
            if key == footage_key(video)
        )


def searches(workspace: Workspace) -> list[Search]:
    jobs = workspace.catalog.all(Job).values()
    return [Search.of(job.result) for job in jobs if job.request["kind"] == "tune" and job.result]


def newly_flattered(workspace: Workspace, result: dict[str, Any]) -> list[Run]:
    """The earlier runs, marked, whose values a search has now chosen."""
    search = Search.of(result)
    return [
        run.changed(tuned_on_video=True)
        for video in workspace.videos
        for run in workspace.runs(video)
        if search.flatters(run, video)
    ]


def _same(used: object, chosen: object) -> bool:
    """Values are shown rounded, and typed in as they are shown."""
    if isinstance(used, float) and isinstance(chosen, float):
        return math.isclose(used, chosen, rel_tol=1e-3)
    return used == chosen
