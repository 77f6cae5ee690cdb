"""The parts of the app: the pages, the API, the gate before both, and start-up and shutdown."""

import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib import import_module
from typing import Any

import streamlit as st
from anyio import to_thread
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

from uwdash.errors import InputError
from uwdash.server.download_grace import space_out_sweeps
from uwdash.server.gate import Gate
from uwdash.server.run_order import deliver_before_refreshing
from uwdash.server.streamlit_options import apply_options
from uwdash.ui.settings import Settings
from uwdash.ui.site import Site, direct_url, open_site, shared_url

# Pages and the API wait for it: a first visit must not find the demo half added, and two threads
# that import one large library at once can each get it half loaded.
_started = threading.Event()


def app_parts(opened: Site | None = None) -> dict[str, Any]:
    """The arguments of `st.App`. With no site, the environment says which to open."""
    apply_options()
    space_out_sweeps()
    deliver_before_refreshing()
    return {
        "routes": [Mount("/api", _serve_api)],
        "middleware": [Middleware(Gate)],
        "lifespan": partial(_lifespan, opened),
    }


def dashboard() -> None:
    if not _started.is_set():
        with st.spinner("Opening the workspace"):
            _started.wait()
    from uwdash.ui.navigation import main

    main()


@cache
def _api() -> ASGIApp:
    _started.wait()
    from uwdash.server.api import build_api

    return build_api()


async def _serve_api(scope: Scope, receive: Receive, send: Send) -> None:
    """Built on first use, so that the first page does not wait for it."""
    api = _api() if _api.cache_info().currsize else await to_thread.run_sync(_api)
    await api(scope, receive, send)


@asynccontextmanager
async def _lifespan(opened: Site | None, _app: object) -> AsyncIterator[None]:
    host, port = config.get_option("server.address"), config.get_option("server.port")
    site = opened or open_site(Settings.from_environment(host or "0.0.0.0", port))
    print(_greeting(site), file=sys.stderr, flush=True)
    threading.Thread(target=_start_work, args=[site], daemon=True).start()
    try:
        yield
    finally:
        site.close()


def _start_work(site: Site) -> None:
    try:
        from uwdash.jobs.demo import start_demo

        import_module("pandas")
        site.runner.keep_resuming()
        if site.settings.demo:
            start_demo(site.runner)
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
    finally:
        _started.set()


def _greeting(site: Site) -> str:
    settings, workspace = site.settings, f"Workspace: {site.workspace.folder}"
    if not settings.shared:
        return f"uwdash is at {direct_url(settings, settings.host)}\n{workspace}"
    return (
        f"uwdash is at {shared_url(settings)}\n{workspace}\n"
        "Everyone needs a key. `uwdash keys` shows the two keys of this workspace."
    )
