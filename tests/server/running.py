"""A real server process on a free loopback port, for the tests of the API and of the pages."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from uwdash.workspace import Workspace
from uwdash.workspace.keys import Keys

ROOT = Path(__file__).resolve().parents[2]
WATCHED = Path(__file__).with_name("watched")
SERVE = (sys.executable, "-m", "uwdash", "serve")
PATIENCE = 300
"""Seconds. Nothing waits this long unless the machine is very busy."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what="the condition", pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause)
    return result


class Server:
    """`options` go on the command line. Use it in a `with` block, or `stop` it."""

    def __init__(self, workspace, *options, demo=False, port=None, command=SERVE, cwd=ROOT, env=()):
        self.workspace = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
        self.keys = Keys(self.workspace.folder)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = self.workspace.folder.with_name(f"server-{self.port}.log")
        self.connections = self._log.with_suffix(".connections")
        """Each address that the server or a worker has tried to reach."""
        variables = {
            "UWDASH_WORKSPACE": str(self.workspace.folder),
            "UWDASH_PORT": str(self.port),
            "STREAMLIT_SERVER_PORT": str(self.port),
            "UWDASH_NO_DEMO": str(not demo),
            "PYTHONPATH": os.pathsep.join(map(str, (ROOT, WATCHED))),
            "UWDASH_TEST_CONNECTIONS": str(self.connections),
        }
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, options)],
                cwd=cwd,
                env=os.environ | variables | dict(env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)
        try:
            wait_until(self._answers, "the server to start")
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def bearer(self, role):
        return {"Authorization": f"Bearer {self.keys.key(role)}"}

    def stop(self):
        self.client.close()
        if self.process.poll() is not None:
            return
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        for process in (self.process, *family):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, f"The server ended:\n{self.log}"
        with suppress(httpx.TransportError):
            return self.client.get("/_stcore/health").status_code in (200, 401)
        return False
