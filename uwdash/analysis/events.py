"""SQL over one score's events, read from its Parquet file only as far as a query needs."""

import glob
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from uwdash.analysis.entries import Result
from uwdash.workspace import Workspace
from uwdash.workspace.catalog import OFFLINE
from uwdash.workspace.results import table_file

ERRORS = {"fp": "false positive", "fn": "miss", "idsw": "switch"}
"""The kinds of event that are errors, by the metric that counts them."""


def events_file(workspace: Workspace, result: Result) -> Path:
    assert result.score
    return table_file(workspace.artifacts, result.score.artifact, "events")


def ask(file: Path, sql: str, **values: Any) -> pa.Table:
    """Run a query in which `events` is this file and `$name` is a value. Safe in any thread."""
    source = "FROM read_parquet($file, hive_partitioning = false)"
    query = f"WITH events AS NOT MATERIALIZED ({source}) FROM ({sql})"
    with _database().cursor() as cursor:
        return cursor.sql(query, params=values | {"file": glob.escape(str(file))}).to_arrow_table()


def name_of(role: str) -> str:
    """SQL for the id of an animal or a track as its file wrote it."""
    return f"coalesce({role}_name, {role}::TEXT)"


@cache
def _database() -> duckdb.DuckDBPyConnection:
    # Its own copy of each file would only add to what the system already keeps.
    return duckdb.connect(config=OFFLINE | {"enable_external_file_cache": False})
