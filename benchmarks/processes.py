"""Real uwdash processes for the benchmarks, and what a piece of work costs them."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from benchmarks.harness import ROOT

if TYPE_CHECKING:
    import httpx

PATIENCE = 300
"""Seconds. Whatever takes longer has hung."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def verdict(met: bool) -> str:
    return "met" if met else "missed"


def cost_of(work: Callable[[], object], processes: Callable[[], list[psutil.Process]]) -> Cost:
    """Wall time, and the most resident memory that these processes held together."""
    sizes, done = [], threading.Event()

    def sample() -> None:
        with suppress(psutil.NoSuchProcess):
            sizes.append(sum(process.memory_info().rss for process in processes()))

    def watch() -> None:
        while not done.wait(0.05):
            sample()

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    try:
        work()
    finally:
        done.set()
    seconds = time.perf_counter() - start
    sample()
    return Cost(seconds, max(sizes, default=0))


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def compile_bytecode() -> None:
    """An installation has it, and a checkout may not."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", ROOT / "uwdash"], check=True)


def command(*arguments: object, **variables: str) -> None:
    """Run `uwdash` to its end."""
    line = [sys.executable, "-m", "uwdash", *map(str, arguments)]
    ended = subprocess.run(
        line, env=os.environ | variables, capture_output=True, text=True, timeout=PATIENCE
    )
    if ended.returncode:
        raise RuntimeError(f"{' '.join(line)} failed: {ended.stderr}")


@contextmanager
def server(*command: str, **variables: str) -> Iterator[tuple[psutil.Process, httpx.Client]]:
    """`command` is a module with its arguments, and ends with its option for the port."""
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line, address = [sys.executable, "-m", *command, str(port)], f"http://127.0.0.1:{port}"
    with (
        subprocess.Popen(line, stdout=subprocess.DEVNULL, env=os.environ | variables) as process,
        httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    client.get("/_stcore/health")
                    break
                time.sleep(0.02)
            yield psutil.Process(process.pid), client
        finally:
            process.terminate()


def serve(workspace: Path, demo: bool = False) -> list[str]:
    """The dashboard's command, for `server`."""
    return ["uwdash", "serve", "--workspace", str(workspace), *["--no-demo"] * (not demo), "--port"]
