import pytest

from tests.workspace.samples import add_scene
from uwdash.demo import make_scene
from uwdash.jobs.runner import Runner
from uwdash.workspace import Workspace


@pytest.fixture(scope="session")
def scene_folder(tmp_path_factory):
    scene = make_scene("benthic-transect", seed=5, frames=90, size=(320, 180))
    return scene.write(tmp_path_factory.mktemp("scenes") / "reef")


@pytest.fixture
def workspace(tmp_path, scene_folder):
    workspace = Workspace(tmp_path / "workspace")
    add_scene(workspace, scene_folder)
    return workspace


@pytest.fixture
def runner(workspace):
    with Runner(workspace) as runner:
        yield runner
