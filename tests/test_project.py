import inspect
import tomllib

from packaging.requirements import Requirement

import uwdash
from tests.conftest import ROOT
from uwdash import limits


def test_requirements_pin_what_pyproject_asks_for():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = map(Requirement, project["dependencies"] + project["optional-dependencies"]["detect"])
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for requirement in wanted:
        assert pins.pop(requirement.name) in requirement.specifier
    assert not pins


def test_editors_can_read_the_public_signatures():
    for function in (uwdash.read_boxes, uwdash.track, uwdash.score, uwdash.query):
        assert "->" in str(inspect.signature(function))


def test_the_docs_state_every_limit():
    rows = (ROOT / "docs" / "limits.md").read_text("utf-8").splitlines()
    for name, value in vars(limits).items():
        if name.isupper():
            [row] = (row for row in rows if f"`{name}`" in row)
            spellings = (f"{value:,}", f"{value / 2**30:g} GiB", f"{value / 2**20:g} MiB")
            assert any(f"| {spelling} " in row for spelling in spellings), row
