import json
import re
import stat
import subprocess
import sys

import httpx
import pytest
from starlette.requests import HTTPConnection
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.server.running import PATIENCE, ROOT
from uwdash.server.origins import needs_key
from uwdash.ui.settings import Settings

BROWSER = {"Accept": "text/html"}
CLICK = BROWSER | {
    "Sec-Fetch-Site": "cross-site",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Dest": "document",
}
# In a process of its own, since building the app sets Streamlit's options for good.
LIST_ROUTES = """
import json
from fastapi.routing import iter_route_contexts
from app import app
from uwdash.server.api import build_api
ours = [("/api" + route.path, route.methods) for route in iter_route_contexts(build_api().routes)]
others = [(r.path, getattr(r, "methods", None)) for r in app._build_starlette_app().routes]
table = [(method, path) for path, methods in ours + others for method in methods or ["GET"]]
print(json.dumps(table))
"""


@pytest.fixture(scope="module")
def routes():
    """Every method and path that the app has, ours and Streamlit's."""
    table = json.loads(subprocess.check_output([sys.executable, "-c", LIST_ROUTES], cwd=ROOT))
    found = [(method, re.sub(r"\{.*?\}", "1", path) or "/") for method, path in table]
    known = {
        ("GET", "/api/run"),
        ("POST", "/api/uploads"),
        ("GET", "/_stcore/stream"),
        ("GET", "/"),
    }
    assert known <= set(found)
    return [*found, ("GET", "/species"), ("GET", "/favicon.png")]


def statuses(server, routes, headers, base=""):
    return {
        (method, path): server.client.request(method, base + path, headers=headers).status_code
        for method, path in routes
    }


def socket_of(server, **headers):
    url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    return connect(url, additional_headers=headers, proxy=None, open_timeout=PATIENCE)


def fresh_client(server, **headers):
    """Sends its cookies by hand, since they are marked for HTTPS."""
    return httpx.Client(base_url=server.url, headers=BROWSER | headers, trust_env=False)


def cookie_of(response):
    return response.headers["set-cookie"].partition(";")[0]


@pytest.mark.parametrize("base", ["", "/uwdash"])
@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer wrong"}, {"X-Uwdash-Access": "local"}]
)
def test_with_no_key_every_route_refuses(shared, routes, headers, base):
    assert set(statuses(shared, routes, headers, base).values()) == {401}


def test_the_view_key_reads_everything_and_changes_nothing(shared, routes):
    for (method, path), status in statuses(shared, routes, shared.bearer("view")).items():
        changes = method not in ("GET", "HEAD") or path == "/api/run"
        assert (status == 403) == changes and status != 401, (method, path, status)


def test_the_edit_key_passes_every_route_of_the_api(shared, routes):
    ours = [route for route in routes if route[1].startswith("/api/")]
    answers = statuses(shared, ours, shared.bearer("edit"))
    assert {route: s for route, s in answers.items() if s in (401, 403) or s >= 500} == {}


@pytest.mark.parametrize("path", ["/api/run/", "/api/r%75n", "/api/run%0A", "/uwdash/api/run"])
def test_no_spelling_of_the_one_call_is_open_to_viewers(shared, path):
    assert shared.client.get(path, headers=shared.bearer("view")).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "script"},
        CLICK | {"Sec-Fetch-Dest": "iframe"},
    ],
)
def test_on_loopback_every_route_refuses_another_site(local, routes, headers):
    assert set(statuses(local, routes, headers).values()) == {403}


def test_a_click_on_a_link_opens_a_page_but_runs_nothing(local):
    assert local.client.get("/species?iou=0.5", headers=CLICK).status_code == 200
    assert local.client.get("/api/docs", headers=CLICK).status_code == 200
    assert local.client.get("/api/run?video_link=a", headers=CLICK).status_code == 403
    old_browser = {"Referer": "https://other.example/"}
    assert local.client.get("/api/run?video_link=a", headers=old_browser).status_code == 403


def test_loopback_needs_no_key_under_any_of_its_names(local):
    for host in ("localhost", "127.0.0.1", "[::1]"):
        headers = {"Host": f"{host}:{local.port}", "Origin": f"http://{host}:{local.port}"}
        assert local.client.get("/api/videos", headers=headers).status_code == 200


@pytest.mark.parametrize("header", ["X-Forwarded-For", "X-Forwarded-Host", "Forwarded", "Via"])
def test_a_request_through_a_proxy_needs_a_key_even_on_loopback(local, header):
    proxied = {header: "127.0.0.1"}
    assert local.client.get("/api/videos", headers=proxied).status_code == 401
    assert local.client.get("/api/videos", headers=proxied | local.bearer("view")).is_success


