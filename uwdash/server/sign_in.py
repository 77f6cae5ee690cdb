"""How a key arrives, in a header, a link or a form, and how a browser keeps it in a cookie."""

from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qs, quote, urlencode

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from uwdash.hashing import hash_of
from uwdash.ui.site import KEY_PARAMETER, SIGN_IN_PARAMETER, site

FORM = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
FORM_BYTES = 4096
COOKIE_SECONDS = 90 * 24 * 3600
WRONG_KEY = "That key is not valid. It may have been replaced by a new one."


def bearer_key(request: HTTPConnection) -> str:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def cookie_key(request: HTTPConnection) -> str:
    return request.cookies.get(_cookie_name(), "")


async def form_key(request: Request) -> str:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > FORM_BYTES:
            return ""
    return parse_qs(body.decode("latin-1")).get(KEY_PARAMETER, [""])[0].strip()


def form(request: HTTPConnection, problem: str = "", status: int = 401) -> Response:
    action = _same_page(request, (SIGN_IN_PARAMETER, ""))
    return HTMLResponse(FORM.substitute(action=escape(action), problem=escape(problem)), status)


def remember(request: HTTPConnection, key: str) -> Response:
    """Keep the key in a cookie, and go to the same address without it."""
    settings = site().settings
    schemes = (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
    response = RedirectResponse(_same_page(request), 303, {"cache-control": "no-store"})
    response.set_cookie(
        _cookie_name(),
        key,
        max_age=COOKIE_SECONDS,
        path=f"{settings.base_path}/",
        secure="https" in schemes or settings.public_url.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


def _cookie_name() -> str:
    # Browsers share cookies between the ports of a machine, and so between its workspaces.
    return f"uwdash-{hash_of(str(site().workspace.folder))[:8]}"


def _same_page(request: HTTPConnection, *more: tuple[str, str]) -> str:
    """Relative, so that it is right behind any proxy and can lead to no other site."""
    kept = [pair for pair in request.query_params.multi_items() if pair[0] != SIGN_IN_PARAMETER]
    query = urlencode([*kept, *more])
    return f"./{quote(request.scope['path'].rpartition('/')[2])}{'?' if query else ''}{query}"
