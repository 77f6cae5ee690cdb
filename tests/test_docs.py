"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import parameter_tables
from tests.cli.commands import as_json, succeed
from tests.conftest import ROOT
from tests.workspace.samples import write_scene

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    )


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, kind) for page in PAGES for kind in ("python", "sh") if examples(page, kind)],
    ids=lambda value: getattr(value, "stem", value),
)
def test_the_examples_run(page, language, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    script = tmp_path / f"example.{language[:2]}"
    script.write_text(examples(page, language), "utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, script] if language == "python" else ["bash", "-eo", "pipefail", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "UWDASH_MODELS": str(tmp_path / "models")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [p.name for p in (ROOT / "docs").glob("*.md") if f"(docs/{p.name})" not in readme] == []


def test_the_parameter_tables_are_current():
    assert parameter_tables.PAGE.read_text("utf-8") == parameter_tables.page()


def test_the_one_file_tracker_works_from_another_package(tmp_path, monkeypatch):
    package = tmp_path / "plugin"
    (package / "cells-1.dist-info").mkdir(parents=True)
    (package / "cells.py").write_text(examples(ROOT / "docs" / "architecture.md", "python"))
    (package / "cells-1.dist-info" / "METADATA").write_text("Name: cells\nVersion: 1\n")
    (package / "cells-1.dist-info" / "entry_points.txt").write_text("[uwdash.trackers]\nc = cells")
    monkeypatch.setenv("PYTHONPATH", str(package))
    assert "The side of a cell" in succeed("trackers", "cells")
    succeed("add", write_scene(tmp_path / "reef"))
    [run] = as_json("run", "reef", "--tracker", "cells", "--set", "cell=50")
    assert run["parameters"]["cell"] == 50 and run["metrics"]["tp"] > 0


def test_the_one_file_tracker_works_inside_the_package(tmp_path):
    skip = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(ROOT / "uwdash", tmp_path / "uwdash", ignore=skip)
    tracker = examples(ROOT / "docs" / "architecture.md", "python")
    (copy / "trackers" / "cells.py").write_text(tracker)
    assert "One track for each cell" in succeed("trackers", cwd=tmp_path)
