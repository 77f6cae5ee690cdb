"""SQL over a workspace: the catalog's tables, and views of the Parquet files."""

import glob
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from uwdash.errors import InputError
from uwdash.workspace import Workspace
from uwdash.workspace.catalog import OFFLINE
from uwdash.workspace.records import Run, Score
from uwdash.workspace.results import table_file

if TYPE_CHECKING:
    import pandas as pd

_COUNTS = ("tp", "fp", "fn", "idsw", "mt", "pt", "ml", "count_error")


def _metric_columns(json: str, *fractions: str) -> str:
    kinds = dict.fromkeys(fractions, "DOUBLE") | dict.fromkeys(_COUNTS, "BIGINT")
    return ", ".join(f"({json} ->> '{key}')::{kind} AS {key}" for key, kind in kinds.items())


_VIEWS = f"""
    CREATE VIEW scored_runs AS
        SELECT s.id AS score_id, r.id AS run_id, v.name AS video, r.tracker, r.stride, r.scale,
            r.detections, r.simulated, b.truth_version, b.frames,
            s.basis_id = v.basis_id AS current, s.iou, s.protocol, s.match_species
        FROM scores s JOIN runs r ON r.id = s.run_id JOIN videos v ON v.id = s.video_id
            JOIN bases b ON b.id = s.basis_id;
    CREATE VIEW results AS
        SELECT scored_runs.*, {_metric_columns("metrics", "hota", "mota", "idf1", "motp")}, metrics
        FROM scored_runs JOIN scores ON scores.id = score_id;
    CREATE VIEW species AS
        SELECT scored_runs.*, named.key AS species,
            {_metric_columns("named.value", "hota", "mota", "idf1")}, named.value AS metrics
        FROM scored_runs JOIN scores ON scores.id = score_id,
            json_each(scores.metrics -> 'species') AS named;
"""


def query(sql: str, workspace: Workspace | str | Path | None = None) -> "pd.DataFrame":
    """Run SQL on a copy of the catalog, so that it can neither change nor block the workspace."""
    workspace = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
    with duckdb.connect(config=OFFLINE) as database:
        with workspace.catalog.lock:
            workspace.catalog.copy_to(database)
            files = _artifact_files(workspace)
        database.execute(_VIEWS)
        for view, paths in files.items():
            # Opening thousands of files is slow, and most queries want none of them.
            if paths and view in sql.lower():
                _create_artifact_view(database, view, paths)
        try:
            if not database.extract_statements(sql):
                raise InputError("The query is empty.")
            return database.execute(sql).df()
        except duckdb.Error as error:
            raise InputError(str(error).split("\n\nLINE")[0]) from None


def _artifact_files(workspace: Workspace) -> dict[str, set[Path]]:
    artifacts = workspace.artifacts
    keys = {score.artifact for score in workspace.catalog.all(Score).values()}
    runs = [run for run in workspace.catalog.all(Run).values() if run.done]
    return {
        "events": {table_file(artifacts, key, "events") for key in keys},
        "animals": {table_file(artifacts, key, "animals") for key in keys},
        "tracks": {artifacts.path("tracks", run.tracks, ".parquet") for run in runs},
    }


def _create_artifact_view(database: duckdb.DuckDBPyConnection, view: str, paths: set[Path]) -> None:
    # DuckDB reads a path as a pattern, and a folder named a=b as a column.
    names = sorted(glob.escape(str(path)) for path in paths)
    files = database.read_parquet(names, filename=True, hive_partitioning=False)
    files.create_view(f"{view}_files")
    owner, key, ids = ("scores", "artifact", "o.id AS score_id, o.run_id")
    if view == "tracks":
        owner, key, ids = ("runs", "tracks", "o.id AS run_id")
    database.execute(
        f"CREATE VIEW {view} AS SELECT {ids}, f.* EXCLUDE (filename) FROM {view}_files f "
        f"JOIN {owner} o ON o.{key} = split_part(parse_filename(f.filename), '.', 1)"
    )
