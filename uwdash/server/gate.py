"""The one check in front of everything: pages, static files, the WebSocket, the API and media."""

from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders, QueryParams
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from uwdash.server import origins, sign_in
from uwdash.ui.site import ACCESS_HEADER, KEY_PARAMETER, ORIGIN_HEADER, SIGN_IN_PARAMETER, site

POLICY_VIOLATION = 1008
RESPONSE_HEADERS = {
    "content-security-policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}
# Streamlit has no setting that removes these routes.
UNUSED_ROUTES = ("/_stcore/agent", "/_stcore/metrics", "/_stcore/upload_file", "/auth/")


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        linked_key = _take_linked_key(scope)
        request = HTTPConnection(_without_base_path(scope))
        if scope["type"] == "websocket":
            return await self._serve_socket(request, receive, send)
        answer = await self._answer(Request(request.scope, receive), linked_key)
        return await answer(request.scope, receive, _with_headers(send))

    async def _answer(self, request: Request, linked_key: str) -> ASGIApp:
        settings = site().settings
        if reason := _foreign_reason(request):
            return _refusal(403, reason)
        if not request.scope["path"]:
            query = urlencode([*request.query_params.multi_items(), *_key_pair(linked_key)])
            return RedirectResponse(f"{settings.base_path}/?{query}".rstrip("?"))
        if not origins.needs_key(request, settings):
            _mark(request, "local")
        elif refusal := await _check_key(request, linked_key):
            return refusal
        if request.scope["path"].startswith(UNUSED_ROUTES):
            return _refusal(404, "There is nothing at this address.")
        return self.app

    async def _serve_socket(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        keyed = origins.needs_key(request, site().settings)
        key = sign_in.bearer_key(request) or sign_in.cookie_key(request)
        access = site().keys.role_of(key) if keyed else "local"
        if _foreign_reason(request) or not access:
            return await send({"type": "websocket.close", "code": POLICY_VIOLATION})
        _mark(request, access)

        async def receive_while_valid() -> Message:
            message = await receive()
            if keyed and message["type"] == "websocket.receive" and not site().keys.role_of(key):
                await send({"type": "websocket.close", "code": POLICY_VIOLATION})
                return {"type": "websocket.disconnect", "code": POLICY_VIOLATION}
            return message

        return await self.app(request.scope, receive_while_valid, send)


def _foreign_reason(request: HTTPConnection) -> str | None:
    settings = site().settings
    if not (origins.needs_key(request, settings) or origins.has_local_host(request)):
        return "This server answers only at localhost. To share it, see `uwdash serve --help`."
    if origins.is_from_another_site(request, settings):
        return "Another site's page cannot use this server. Behind a proxy, set --public-url."
    return None


async def _check_key(request: Request, linked_key: str) -> Response | None:
    """Mark the request with its role, or give the answer that takes its place."""
    keys, cookie = site().keys, sign_in.cookie_key(request)
    in_browser = "text/html" in request.headers.get("accept", "")
    if SIGN_IN_PARAMETER in request.query_params:
        if request.method != "POST":
            return sign_in.form(request)
        if keys.role_of(typed := await sign_in.form_key(request)):
            return sign_in.remember(request, typed)
        return sign_in.form(request, sign_in.WRONG_KEY)
    if linked_key and origins.is_reading(request) and (in_browser or not origins.is_api(request)):
        # A colleague's link must not take away the edit key that this browser holds.
        for key in sorted((linked_key, cookie), key=lambda key: keys.role_of(key) != "edit"):
            if keys.role_of(key):
                return sign_in.remember(request, key)
    stated = sign_in.bearer_key(request) or linked_key
    if not (role := keys.role_of(stated or cookie)):
        problem = sign_in.WRONG_KEY if stated or cookie else ""
        if in_browser:
            return sign_in.form(request, problem)
        return _refusal(401, problem or "Send a key, in the header `Authorization: Bearer KEY`.")
    if origins.is_change(request) and role != "edit":
        return _refusal(403, "The view key cannot run, upload or delete. Use the edit key.")
    if origins.may_be_forged(request) and not stated:
        return _refusal(403, "For this call, send the header `Authorization: Bearer KEY`.")
    _mark(request, role)
    return None


def _refusal(status: int, message: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": message}, status, headers)


def _key_pair(key: str) -> list[tuple[str, str]]:
    return [(KEY_PARAMETER, key)] if key else []


def _take_linked_key(scope: Scope) -> str:
    """Removed from the server's own copy of the request, so that no access log can show it."""
    query = QueryParams(scope["query_string"])
    if KEY_PARAMETER in query:
        others = [pair for pair in query.multi_items() if pair[0] != KEY_PARAMETER]
        scope["query_string"] = urlencode(others).encode()
    return query.get(KEY_PARAMETER, "")


def _without_base_path(scope: Scope) -> Scope:
    """A proxy may pass the sub-path on, or remove it."""
    path = scope["path"]
    for base in (scope.get("root_path", ""), site().settings.base_path):
        path = path.removeprefix(base) if f"{path}/".startswith(f"{base}/") else path
    return {**scope, "path": path, "root_path": ""}


def _mark(request: HTTPConnection, access: str) -> None:
    headers = MutableHeaders(scope=request.scope)
    headers[ACCESS_HEADER] = access
    headers[ORIGIN_HEADER] = headers.get("origin", "")
    # It is checked. Streamlit would check it again, by asking another site for our address.
    del headers["origin"]


def _with_headers(send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(RESPONSE_HEADERS)
            del headers["access-control-allow-origin"]
            # A proxy's cache would hand one user's answer to people without a key.
            caching = headers.get("cache-control", "no-cache").replace("public", "private")
            headers["cache-control"] = caching if "private" in caching else f"private, {caching}"
        await send(message)

    return send_with_headers
