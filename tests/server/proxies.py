"""Reverse proxies on loopback that put a server under /uwdash/."""

import getpass
import re
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from tests.server.running import ROOT, wait_until


@contextmanager
def bare_proxy(port, upstream_port, _folder):
    """The least helpful kind: it removes the sub-path, replaces Host and adds no header."""

    class Relay(StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(lambda: self.rfile.readline().strip(b"\r\n") + b"\r\n", b"\r\n"))
            if not re.match(rb"\w+ /uwdash/", head):
                self.wfile.write(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
                return
            head = head.replace(b" /uwdash/", b" /", 1).replace(b"keep-alive", b"close")
            head = re.sub(rb"Host: [^\r]*", b"Host: 127.0.0.1:%d" % upstream_port, head)
            with (
                suppress(OSError),
                socket.create_connection(("127.0.0.1", upstream_port)) as server,
            ):
                server.sendall(head + b"\r\n")
                threading.Thread(target=_pump, args=[self.rfile.read1, server], daemon=True).start()
                _pump(server.recv, self.connection)

    with ThreadingTCPServer(("127.0.0.1", port), Relay, bind_and_activate=False) as proxy:
        proxy.daemon_threads, proxy.request_queue_size = True, 256
        proxy.server_bind()
        proxy.server_activate()
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            proxy.shutdown()


def _pump(read, target):
    with suppress(OSError, ValueError):
        while data := read(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)


@contextmanager
def nginx(port, upstream_port, folder):
    """With the very settings that docs/sharing.md gives."""
    program = shutil.which("nginx") or pytest.skip("nginx is not installed.")
    location = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs/sharing.md").read_text("utf-8"), re.S
    )[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"user {getpass.getuser()}; daemon off; master_process off; pid nginx.pid;"
        + "events {} http { access_log off;"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port}; {location.replace('8501', str(upstream_port))} }} }}"
    )
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            yield
        finally:
            process.terminate()
