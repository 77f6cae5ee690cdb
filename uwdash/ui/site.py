"""The running server as pages and routes see it: its workspace, its addresses, and who asks."""

import socket
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

import streamlit as st

from uwdash.errors import InputError
from uwdash.ui.settings import Settings, is_loopback
from uwdash.workspace import Workspace
from uwdash.workspace.keys import Keys

if TYPE_CHECKING:
    from uwdash.jobs.runner import Runner

# The server's gate writes these two on every request, over whatever the client sent.
ACCESS_HEADER = "x-uwdash-access"
"""`local` for this machine's own user, else the role of the key: `view` or `edit`."""
ORIGIN_HEADER = "x-uwdash-origin"
KEY_PARAMETER = "key"
SIGN_IN_PARAMETER = "sign-in"


class Site:
    def __init__(self, settings: Settings, served: bool = True) -> None:
        self.settings = settings
        self.served = served
        """False where a page is run with no server in front of it, as in a test."""
        self.workspace = Workspace(settings.workspace)
        self.keys = Keys(self.workspace.folder)
        self.video_folders: tuple[Path, ...] = tuple(
            folder.expanduser().resolve() for folder in settings.video_folders
        )
        self._runner: Runner | None = None
        self._lock = threading.Lock()

    @property
    def runner(self) -> Runner:
        # Loaded on first use, so that the server listens without waiting for it.
        from uwdash.jobs.runner import Runner

        with self._lock:
            self._runner = self._runner or Runner(self.workspace, self.settings.scheduler)
            return self._runner

    @property
    def local_only(self) -> bool:
        """Whether this browser's links work on this machine alone."""
        return not self.settings.shared and _access() in ("local", None)

    def close(self) -> None:
        if self._runner:
            self._runner.close()


_site: Site | None = None


def open_site(settings: Settings) -> Site:
    global _site
    _site = Site(settings)
    return _site


def site() -> Site:
    global _site
    _site = _site or Site(Settings.from_environment(), served=False)
    return _site


def can_change() -> bool:
    """Whether this browser may run, upload and delete."""
    return _access() in ("local", "edit") or not site().served


def require_change() -> None:
    """Call it before every change: a disabled button stops nobody."""
    if not can_change():
        raise InputError(
            "This link only lets you view. To make changes, sign in with the edit key."
        )


def route_url(path: str) -> str:
    """The address of one of our routes, such as `/api/videos`, for use inside a page."""
    return f"{site().settings.base_path}/{path.lstrip('/')}"


def sign_in_url() -> str:
    """Where a viewer can enter the edit key."""
    return route_url(f"?{SIGN_IN_PARAMETER}")


def share_url(page_path: str, params: Mapping[str, Any]) -> str:
    """A link for a colleague. Where a key is needed it carries the one that only views."""
    key = {} if site().local_only else {KEY_PARAMETER: site().keys.key("view")}
    query = urlencode({**params, **key}, doseq=True)
    return f"{_public_address()}/{page_path.lstrip('/')}{'?' if query else ''}{query}"


def direct_url(settings: Settings, host: str) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"


def shared_url(settings: Settings) -> str:
    """The address to give to colleagues, as far as the server can know it."""
    everywhere = settings.host in ("0.0.0.0", "::")
    host = socket.gethostname() if everywhere else settings.host
    return settings.public_url.rstrip("/") or direct_url(settings, host)


def _public_address() -> str:
    settings, origin = site().settings, st.context.headers.get(ORIGIN_HEADER)
    useless = settings.shared and is_loopback(urlsplit(origin or "").hostname)
    return shared_url(settings) if settings.public_url or useless or not origin else origin


def _access() -> str | None:
    return st.context.headers.get(ACCESS_HEADER)
