"""Reading what runs have produced: tracks, truth, scores and events."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.hashing import hash_of, library_version
from uwdash.scoring.config import SCORING_VERSION, ScoreConfig
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts
from uwdash.workspace.records import Basis, Run, Score

if TYPE_CHECKING:
    import pandas as pd

ScoreTable = Literal["events", "animals"]


def require_done(run: Run) -> Run:
    if not run.done:
        raise InputError(f"This run has no tracks, because it failed: {run.error}")
    return run


def tracks_of(workspace: Workspace, run: Run, basis: Basis) -> Boxes:
    return basis.prepare(workspace.artifacts.boxes("tracks", require_done(run).tracks))


def run_seconds(workspace: Workspace, run: Run) -> dict[str, float | None]:
    """CPU seconds of `decoding`, `detection` and `tracking`, and the `footage_minutes` they took.

    Imported detections cost what the detector's rate says, where the user has entered one.
    """
    video = workspace.video(run.video_id)
    first, last = run.span or (1, video.frame_count)
    detection = run.detect_seconds
    for found in workspace.detection_sets(video):
        if found.boxes == run.detections_hash and found.frames_per_second:
            steps = len(range(first + (1 - first) % run.stride, last + 1, run.stride))
            detection = steps / found.frames_per_second
    return {
        "decoding": run.decode_seconds,
        "detection": detection,
        "tracking": run.track_seconds,
        "footage_minutes": (last - first + 1) / video.fps / 60,
    }


def truth_of(workspace: Workspace, basis: Basis) -> Boxes | None:
    return basis.prepare(workspace.artifacts.boxes("inputs", basis.truth)) if basis.truth else None


def scorer_versions(config: ScoreConfig) -> tuple[int, str | None]:
    """Our scorer's version, and that of the library that does the protocol's matching."""
    matcher = library_version("motmetrics") if config.protocol == "motmetrics" else None
    return SCORING_VERSION, matcher


def score_id(run_id: str, basis_id: str, config: ScoreConfig) -> str:
    settings = config.iou, config.protocol, config.match_species
    return hash_of(run_id, basis_id, settings, scorer_versions(config))


def find_score(workspace: Workspace, run: Run, basis: Basis, config: ScoreConfig) -> Score | None:
    return workspace.catalog.all(Score).get(score_id(run.id, basis.id, config))


def score_summary(workspace: Workspace, score: Score) -> dict[str, Any]:
    """Its `metrics`, the `totals` that pool across videos, and the `blocks` behind intervals."""
    return workspace.artifacts.summary("scores", score.artifact)


def table_file(artifacts: Artifacts, key: str, table: ScoreTable) -> Path:
    return artifacts.path("scores", key, f".{table}.parquet")


def score_table(workspace: Workspace, score: Score, table: ScoreTable) -> pd.DataFrame:
    """Shared between callers: do not change it."""
    return _read_table(table_file(workspace.artifacts, score.artifact, table))


@lru_cache(8)
def _read_table(file: Path) -> pd.DataFrame:
    import pandas as pd

    return pd.read_parquet(file)
