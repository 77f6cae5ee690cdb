"""Installed copies, used from outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import zipfile

import pytest

from tests.browser.driving import visit
from tests.conftest import ROOT
from tests.server.running import wait_until
from uwdash.workspace.records import Job, Run

OUTSIDE = {"PYTHONPATH": ""}


def call(*command, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | OUTSIDE, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    [built] = folder.glob("*.whl")
    return built


def check_installation(python, folder, start_server, page):
    report = call(python, "-m", "uwdash", "doctor", cwd=folder)
    assert str(ROOT / "pages") not in report and f"Pages and demo: {folder}" in report
    command = (python, "-m", "uwdash", "serve")
    server = start_server(folder / "workspace", demo=True, command=command, cwd=folder, env=OUTSIDE)
    catalog = server.workspace.catalog
    wait_until(lambda: [job for job in catalog.all(Job).values() if not job.active], "the demo")
    assert [run.error for run in catalog.all(Run).values() if not run.done] == []
    assert any(run.tracker == "medianflow" and run.box_count for run in catalog.all(Run).values())
    for file in sorted((ROOT / "pages").glob("[a-z]*.py")):
        visit(page, f"{server.url}/{file.stem.removeprefix('compare')}")
        assert page.get_by_role("heading").count()
        assert not page.get_by_test_id("stException").count()
    return report


def test_the_wheel_holds_the_whole_product(wheel, finished_demo, tmp_path, start_server, page):
    """Quick, because it borrows this environment's libraries and the demo's results."""
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    packages = next((tmp_path / "env").rglob("site-packages"))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(packages)
    for part, home in (("uwdash", "."), ("pages", "uwdash"), ("data", "uwdash")):
        files = (file for file in (ROOT / part).rglob("*.*") if file.suffix != ".pyc")
        assert [f for f in files if not (packages / home / f.relative_to(ROOT)).exists()] == []
    shutil.copytree(finished_demo, tmp_path / "workspace")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    check_installation(python_of(tmp_path / "env"), tmp_path, start_server, page)


def python_of(environment):
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


@pytest.mark.installs
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("extra", ["", "[detect]"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_installation_works(source, extra, wheel, tmp_path, start_server, page):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    python = python_of(tmp_path / "env")
    address = wheel.as_uri() if source == "wheel" else f"git+{ROOT.as_uri()}"
    try:
        call(python, "-m", "pip", "install", f"uwdash{extra} @ {address}")
        report = check_installation(python, tmp_path, start_server, page)
        assert ("ok      Detectors" in report) == bool(extra)
    finally:
        shutil.rmtree(tmp_path / "env")
