import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from uwdash.errors import InputError, NotFoundError
from uwdash.workspace import Workspace, catalog
from uwdash.workspace.records import Preset, Run, Score, Video
from uwdash.workspace.schema import MIGRATIONS

COUNT_UP = """
import sys
from uwdash.workspace import Workspace
from uwdash.workspace.records import Preset
catalog = Workspace(sys.argv[1]).catalog
for _ in range(8):
    with catalog.lock:
        preset = catalog.get(Preset, "1")
        catalog.put(preset.changed(stride=preset.stride + 1))
"""


def preset(id="1", **values):
    return Preset(**{"id": id, "name": "n", "tracker": "sort", "parameters": {}} | values)


def test_users_text_and_numbers_come_back_unchanged(tmp_path):
    kept = preset(
        name="'); DROP TABLE presets; -- \"ü\\ 🐟", parameters={"a": 0.1 + 0.2, "b": None}
    )
    Workspace(tmp_path / "it's here").catalog.put(kept)
    assert Workspace(tmp_path / "it's here").catalog.get(Preset, "1") == kept


def test_threads_and_processes_lose_no_update(tmp_path):
    shared = Workspace(tmp_path).catalog
    shared.put(preset(stride=0))

    def count_up(_):
        with shared.lock:
            found = shared.get(Preset, "1")
            shared.put(found.changed(stride=found.stride + 1))

    others = [subprocess.Popen([sys.executable, "-c", COUNT_UP, tmp_path]) for _ in range(2)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, range(24)))
    assert [other.wait() for other in others] == [0, 0]
    assert shared.get(Preset, "1").stride == 24 + 2 * 8


def test_a_missing_record_says_what_is_missing(tmp_path):
    with pytest.raises(NotFoundError, match="no run 'abc'"):
        Workspace(tmp_path).catalog.get(Run, "abc")


def test_a_newer_format_is_refused_untouched(scored):
    with duckdb.connect(scored.catalog.file) as database:
        database.execute("UPDATE workspace SET format = format + 1")
    before = {path: path.read_bytes() for path in scored.folder.rglob("*.*") if path.is_file()}
    with pytest.raises(InputError, match="Upgrade uwdash"):
        Workspace(scored.folder)
    assert {p: p.read_bytes() for p in scored.folder.rglob("*.*") if p.is_file()} == before


def test_a_migration_is_applied_once_and_keeps_everything(scored, monkeypatch):
    runs, scores = dict(scored.catalog.all(Run)), dict(scored.catalog.all(Score))
    monkeypatch.setattr(
        catalog, "MIGRATIONS", [*MIGRATIONS, "UPDATE videos SET name = name || '!'"]
    )
    Workspace(scored.folder)
    migrated = Workspace(scored.folder)
    assert [video.name for video in migrated.videos] == ["reef!"]
    assert (migrated.catalog.all(Run), migrated.catalog.all(Score)) == (runs, scores)


def test_a_migration_that_fails_changes_nothing(scored, monkeypatch):
    monkeypatch.setattr(catalog, "MIGRATIONS", [*MIGRATIONS, "DELETE FROM videos", "nonsense"])
    with pytest.raises(duckdb.Error):
        Workspace(scored.folder)
    monkeypatch.undo()
    assert len(Workspace(scored.folder).catalog.all(Video)) == 1
