import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def public_data():
    """The folder of public sequences, which is not part of the project."""
    folder = Path(os.environ.get("UWDASH_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"No public test data in {folder}. Set UWDASH_TEST_DATA.")
    return folder.resolve()


@pytest.fixture(autouse=True)
def private_workspace(tmp_path, monkeypatch):
    """No test may touch the workspace or the models of the person who runs it."""
    monkeypatch.setenv("UWDASH_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("UWDASH_MODELS", str(tmp_path / "no-models"))
