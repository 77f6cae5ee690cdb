"""Real processes are killed, stopped and starved of disk, and no finished work may be lost."""

import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.server.running import PATIENCE, Server, wait_until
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
ORDER = {"videos": ["reef"], "trackers": ["bytetrack", "medianflow"], "strides": [4, 9]}
SWEEP = request(*ORDER["trackers"], strides=ORDER["strides"], frames="1-30")
RUNS, TASKS = 4, 7
"""The visual runs share one task, the others have their own, and each run is then scored."""
SLOW = request("csrt", strides=(30,))

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """Starting a worker costs far more than this sweep does."""
    monkeypatch.setenv("UWDASH_CORES", "1")


def scores(workspace):
    return {score.id: score.metrics for score in workspace.catalog.all(Score).values()}


def forget_runs(workspace):
    cleanup.delete(workspace, cleanup.run_deletion(workspace, workspace.catalog.all(Run).values()))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, scene_folder):
    """The sweep's outputs and scores."""
    workspace = Workspace(tmp_path_factory.mktemp("undisturbed"))
    add_scene(workspace, scene_folder)
    with Runner(workspace) as runner:
        assert runner.run(SWEEP).status == "done"
    assert len(scores(workspace)) == RUNS
    return outputs(workspace), scores(workspace)


def assert_intact(folder, undisturbed, whole=False):
    workspace = Workspace(folder)
    for run in workspace.catalog.all(Run).values():
        if run.done:
            stored = parquet.read(workspace.artifacts.path("tracks", run.tracks, ".parquet"))
            assert hash_boxes(stored) == run.output_hash == undisturbed[0][run.id]
    assert scores(workspace).items() <= undisturbed[1].items()
    if whole:
        assert (outputs(workspace), scores(workspace)) == undisturbed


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


class Moments:
    """Seeded moments, drawn until 20 blows have landed after work began and before it ended."""

    def __init__(self, workspace):
        self.workspace, self.landed = workspace, 0

    def __iter__(self):
        for seed in range(3 * MOMENTS):
            self.chance = random.Random(seed)
            yield self.chance
            if self.landed == MOMENTS:
                return
        pytest.fail(f"Only {self.landed} blows landed during work.")

    def is_over(self, job):
        return not self.workspace.catalog.get(Job, job.id).active

    def wait(self, job):
        """Until a little into one of the job's tasks. False if the job ends first."""
        pulse = job_folder(self.workspace, job.id) / str(self.chance.randrange(1, TASKS))
        wait_until(lambda: pulse.exists() or self.is_over(job), "a task to start", pause=0.002)
        time.sleep(10 ** self.chance.uniform(-3, -0.7))
        return self.has_work_left()

    def has_work_left(self):
        return (
            sum(file.suffix == ".json" for file in self.workspace.artifacts.files("scores")) < RUNS
        )

    def count_blow(self):
        self.landed += self.has_work_left()


def test_killing_a_worker_at_any_moment_changes_nothing(runner, workspace, undisturbed):
    for chance in (moments := Moments(workspace)):
        job = runner.submit(SWEEP)
        if moments.wait(job):
            with suppress(psutil.NoSuchProcess):
                chance.choice(wait_until(workers)).kill()
                moments.count_blow()
        assert_intact(workspace.folder, undisturbed)
        assert runner.wait(job.id).error is None
        assert_intact(workspace.folder, undisturbed, whole=True)
        forget_runs(workspace)


def test_killing_the_server_at_any_moment_loses_nothing(workspace, undisturbed):
    def finish_and_order_again(server):
        wait_until(lambda: moments.is_over(job), "the resumed sweep")
        assert_intact(workspace.folder, undisturbed, whole=True)
        forget_runs(workspace)
        answer = server.client.post("/api/runs", json=ORDER | {"frames": SWEEP.frames})
        return workspace.catalog.get(Job, answer.json()["id"])

    workspace.catalog.put(job := Job(id="0", title="", request=SWEEP.model_dump()))
    for _ in (moments := Moments(workspace)):
        shutil.rmtree(job_folder(workspace, job.id), ignore_errors=True)
        with Server(workspace) as server:
            while not moments.wait(job):
                job = finish_and_order_again(server)
            kept, children = outputs(workspace), workers(server.process.pid)
            server.process.kill()
            server.process.wait()
            moments.count_blow()
        wait_until(lambda children=children: have_ended(children), "the workers to exit")
        assert_intact(workspace.folder, undisturbed, whole=moments.is_over(job))
        assert kept.items() <= outputs(workspace).items()
    with Server(workspace):
        wait_until(lambda: moments.is_over(job), "the resumed sweep")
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
    with Runner(workspace) as runner:
        for _ in (moments := Moments(workspace)):
            forget_runs(workspace)
            job = runner.submit(SWEEP)
            moments.wait(job)
            with suppress(OSError):
                filler.write_bytes(bytes(48 * 2**20))
            during_work = moments.has_work_left()
            # Its owner lets go when the job has failed, or cannot even be marked as failed.
            with workspace.artifacts.lock(job.id).acquire(timeout=PATIENCE):
                assert_intact(workspace.folder, undisturbed)
            filler.unlink()
            moments.landed += during_work and workspace.catalog.get(Job, job.id).status != "done"
            assert runner.wait(runner.retry(job.id).id).error is None
            assert_intact(workspace.folder, undisturbed, whole=True)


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
