"""Where a request comes from: this machine, a proxy, one of our pages, or another site's."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from uwdash.ui.settings import Settings, is_loopback

PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-connecting-ip")
CHANGING_GETS = ("/api/run",)


def is_api(request: HTTPConnection) -> bool:
    return f"{request.scope['path']}/".startswith("/api/")


def is_reading(request: HTTPConnection) -> bool:
    return request.scope.get("method", "GET") in ("GET", "HEAD")


def is_change(request: HTTPConnection) -> bool:
    # Stripped, since a route's pattern also matches a path that ends with a line break.
    return not is_reading(request) or request.scope["path"].rstrip("/\n") in CHANGING_GETS


def needs_key(request: HTTPConnection, settings: Settings) -> bool:
    """Judged by the connection too, since another program may have chosen where we listen."""
    ends = (request.scope.get("server"), request.scope.get("client"))
    on_loopback = all(end and is_loopback(end[0]) for end in ends)
    return settings.shared or not on_loopback or _is_proxied(request)


def has_local_host(request: HTTPConnection) -> bool:
    """Another site can point a name of its own at this machine, but not one of these."""
    try:
        return is_loopback(urlsplit(f"//{request.headers.get('host', '')}").hostname)
    except ValueError:
        return False


def is_from_another_site(request: HTTPConnection, settings: Settings) -> bool:
    headers = request.headers
    if "origin" in headers and not _is_ours(headers["origin"], request, settings):
        return True
    # Another port of the same machine is "same-site", and is another site to us.
    if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return not _opens_a_page(request)
    referred = is_change(request) and "referer" in headers
    return referred and not _is_ours(headers["referer"], request, settings)


def may_be_forged(request: HTTPConnection) -> bool:
    """Over plain HTTP a browser does not say which site made it send a GET, cookies and all."""
    return is_reading(request) and is_change(request) and "sec-fetch-site" not in request.headers


def _is_proxied(request: HTTPConnection) -> bool:
    # An unconfigured nginx adds no header, but speaks a version that no browser does.
    old = request.scope.get("http_version") == "1.0"
    return old or any(name.startswith(PROXY_HEADERS) for name in request.headers)


def _opens_a_page(request: HTTPConnection) -> bool:
    """A click on a link, as opposed to an image, a frame, a form or a script."""
    headers = request.headers
    fetch = (headers.get("sec-fetch-mode"), headers.get("sec-fetch-dest", "document"))
    page = not is_api(request) or request.scope["path"] == "/api/docs"
    return fetch == ("navigate", "document") and page and is_reading(request)


def _is_ours(url: str, request: HTTPConnection, settings: Settings) -> bool:
    hosts = [request.headers.get(name, "") for name in ("host", "x-forwarded-host")]
    ours = {_authority(known) for known in (settings.public_url, *(f"//{h}" for h in hosts))}
    return _authority(url) in ours - {""}


def _authority(url: str) -> str:
    try:
        return urlsplit(url).netloc.lower().removesuffix(":80").removesuffix(":443")
    except ValueError:
        return ""
