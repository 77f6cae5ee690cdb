"""What a killed training leaves in the model folder."""

import subprocess
import sys

import pytest

from uwdash.detect.scratch import scratch_folder
from uwdash.workspace import Workspace, cleanup

TRAINING = """
import sys
from uwdash.detect.models import model_folder
from uwdash.detect.scratch import scratch_folder
with scratch_folder(model_folder()) as folder:
    (folder / "images").write_bytes(bytes(1000))
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def models(tmp_path, monkeypatch):
    (folder := tmp_path / "models").mkdir()
    (folder / "fish.pt").touch()
    monkeypatch.setenv("UWDASH_MODELS", str(folder))
    return folder


@pytest.fixture
def training(models):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", TRAINING], **pipes) as process:
        process.stdout.readline()
        yield process


def test_freeing_space_takes_the_folder_once_its_training_is_dead(models, training):
    workspace = Workspace()
    assert cleanup.free_space(workspace) == 0 and list(models.glob(".*/images"))
    training.kill()
    training.wait()
    assert cleanup.disk_use(workspace)["freeable"] == cleanup.free_space(workspace) == 1000
    assert [file.name for file in models.iterdir()] == ["fish.pt"]


def test_the_next_training_takes_it_too(models, training):
    training.kill()
    training.wait()
    with scratch_folder(models):
        assert not list(models.glob(".*/images"))
