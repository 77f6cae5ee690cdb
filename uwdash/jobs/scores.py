"""The scoring stage."""

from functools import partial

from uwdash.errors import InputError
from uwdash.hashing import hash_of
from uwdash.jobs.pulse import Pulse
from uwdash.jobs.requests import RescoreRequest
from uwdash.jobs.tasks import Task, Work
from uwdash.plurals import counted
from uwdash.scoring.config import ScoreConfig
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts, atomic
from uwdash.workspace.records import Basis, Record, Run, Score
from uwdash.workspace.results import find_score, score_id, scorer_versions, table_file


def rescore_work(workspace: Workspace, request: RescoreRequest) -> Work:
    tasks = []
    for run_id, basis_id in request.pairs:
        run, basis = workspace.catalog.get(Run, run_id), workspace.catalog.get(Basis, basis_id)
        if basis.truth is None:
            raise InputError(f"{workspace.video(basis.video_id).name} has no truth to score on.")
        if not (run.done and basis.admits(run)):
            raise InputError(f"Run {run.id} failed, or saw other frames or zones than these.")
        tasks += score_tasks(workspace, run, basis, request.scoring)
    return Work(f"Scoring {counted(len(request.pairs), 'run')}", tasks)


def score_tasks(
    workspace: Workspace, run: Run, basis: Basis, config: ScoreConfig, *after: Task
) -> list[Task]:
    """The task that scores this run, unless there is no truth or it is already scored."""
    if basis.truth is None or find_score(workspace, run, basis, config):
        return []
    inputs = basis.model_dump(include={"truth", "frames", "taxa", "zones", "species_map"})
    key = hash_of(run.tracks, inputs, config, scorer_versions(config))

    def records(scored: bool) -> list[Record]:
        if not scored:
            return []
        score = Score(
            id=score_id(run.id, basis.id, config),
            video_id=run.video_id,
            run_id=run.id,
            basis_id=basis.id,
            artifact=key,
            metrics=workspace.artifacts.summary("scores", key)["metrics"],
            **config.model_dump(),
        )
        return [score]

    function = partial(_score, workspace.artifacts, key, run.tracks, basis, config)
    return [Task("Scoring", function, weight=0.1, after=after, records=records)]


def _score(
    artifacts: Artifacts, key: str, tracks: str, basis: Basis, config: ScoreConfig, pulse: Pulse
) -> bool:
    """False when there are no tracks to score, because this run of a sweep failed."""
    import pyarrow.parquet

    from uwdash.scoring import score

    if basis.truth is None or not artifacts.has("tracks", tracks):
        return False
    with pulse.holding(artifacts.lock(key)):
        if artifacts.has("scores", key):
            return True
        result = score(
            basis.prepare(artifacts.boxes("inputs", basis.truth)),
            basis.prepare(artifacts.boxes("tracks", tracks)),
            frames=basis.scored_frames,
            taxa=basis.taxa,
            **config.model_dump(),
        )
        with atomic(table_file(artifacts, key, "events")) as draft:
            # Small row groups let the player read a window of frames without the rest.
            pyarrow.parquet.write_table(result.event_columns, draft, row_group_size=32_768)
        with atomic(table_file(artifacts, key, "animals")) as draft:
            pyarrow.parquet.write_table(result.animal_columns, draft)
        summary = {"metrics": result.metrics, "totals": result.totals, "blocks": result.blocks}
        artifacts.write_summary("scores", key, summary)
    return True
