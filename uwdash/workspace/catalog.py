"""The DuckDB catalog, held for one short transaction at a time.

DuckDB's own lock shuts out every other process, so each access opens the file under our lock and
closes it again. A revision mark lets readers keep their copy until somebody writes.
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock

from uwdash.errors import InputError, NotFoundError
from uwdash.files import replacing
from uwdash.workspace.records import Record, VideoRecord
from uwdash.workspace.schema import MIGRATIONS

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_UNUSABLE = (duckdb.OperationalError, duckdb.FatalException, duckdb.CatalogException)
"""A full disk, a damaged file, or another program that holds it."""


class Catalog:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "uwdash.duckdb"
        self._revisions = folder / "locks"
        self._revisions.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(folder / "locks" / "catalog.lock", poll_interval=0.005)
        """Hold it from a read to the write that depends on it. A thread may take it again."""
        self._tables: dict[str, tuple[bytes, dict[str, Any], dict[str, list[Any]]]] = {}
        self._migrate()

    def all[Kind: Record](self, kind: type[Kind]) -> Mapping[str, Kind]:
        """Every record of a kind by id, oldest first."""
        return self._table(kind)[0]

    def of_video[Kind: VideoRecord](self, kind: type[Kind], video_id: str) -> list[Kind]:
        return list(self._table(kind)[1].get(video_id, ()))

    def get[Kind: Record](self, kind: type[Kind], id: str) -> Kind:
        if record := self.all(kind).get(id):
            return record
        raise NotFoundError(f"This workspace has no {kind.noun} {id!r}. It may have been deleted.")

    def put(self, *records: Record) -> None:
        self.commit(put=records)

    def commit(self, put: Iterable[Record] = (), delete: Iterable[Record] = ()) -> None:
        """Add or replace some records and delete others: all of it, or nothing."""
        changes: dict[str, dict[str, Record | None]] = defaultdict(dict)
        for record in delete:
            changes[record.table][record.id] = None
        for record in put:
            changes[record.table][record.id] = record
        if not changes:
            return
        with self._connect() as database:
            database.begin()
            for table, records in changes.items():
                # Marked first: a crash may cause a needless reload, but never a missed one.
                self._revision_file(table).write_bytes(secrets.token_bytes(8))
                _replace_rows(database, table, records)
            database.commit()

    def copy_to(self, database: duckdb.DuckDBPyConnection) -> None:
        """Copy the tables into a private database, which can then be queried at leisure."""
        path = str(self.file).replace("'", "''")
        with self.lock:
            database.execute(f"ATTACH '{path}' AS stored (READ_ONLY)")
            try:
                database.execute("COPY FROM DATABASE stored TO memory")
            finally:
                database.execute("DETACH stored")

    def _revision_file(self, table: str) -> Path:
        return self._revisions / f"{table}.revision"

    def _revision(self, table: str) -> bytes:
        file = self._revision_file(table)
        return file.read_bytes() if file.exists() else b"unwritten"

    def _table[Kind: Record](
        self, kind: type[Kind]
    ) -> tuple[dict[str, Kind], dict[str, list[Any]]]:
        held = self._tables.get(kind.table)
        if held is None or not held[0] or held[0] != self._revision(kind.table):
            with self._connect(read_only=True) as database:
                revision = self._revision(kind.table)
                query = f"SELECT to_json(t) FROM {kind.table} t ORDER BY created, id"
                rows = database.execute(query).fetchall()
            records = [kind.model_validate_json(row) for (row,) in rows]
            by_video = defaultdict(list)
            for record in records:
                by_video[getattr(record, "video_id", "")].append(record)
            held = self._tables[kind.table] = revision, {r.id: r for r in records}, by_video
        return held[1], held[2]

    @contextmanager
    def _connect(self, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with (
                self.lock,
                duckdb.connect(self.file, read_only, OFFLINE | {"threads": 1}) as opened,
            ):
                yield opened
        except _UNUSABLE as error:
            cause = str(error).splitlines()[0]
            raise OSError(f"The catalog {self.file} cannot be used. {cause}") from error

    def _migrate(self) -> None:
        with self.lock:
            if not self.file.exists():
                self._create()
            with self._connect(read_only=True) as database:
                [(found,)] = database.execute("SELECT format FROM workspace").fetchall()
            if found > len(MIGRATIONS):
                raise InputError(
                    f"The workspace {self.file.parent} has format {found}, and this uwdash reads "
                    f"formats up to {len(MIGRATIONS)}. Upgrade uwdash to open it."
                )
            if found < len(MIGRATIONS):
                with self._connect() as database:
                    _apply_migrations(database, found)

    def _create(self) -> None:
        try:
            with replacing(self.file) as draft, duckdb.connect(draft, config=OFFLINE) as database:
                _apply_migrations(database, 0)
                database.checkpoint()
        except duckdb.Error as error:
            raise OSError(f"The catalog {self.file} cannot be created. {error}") from error


def _apply_migrations(database: duckdb.DuckDBPyConnection, found: int) -> None:
    database.begin()
    for migration in MIGRATIONS[found:]:
        database.execute(migration)
    database.execute("UPDATE workspace SET format = ?", [len(MIGRATIONS)])
    database.commit()


def _replace_rows(
    database: duckdb.DuckDBPyConnection, table: str, records: Mapping[str, Record | None]
) -> None:
    database.execute(
        f"DELETE FROM {table} WHERE id IN (SELECT unnest(json_extract_string(?, '$[*]')))",
        [json.dumps(list(records))],
    )
    rows = ",".join(record.model_dump_json() for record in records.values() if record)
    if rows:
        types = {name: kind for name, kind, *_ in database.execute(f"DESCRIBE {table}").fetchall()}
        database.execute(
            f"INSERT INTO {table} BY NAME SELECT unnest(from_json_strict(?, ?), max_depth := 2)",
            [f"[{rows}]", json.dumps([types])],
        )
