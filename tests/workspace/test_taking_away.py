import json
import zipfile

import pytest

import uwdash
from tests.workspace.samples import add_scene, outputs, write_scene
from uwdash.errors import InputError
from uwdash.workspace import Workspace
from uwdash.workspace.bundle import MANIFEST, export_bundle, import_bundle
from uwdash.workspace.records import Score, Selection
from uwdash.workspace.results import score_table


def test_the_views_agree_with_each_other(scored):
    table = uwdash.query(
        """
        SELECT fp, mt,
            (SELECT count(*) FROM events e WHERE e.score_id = r.score_id
                AND kind = 'false positive') AS in_events,
            (SELECT sum(fp) FROM species s WHERE s.score_id = r.score_id) AS in_species,
            (SELECT count(*) FROM animals a WHERE a.score_id = r.score_id
                AND status = 'mostly tracked') AS in_animals,
            (SELECT count(*) FROM tracks t WHERE t.run_id = r.run_id) - tp AS in_tracks
        FROM results r
        """,
        scored.folder,
    )
    assert len(table) == 2 and table.fp.sum() > 0
    assert (
        list(table.fp) == list(table.in_events) == list(table.in_species) == list(table.in_tracks)
    )
    assert list(table.mt) == list(table.in_animals)


def test_a_query_cannot_change_the_workspace(scored):
    uwdash.query("DELETE FROM runs", scored)
    assert len(uwdash.query("FROM runs", scored)) == 2
    with pytest.raises(InputError, match="nothing"):
        uwdash.query("FROM nothing", scored)


@pytest.fixture
def bundle(scored, tmp_path):
    bases = (scored.video("reef").basis_id,)
    link = Selection(basis_ids=bases, run_ids=tuple(outputs(scored))).identified()
    scored.catalog.put(link)
    export_bundle(scored, link, tmp_path / "runs.zip")
    return tmp_path / "runs.zip"


def test_a_bundle_brings_its_runs_and_links_beside_a_video_of_the_same_name(
    scored, bundle, tmp_path
):
    other = Workspace(tmp_path / "other")
    own = add_scene(other, write_scene(tmp_path / "own", seed=9, frames=40))
    for _ in range(2):
        import_bundle(other, bundle)
    assert sorted(video.name for video in other.videos) == ["reef", "reef-2"]
    assert other.video("reef") == own
    assert outputs(other) == outputs(scored)
    assert other.catalog.all(Selection) == scored.catalog.all(Selection)
    for score in scored.catalog.all(Score).values():
        assert score_table(other, score, "events").equals(score_table(scored, score, "events"))


def rewritten(bundle, change):
    out = bundle.with_name("changed.zip")
    with zipfile.ZipFile(bundle) as old, zipfile.ZipFile(out, "w") as new:
        manifest = json.loads(old.read(MANIFEST))
        files = {name: old.read(name) for name in old.namelist()}
        change(manifest, files)
        for name, content in (files | {MANIFEST: json.dumps(manifest)}).items():
            new.writestr(name, content)
    return out


@pytest.mark.parametrize(
    "damage",
    [
        lambda manifest, files: files.popitem(),
        lambda manifest, files: manifest.update(format=2),
        lambda manifest, files: manifest.update(videos=[]),
        lambda manifest, files: manifest["runs"][0].update(tracks="../../outside"),
    ],
)
def test_a_damaged_bundle_is_refused_and_adds_nothing(bundle, tmp_path, damage):
    other = Workspace(tmp_path / "other")
    with pytest.raises(InputError):
        import_bundle(other, rewritten(bundle, damage))
    assert not other.videos and not list(other.folder.rglob("*.parquet"))


def test_a_bundle_cannot_point_to_a_file_of_this_machine(bundle, tmp_path):
    secret = {"path": str(tmp_path / "private.mp4"), "stamp": "1"}
    other = Workspace(tmp_path / "other")
    import_bundle(
        other, rewritten(bundle, lambda manifest, _: manifest["videos"][0].update(secret))
    )
    assert other.footage(other.video("reef")).video.is_relative_to(other.folder)
