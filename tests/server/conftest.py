"""Two servers for all of these tests: one for its own machine, and one that is shared."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.server.running import Server
from uwdash.demo import make_scene

PUBLIC_URL = "https://lab.example/uwdash"


class Archive(ThreadingHTTPServer):
    """A host that serves `answers`: a status, headers and a body for each path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ArchiveHandler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.answers, self.asked = {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class ArchiveHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.answers.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def archive():
    with Archive() as host:
        yield host
        host.shutdown()


@pytest.fixture
def unlisted_archive():
    with Archive() as host:
        yield host
        host.shutdown()


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    """An allowed folder with the simulated sequence `pass`, beside a folder that is not allowed."""
    folder = tmp_path_factory.mktemp("lab") / "footage"
    make_scene("fish-pass", seed=3, frames=60, size=(320, 180)).write(folder / "pass")
    shutil.copytree(folder / "pass", folder.parent / "private")
    return folder


@pytest.fixture(scope="session")
def local(footage, archive):
    options = ("--video-folder", footage, "--allow-host", archive.host)
    with Server(footage.parent / "workspace", *options, env={"NO_PROXY": "127.0.0.1"}) as server:
        yield server


@pytest.fixture(scope="session")
def api(local):
    return local.client


@pytest.fixture(scope="session")
def run(api):
    """ByteTrack on `pass`, as the API describes it."""
    api.post("/api/videos/from-folder", json={"path": "pass", "name": "pass"}).raise_for_status()
    order = {"videos": ["pass"], "trackers": ["bytetrack"]}
    job = api.post("/api/runs", params={"wait": 170}, json=order).json()
    assert job["status"] == "done", job
    return job["runs"][0]


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("shared") / "workspace", "--public-url", PUBLIC_URL) as one:
        yield one
