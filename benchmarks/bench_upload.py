"""Uploads: memory and speed"""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.harness import Table
from benchmarks.processes import server

MEGABYTE = 10**6
SIZES = (2000, 500)
PEER_SIZE = 500
PEER_APP = "import streamlit as st\nst.file_uploader('Video')\n"
PEER_OPTIONS = (
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.maxUploadSize=4000",
    "--server.enableXsrfProtection=false",
    "--browser.gatherUsageStats=false",
)


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        rows = [_ours(Path(folder) / str(size), size) for size in SIZES]
        rows.append(_streamlits(Path(folder)))
    method = (
        "Random bytes are sent over loopback to a fresh server, on the route that the upload box "
        "uses. Memory is the rise of the server's resident size, sampled every 10 ms. The time of "
        "uwdash includes writing the file and syncing it to disk; `st.file_uploader` keeps it in "
        "memory. Target: a 2 GB upload adds under 200 MB."
    )
    columns = ("Receiver", "File", "Memory added", "Seconds", "Server CPU seconds")
    return [Table("One large upload", method, columns, rows)]


def _ours(workspace: Path, size: int) -> list[str]:
    command = ("uwdash", "--workspace", str(workspace), "--no-demo", "--port")
    with server(*command) as (process, client):

        def send(megabytes: int) -> None:
            client.post(
                "/api/uploads?filename=a.mp4", content=_chunks(megabytes)
            ).raise_for_status()

        send(1)
        return _measured("uwdash", size, process, send)


def _streamlits(folder: Path) -> list[str]:
    (app := folder / "peer.py").write_text(PEER_APP)
    with (
        server("streamlit", "run", str(app), *PEER_OPTIONS, "--server.port") as (process, client),
        connect(f"ws://127.0.0.1:{client.base_url.port}/_stcore/stream", proxy=None) as session,
    ):
        session.send(BackMsg(rerun_script=ClientState()).SerializeToString())
        messages = (ForwardMsg.FromString(raw) for raw in session if isinstance(raw, bytes))
        id = next(filter(None, (one.new_session.initialize.session_id for one in messages)))

        def send(megabytes: int) -> None:
            head = b'--end\r\nContent-Disposition: form-data; name="f"; filename="a.mp4"\r\n\r\n'
            client.put(
                f"/_stcore/upload_file/{id}/{megabytes}",
                content=iter([head, *_chunks(megabytes), b"\r\n--end--\r\n"]),
                headers={"content-type": "multipart/form-data; boundary=end"},
            ).raise_for_status()

        send(1)
        return _measured("st.file_uploader", PEER_SIZE, process, send)


def _chunks(megabytes: int) -> Iterator[bytes]:
    return iter([os.urandom(MEGABYTE)] * megabytes)


def _measured(
    name: str, size: int, process: psutil.Process, send: Callable[[int], None]
) -> list[str]:
    sizes, done = [process.memory_info().rss], threading.Event()

    def sample() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    sampler = threading.Thread(target=sample, daemon=True)
    cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
    sampler.start()
    send(size)
    seconds, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
    done.set()
    sampler.join()
    added = (max(*sizes, process.memory_info().rss) - sizes[0]) / MEGABYTE
    return [name, f"{size:,} MB", f"{added:,.0f} MB", f"{seconds:.1f}", f"{cpu:.1f}"]