@pytest.mark.parametrize(
    ("host", "server", "client", "version", "needed"),
    [
        ("127.0.0.1", "127.0.0.1", "127.0.0.1", "1.1", False),
        ("localhost", "::ffff:127.0.0.1", "::1", "1.1", False),
        ("0.0.0.0", "127.0.0.1", "127.0.0.1", "1.1", True),
        ("", "127.0.0.1", "127.0.0.1", "1.1", True),
        ("127.0.0.1", "192.0.2.1", "127.0.0.1", "1.1", True),
        ("127.0.0.1", "127.0.0.1", "192.0.2.7", "1.1", True),
        ("127.0.0.1", "/run/uwdash.sock", None, "1.1", True),
        ("127.0.0.1", "127.0.0.1", "127.0.0.1", "1.0", True),
    ],
)
def test_any_other_address_needs_a_key(host, server, client, version, needed):
    ends = {"server": (server, 1), "client": client and (client, 2)}
    request = HTTPConnection({"type": "http", "headers": [], "http_version": version, **ends})
    assert needs_key(request, Settings(host=host)) == needed


def test_the_websocket_is_checked(local, shared):
    foreign = {"Origin": "http://localhost:1"}
    for server, headers in [
        (local, foreign),
        (shared, {}),
        (shared, foreign | shared.bearer("edit")),
    ]:
        with pytest.raises(InvalidStatus, match="403"):
            socket_of(server, **headers)
    for server, headers in [
        (local, {"Origin": local.url}),
        (shared, {"Origin": "https://lab.example"} | shared.bearer("view")),
    ]:
        with socket_of(server, **headers) as opened:
            assert opened.ping().wait(PATIENCE)


def test_a_key_in_a_link_becomes_a_cookie_and_leaves_the_address(shared):
    key = shared.keys.key("view")
    with fresh_client(shared) as client:
        answer = client.get(f"/uwdash/species?run=a&key={key}&run=b%26c", headers=CLICK)
        assert (answer.status_code, answer.headers["location"]) == (
            303,
            "./species?run=a&run=b%26c",
        )
        attributes = set(answer.headers["set-cookie"].split("; "))
        assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/uwdash/"} <= attributes
        assert client.get("/uwdash/species", headers={"Cookie": cookie_of(answer)}).is_success
        assert client.get(f"/uwdash?key={key}").headers["location"] == f"/uwdash/?key={key}"
    assert key not in shared.log


def test_the_form_signs_in_and_a_view_link_does_not_sign_an_editor_out(shared):
    with fresh_client(shared) as client:
        form = client.get('/species?name="><b>')
        assert form.status_code == 401 and "<form" in form.text and "<b>" not in form.text
        assert "not valid" in client.post("/species?sign-in", data={"key": "é"}).text
        signed = client.post("/species?a=1&sign-in", data={"key": f" {shared.keys.key('edit')}\n"})
        assert signed.headers["location"] == "./species?a=1"
        editor = {"Cookie": cookie_of(signed)}
        assert (
            cookie_of(client.get(f"/?key={shared.keys.key('view')}", headers=editor))
            == editor["Cookie"]
        )
        assert client.post("/api/uploads/check?size=0", headers=editor).status_code == 204
        # Over plain HTTP, this is all that a link on another site would send.
        assert client.get("/api/run?video_link=a", headers=editor).status_code == 403


def test_rotating_a_key_ends_its_sessions_and_spares_the_other(shared):
    viewer, editor = shared.bearer("view"), shared.bearer("edit")
    with socket_of(shared, **viewer) as session:
        command = ["keys", "--workspace", str(shared.workspace.folder), "--rotate", "view"]
        shown = subprocess.check_output([sys.executable, "-m", "uwdash", *command], text=True)
        session.send(b"")
        with pytest.raises(ConnectionClosed, match="1008"):
            session.recv(PATIENCE)
    assert shown.split() == ["view:", shared.keys.key("view"), "edit:", shared.keys.key("edit")]
    assert shared.client.get("/api/videos", headers=viewer).status_code == 401
    assert shared.client.get("/api/videos", headers=editor).status_code == 200
    assert shared.client.get("/api/videos", headers=shared.bearer("view")).status_code == 200
    assert "Traceback" not in shared.log


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_keys_are_private(shared):
    assert shared.keys.key("view") != shared.keys.key("edit")
    for path in (shared.keys.folder, *shared.keys.folder.iterdir()):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    assert shared.keys.key("edit") not in shared.log


def test_no_answer_can_be_framed_or_kept_by_a_proxy(local, shared):
    script = re.search(r'src="\.(/static/.*?)"', local.client.get("/").text)[1]
    answers = [local.client.get(path) for path in ("/", script, "/api/videos", "/_stcore/health")]
    for answer in (*answers, shared.client.get("/", headers=BROWSER)):
        assert answer.headers["x-frame-options"] == "DENY"
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        assert "private" in answer.headers["cache-control"]
        assert "access-control-allow-origin" not in answer.headers


def test_what_streamlit_offers_and_we_do_not_use_is_closed(local):
    for path in ("/_stcore/metrics", "/_stcore/agent/openapi.json", "/auth/login"):
        assert local.client.get(path).status_code == 404
