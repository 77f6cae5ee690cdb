"""The upload box and the keys, in a browser, directly and behind a proxy."""

import sys
from pathlib import Path

import pytest

from tests.browser.driving import visit
from tests.server.proxies import bare_proxy, nginx
from tests.server.running import free_port, wait_until

expect = pytest.importorskip("playwright.sync_api").expect

UPLOAD_APP = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("upload_app.py"))


def choose(page, **sizes):
    files = [
        {"name": n, "mimeType": "video/mp4", "buffer": bytes(size)} for n, size in sizes.items()
    ]
    page.locator("[rendered]").get_by_label("Videos").set_input_files(files)


def stored(server):
    return sorted(file.name for file in server.workspace.folder.glob("videos/*/*"))


def test_files_are_streamed_listed_and_removed(start_server, page, tmp_path):
    server = start_server(tmp_path / "workspace", command=UPLOAD_APP)
    visit(page, server.url)
    expect(page.get_by_text(f"Link: {server.url}/?a=b+c", exact=True)).to_be_visible()
    choose(page, **{"<b>x.mp4": 5_000_000, "notes.txt": 1, "é魚.MP4": 7})
    expect(page.get_by_text("Arrived: [('_b_x.mp4', 5000000), ('é魚.MP4', 7)]")).to_be_visible()
    expect(page.get_by_text("Choose one of these kinds of file: .mp4")).to_be_visible()
    page.get_by_label("Remove _b_x.mp4").click()
    expect(page.get_by_text("Arrived: [('é魚.MP4', 7)]")).to_be_visible()
    wait_until(lambda: stored(server) == ["é魚.MP4"])


def test_an_upload_goes_on_while_the_user_looks_elsewhere(start_server, page, tmp_path):
    server, held = start_server(tmp_path / "workspace", command=UPLOAD_APP), []
    visit(page, server.url)
    page.route("**/uploads?*", lambda route: held.append(route))
    choose(page, **{"a.mp4": 9})
    page.get_by_text("Elsewhere").click()
    expect(page.get_by_label("Videos")).to_have_count(0)
    with page.expect_request_finished(lambda request: "filename" in request.url):
        held.pop().continue_()
    page.get_by_text("Elsewhere").click()
    expect(page.get_by_text("Arrived: [('a.mp4', 9)]")).to_be_visible()


def test_another_sites_page_cannot_start_a_run(demo_server, new_page):
    call = f"{demo_server.url}/api/run?video_link=none"
    page = new_page(expected="40[34]")
    page.set_content(f'<a href="{call}">Click</a>')
    with page.expect_response(call) as answer:
        page.get_by_role("link").click()
    assert answer.value.status == 403
    # Typed by the user, the same address reaches the API.
    assert page.goto(call).status == 404


@pytest.mark.parametrize("proxy", [bare_proxy, nginx])
def test_a_lab_shares_it_under_a_sub_path(start_server, new_page, tmp_path, proxy):
    port = free_port()
    public = f"http://localhost:{port}/uwdash"
    env = {"UWDASH_PUBLIC_URL": public}
    with proxy(port, upstream := free_port(), tmp_path):
        server = start_server(tmp_path / "workspace", port=upstream, command=UPLOAD_APP, env=env)
        editor = new_page(expected="401")
        editor.goto(f"{public}/")
        editor.get_by_label("Key").fill(server.keys.key("edit"))
        editor.get_by_role("button", name="Sign in").click()
        expect(editor.get_by_text("Can change: True")).to_be_visible()
        choose(editor, **{"a.mp4": 3_000_000})
        expect(editor.get_by_text("Arrived: [('a.mp4', 3000000)]")).to_be_visible()
        link = editor.get_by_text("Link: ").inner_text().removeprefix("Link: ")
        assert link == f"{public}/?a=b+c&key={server.keys.key('view')}"

        viewer = new_page(expected="401|WebSocket")
        viewer.set_content(f'<a href="{link}">From a colleague</a>')
        viewer.get_by_role("link").click()
        expect(viewer.get_by_text("Can change: False")).to_be_visible()
        expect(viewer.get_by_label("Videos")).to_be_disabled()
        assert viewer.url == f"{public}/?a=b+c"
        assert "view-" not in viewer.evaluate("document.cookie")

        server.keys.rotate("view")
        with viewer.expect_response(lambda response: response.status == 401):
            viewer.get_by_role("button", name="Again").click()
        viewer.reload()
        expect(viewer.get_by_role("alert")).to_contain_text("not valid")
        for page in (viewer, editor):
            page.close()
    assert server.keys.key("edit") not in server.log


def test_the_dashboard_works_under_a_sub_path(start_server, demo_copy, page, tmp_path):
    port = free_port()
    public = f"http://localhost:{port}/uwdash"
    server = start_server(demo_copy, "--public-url", public)
    with bare_proxy(port, server.port, tmp_path):
        visit(page, f"{public}/coverage?key={server.keys.key('edit')}")
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        page.get_by_role("button", name="Copy link").click()
        link = page.get_by_label("Link to this view")
        expect(link).to_be_visible()
        assert link.input_value().startswith(f"{public}/coverage?")
        assert server.keys.key("view") in link.input_value()
        assert "edit-" not in link.input_value() and "key=" not in page.url
        page.close()
