import pytest

from uwdash.jobs.runner import Runner
from uwdash.workspace import Workspace
from uwdash.workspace.cleanup import delete, video_deletion


@pytest.fixture(scope="session")
def shared_runner(tmp_path_factory):
    with Runner(Workspace(tmp_path_factory.mktemp("boards"))) as runner:
        yield runner


@pytest.fixture
def runner(shared_runner):
    """On an empty workspace. Its workers are kept, since starting them takes longest."""
    workspace = shared_runner.workspace
    for video in workspace.videos:
        delete(workspace, video_deletion(workspace, video))
    return shared_runner


@pytest.fixture
def workspace(runner):
    return runner.workspace
