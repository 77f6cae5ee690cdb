"""Real processes are killed, stopped and starved of disk, and no finished work may be lost."""

import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.server.running import Server, wait_until
from tests.workspace.samples import add_scene, outputs, request
from uwdash import limits
from uwdash.errors import InputError
from uwdash.formats import parquet
from uwdash.hashing import hash_boxes
from uwdash.jobs.runner import Runner
from uwdash.jobs.status import cancel_job, job_folder
from uwdash.workspace import Workspace, cleanup
from uwdash.workspace.records import Job, Run, Score

MOMENTS = 20
SWEEP = request("bytetrack", "medianflow", strides=(1, 4, 9), scales=(1, 0.5))
SLOW = request("csrt", strides=(30,))

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")


def scores(workspace):
    return {score.id: score.metrics for score in workspace.catalog.all(Score).values()}


def forget_runs(workspace):
    cleanup.delete(workspace, cleanup.run_deletion(workspace, workspace.catalog.all(Run).values()))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, scene_folder):
    """The sweep's outputs and scores, and how long it takes in warm workers."""
    workspace = Workspace(tmp_path_factory.mktemp("undisturbed"))
    add_scene(workspace, scene_folder)
    with Runner(workspace) as runner:
        runner.run(SWEEP)
        forget_runs(workspace)
        start = time.monotonic()
        assert runner.run(SWEEP).status == "done"
        return outputs(workspace), scores(workspace), time.monotonic() - start


def assert_intact(folder, undisturbed, whole=False):
    workspace = Workspace(folder)
    for run in workspace.catalog.all(Run).values():
        if run.done:
            stored = parquet.read(workspace.artifacts.path("tracks", run.tracks, ".parquet"))
            assert hash_boxes(stored) == run.output_hash == undisturbed[0][run.id]
    assert scores(workspace).items() <= undisturbed[1].items()
    if whole:
        assert (outputs(workspace), scores(workspace)) == undisturbed[:2]


def workers(parent=None):
    """The worker processes, and the processes that sweeps start."""
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(child.cmdline())
            found += [child] * ("spawn_main" in command or "visual.worker" in command)
    return found


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def wait_for_work(workspace, job):
    wait_until(lambda: list(job_folder(workspace, job.id).glob("[0-9]*")), "a task to start")


def test_killing_a_worker_at_any_moment_changes_nothing(runner, workspace, undisturbed):
    for seed in range(MOMENTS):
        chance = random.Random(seed)
        job = runner.submit(SWEEP)
        time.sleep(chance.uniform(0, undisturbed[2]))
        with suppress(psutil.NoSuchProcess):
            chance.choice(wait_until(workers)).kill()
        assert_intact(workspace.folder, undisturbed)
        assert runner.wait(job.id).error is None
        assert_intact(workspace.folder, undisturbed, whole=True)
        forget_runs(workspace)


def test_killing_the_server_at_any_moment_loses_nothing(workspace, undisturbed):
    def queue_sweep():
        job = Job(id=f"{len(workspace.catalog.all(Job))}", title="", request=SWEEP.model_dump())
        workspace.catalog.put(job)
        return job

    def is_over():
        return not workspace.catalog.get(Job, job.id).active

    job, kept = queue_sweep(), {}
    for seed in range(MOMENTS):
        shutil.rmtree(job_folder(workspace, job.id), ignore_errors=True)
        with Server(workspace) as server:
            wait_until(lambda: is_over() or list(workspace.folder.glob("progress/*/[0-9]*")))
            time.sleep(random.Random(seed).uniform(0, 1.5 * undisturbed[2]))
            children = workers(server.process.pid)
            server.process.kill()
            server.process.wait()
        wait_until(lambda children=children: have_ended(children), "the workers to exit")
        assert_intact(workspace.folder, undisturbed, whole=is_over())
        assert kept.items() <= outputs(workspace).items()
        if is_over():
            forget_runs(workspace)
            job = queue_sweep()
        kept = outputs(workspace)
    with Server(workspace):
        wait_until(is_over, "the resumed sweep")
    assert_intact(workspace.folder, undisturbed, whole=True)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("Only root can make a small disk.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_disk_that_fills_at_any_moment_loses_nothing(small_disk, scene_folder, undisturbed):
    workspace, filler = Workspace(small_disk / "workspace"), small_disk / "filler"
    add_scene(workspace, scene_folder)
    disturbed = 0
    with Runner(workspace) as runner:
        runner.run(SWEEP)
        for seed in range(MOMENTS):
            forget_runs(workspace)
            job = runner.submit(SWEEP)
            time.sleep(random.Random(seed).uniform(0, 0.7 * undisturbed[2]))
            with suppress(OSError):
                filler.write_bytes(bytes(48 * 2**20))
            runner.wait(job.id, undisturbed[2] / 2)
            assert_intact(workspace.folder, undisturbed)
            filler.unlink()
            with workspace.artifacts.lock(job.id):
                disturbed += workspace.catalog.get(Job, job.id).status != "done"
            assert runner.wait(runner.retry(job.id).id).error is None
            assert_intact(workspace.folder, undisturbed, whole=True)
    assert disturbed


def test_a_cancelled_run_is_not_cached_and_can_be_retried(runner, workspace):
    job = runner.submit(SLOW)
    wait_for_work(workspace, job)
    running = workers()
    cancel_job(workspace, job.id)
    assert runner.wait(job.id).status == "cancelled"
    wait_until(lambda: have_ended(running), "the workers to exit")
    assert not outputs(workspace)
    assert runner.wait(runner.retry(job.id).id).status == "done"
    assert len(outputs(workspace)) == 1


def test_a_stalled_worker_is_ended_and_its_run_shows_why(runner, workspace, monkeypatch):
    monkeypatch.setenv("UWDASH_STALL_SECONDS", "2")
    job = runner.submit(SLOW)
    wait_for_work(workspace, job)
    stopped = workers()[0]
    stopped.suspend()
    assert "no progress" in runner.wait(job.id).error
    wait_until(lambda: have_ended([stopped]), "the stalled worker to be ended")
    [run] = workspace.catalog.all(Run).values()
    assert not run.done and "no progress" in run.error


def test_a_full_queue_refuses_more(runner, workspace, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_JOBS", 1)
    runner.submit(SLOW)
    with pytest.raises(InputError, match="queue is full"):
        runner.submit(SWEEP)
