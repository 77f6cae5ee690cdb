"""Starting the server for `uwdash serve`."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from dataclasses import replace

import streamlit as st
import uvicorn

from uwdash.errors import InputError
from uwdash.server.application import app_parts, dashboard
from uwdash.ui.settings import Settings
from uwdash.ui.site import direct_url, open_site

SHUTDOWN_SECONDS = 3


def launch(settings: Settings) -> None:
    """Serve until interrupted."""
    with _listen(settings.host, settings.port) as listener:
        settings = replace(settings, port=listener.getsockname()[1])
        site = open_site(settings)
        if settings.scheduler:
            _ = site.runner  # A cluster that does not answer stops the start, with its message.
        app = st.App(dashboard, **app_parts(site))
        if not settings.shared and _is_interactive():
            url = direct_url(settings, settings.host)
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        options = uvicorn.Config(
            app,
            lifespan="on",
            log_level="warning",
            access_log=False,
            server_header=False,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(options).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another uwdash. Choose another with --port."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    # Without it, each small answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_interactive() -> bool:
    """Without a desktop, Python would start a text browser in the server's terminal."""
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(desktop) and sys.stdin.isatty() and sys.stdout.isatty()
