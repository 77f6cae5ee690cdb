import shutil

import pytest

from tests.workspace.samples import add_scene, request, write_scene
from uwdash.jobs.runner import Runner
from uwdash.workspace import Workspace


@pytest.fixture(scope="session")
def scored_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scored")
    workspace = Workspace(folder / "workspace")
    add_scene(workspace, write_scene(folder / "reef"))
    with Runner(workspace) as runner:
        assert runner.run(request("bytetrack", strides=(1, 5))).status == "done"
    return workspace.folder


@pytest.fixture
def scored(scored_folder, tmp_path):
    """A workspace with the video `reef` and two scored runs. Copying shows that it can be moved."""
    return Workspace(shutil.copytree(scored_folder, tmp_path / "dive=[1]"))
