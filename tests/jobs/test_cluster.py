import os
import signal

import pytest

from tests.server.running import Server, free_port, wait_until
from tests.workspace.samples import add_scene, outputs, request
from uwdash.errors import InputError
from uwdash.jobs import cluster as cluster_module
from uwdash.jobs.runner import Runner
from uwdash.jobs.status import cancel_job, job_folder
from uwdash.workspace import Workspace

distributed = pytest.importorskip("distributed")

SWEEP = request("bytetrack", "kcf", "deepsort", strides=(1, 6))


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


def busy_worker(client, workspace, job):
    wait_until(lambda: list(job_folder(workspace, job.id).glob("[0-9]*")), "a task to start")
    return wait_until(lambda: next(iter(client.call_stack()), None), "a busy worker")


def test_a_cluster_gives_the_local_boxes_even_when_a_worker_is_killed(
    client, runner, workspace, scene_folder, tmp_path
):
    assert runner.run(SWEEP).status == "done"
    shared = Workspace(tmp_path / "shared")
    add_scene(shared, scene_folder)
    processes = client.run(os.getpid)
    with Runner(shared, client.scheduler.address) as remote:
        job = remote.submit(SWEEP)
        os.kill(processes[busy_worker(client, shared, job)], signal.SIGKILL)
        assert remote.wait(job.id).error is None
    assert len(outputs(shared)) == 6
    assert outputs(shared) == outputs(workspace)


def test_cancelling_frees_the_cluster(client, workspace):
    client.wait_for_workers(2)
    with Runner(workspace, client.scheduler.address) as remote:
        job = remote.submit(request("csrt", strides=(30,)))
        busy_worker(client, workspace, job)
        cancel_job(workspace, job.id)
        assert remote.wait(job.id).status == "cancelled"
        wait_until(lambda: not any(client.processing().values()), "the cluster to be idle")
    assert not outputs(workspace)


def test_a_server_with_a_scheduler_computes_on_the_cluster(client, workspace):
    with (
        distributed.get_task_stream(client) as tasks,
        Server(workspace, "--scheduler", client.scheduler.address) as server,
    ):
        order = {"videos": ["reef"], "trackers": ["bytetrack"]}
        [run] = server.client.post("/api/runs?wait=170", json=order).json()["runs"]
    assert run["metrics"]["tp"] > 0
    assert len({task["key"] for task in tasks.data}) == 2  # One tracks, and one scores.


def test_an_absent_scheduler_gets_a_plain_message(workspace, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        Runner(workspace, f"tcp://127.0.0.1:{free_port()}")
