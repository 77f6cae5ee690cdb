"""Links and saved views restore what was seen, whatever has happened to the workspace since."""

import re
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

import pytest

from tests.browser.driving import settle
from tests.browser.results import copy_link, csv_of, expect, findings, open_tab, open_view, pick
from tests.dashboard.boards import add_made
from tests.workspace.samples import request
from uwdash.jobs.runner import Runner
from uwdash.workspace import Workspace
from uwdash.workspace.bundle import import_bundle
from uwdash.workspace.cleanup import delete, run_deletion
from uwdash.workspace.library import change_video, set_truth
from uwdash.workspace.results import truth_of


@pytest.fixture
def runner(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    change_video(workspace, add_made(workspace, "reef"), tags=["benthic"])
    add_made(workspace, "slope", seed=2)
    with Runner(workspace) as runner:
        runner.run(request("bytetrack", "sort", videos=("reef", "slope")))
        yield runner


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()


def test_links_outlive_a_restart_a_rename_new_runs_and_newer_truth(runner, start_server, new_page):
    workspace, links = runner.workspace, {}
    server = start_server(workspace)
    page = open_view(new_page(), server.url)
    pick(page, "Tag", "benthic")
    expect(page.get_by_text("truth version 1, frames 1-120")).to_be_visible()
    page.get_by_role("button", name="Scoring").click()
    page.get_by_label("IoU threshold", exact=True).fill("0.7")
    page.keyboard.press("Enter")
    expect(page.get_by_text("IoU 0.7")).to_be_visible()
    page.keyboard.press("Escape")
    open_tab(page, "Two runs", "paired-comparison")
    links["paired-comparison"] = csv_of(page, "paired-comparison"), copy_link(page)
    assert page.evaluate("navigator.clipboard.readText()") == links["paired-comparison"][1]
    expect(page.get_by_text("It works only on this computer.")).to_be_visible()

    go_to(page, "Coverage")
    open_tab(page, "Each animal", "animals")
    expect(page.get_by_text("IoU 0.7")).to_be_visible()
    expect(page.locator(".st-key-view-videos")).to_contain_text("reef")
    expect(page.locator(".st-key-view-tag").get_by_role("combobox")).to_have_value("benthic")
    pick(page, "Order", "Least covered")
    page.wait_for_url(re.compile("order=coverage"))
    links["animals"] = csv_of(page, "animals"), page.url

    go_to(page, "Counts")
    open_tab(page, "Line crossings", "crossings")
    box = page.get_by_role("img", name="The counting line").bounding_box()
    for step, (x, y) in enumerate([(0.1, 0.25), (0.5, 0.25)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        (page.mouse.up if step else page.mouse.down)()
    expect(page.get_by_label("To x")).to_have_value(re.compile("^4(79|80|81)$"))
    links["crossings"] = csv_of(page, "crossings"), copy_link(page)
    page.context.close()
    server.stop()

    reef = change_video(workspace, workspace.video("reef"), name="renamed")
    truth = truth_of(workspace, workspace.basis(reef))
    set_truth(workspace, reef, truth[truth.id > 4])
    runner.run(request("ocsort", videos=("renamed",)))
    start_server(workspace, port=server.port)
    for name, (table, link) in reversed(links.items()):
        fresh = open_view(new_page(), link)
        assert csv_of(fresh, name).equals(table)
        expect(fresh.get_by_text("Newer truth exists for renamed. Newer runs: 1.")).to_be_visible()
        expect(fresh.get_by_test_id("stAlertContentWarning")).to_have_count(0)
    assert len(csv_of(fresh, "leaderboard")) == 2
    fresh.get_by_role("button", name="Show the latest").click()
    expect(fresh.get_by_text("truth version 2")).to_be_visible()
    expect(fresh.get_by_test_id("stProgress")).to_have_count(0)
    assert len(csv_of(fresh, "leaderboard")) == 3


def test_a_link_to_something_missing_says_so(runner, start_server, page):
    server = start_server(runner.workspace)
    link = copy_link(open_view(page, server.url))
    values = parse_qs(urlsplit(link).query)
    assert (values["iou"], values["protocol"], values["tab"]) == (
        ["0.5"],
        ["trackeval"],
        ["scores"],
    )
    open_view(page, f"{server.url}/coverage?tab=animals&run=gone&iou=7&what=*x*")
    for text in ("asks for “gone” under Run", "asks for “7” under IoU", "of the link: what = *x*"):
        expect(page.get_by_text(text)).to_be_visible()
    open_view(page, f"{server.url}/?videos=abc")
    expect(page.get_by_text("asks for “abc” under Videos")).to_be_visible()
    open_view(page, f"{server.url}/?pin=abc")
    expect(page.get_by_text("does not hold the runs of this link")).to_be_visible()
    page.get_by_role("button", name="Show what is here").click()
    expect(findings(page)).to_be_visible()
    workspace = runner.workspace
    delete(workspace, run_deletion(workspace, workspace.runs(workspace.video("reef"))[:1]))
    open_view(page, link)
    expect(page.get_by_text("have since been deleted: 1.")).to_be_visible()
    expect(page.get_by_text("Not run on reef")).to_be_visible()


def test_saved_views_reloading_and_plain_http(runner, start_server, new_page):
    server = start_server(runner.workspace)
    page = new_page()
    # As on a plain http address other than localhost.
    page.add_init_script(
        "window.board = navigator.clipboard; delete Navigator.prototype.clipboard;"
    )
    open_view(page, f"{server.url}/counts?tab=species")
    table = csv_of(page, "count-errors-by-species")
    page.evaluate("window.uwdashView = {dead_band: 12}")
    link = copy_link(page)
    assert link.endswith("&dead_band=12")
    assert page.evaluate("board.readText()") == link
    page.evaluate("delete window.uwdashView")
    page.get_by_role("button", name="Saved views").click()
    page.get_by_label("Name of this view").fill("*Figure* 2")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="*Figure* 2")).to_be_visible()

    other = open_view(new_page(), server.url)
    runner.run(request("ocsort", videos=("reef", "slope")))
    other.wait_for_url(re.compile("pin="))
    other.reload()
    expect(other.locator(".st-key-wide-chart-scores").get_by_text("OC-SORT")).to_be_visible()
    other.get_by_role("button", name="Saved views").click()
    other.get_by_role("button", name="*Figure* 2").click()
    assert csv_of(other, "count-errors-by-species").equals(table)
    expect(other.get_by_text("Newer runs: 2.")).to_be_visible()
    other.reload()
    assert csv_of(other, "count-errors-by-species").equals(table)
    expect(other.get_by_text("Newer runs: 2.")).to_be_visible()


def test_a_link_works_in_a_workspace_that_imported_the_bundle(runner, start_server, page, tmp_path):
    server = start_server(runner.workspace)
    table, link = csv_of(open_view(page, server.url), "leaderboard"), copy_link(page)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the bundle").click()
    import_bundle(theirs := Workspace(tmp_path / "theirs"), started.value.path())
    open_view(page, link.replace(server.url, start_server(theirs).url))
    assert csv_of(page, "leaderboard").equals(table)


def test_an_empty_page_fills_in_by_itself(start_server, page, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    open_view(page, start_server(workspace).url)
    expect(page.get_by_text("This workspace has no videos yet.")).to_be_visible()
    add_made(workspace, "reef", truth=False)
    expect(page.get_by_text("No tracker has run")).to_be_visible()
    with Runner(workspace) as runner:
        runner.run(request("sort"))
        expect(page.get_by_text("These videos have no truth")).to_be_visible()
        page.get_by_role("link", name="See the counts").click()
        assert csv_of(page, "counts")["Individuals"].iloc[-1] > 0
        go_to(page, "Compare")
        settle(page)
        add_made(workspace, "slope", seed=2)
        runner.run(request("sort", videos=("slope",)))
    expect(findings(page)).to_contain_text("SORT has a HOTA of")


def test_a_link_keeps_its_choices_when_the_controls_load_late(start_server, page, tmp_path):
    """On a slow line, the page is drawn again before the code of its controls has arrived."""
    workspace, held = Workspace(tmp_path / "workspace"), []
    video = add_made(workspace, "reef")
    asked = {"videos": video.id, "iou": "0.7", "protocol": "motmetrics", "match_species": "true"}
    controls = re.compile(r"/(Multiselect|NumberInput|Selectbox|Checkbox)\.[^/]*js$")
    page.route(controls, lambda route: held.append(route))
    page.goto(f"{start_server(workspace).url}/?{urlencode(asked)}")
    expect(page.get_by_text("No tracker has run")).to_be_visible()
    with Runner(workspace) as runner:
        runner.run(request("sort"))
    expect(findings(page)).to_contain_text("SORT has a HOTA of")
    assert held
    page.unroute(controls)  # This lets the held requests go on.
    expect(page.get_by_test_id("stMultiSelect").first).to_contain_text("reef")
    page.get_by_role("button", name="Scoring").click()
    expect(page.get_by_role("spinbutton", name="IoU threshold")).to_have_value("0.70")
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="Two runs").click()
    expect(page).to_have_url(re.compile("tab=pair"))
    assert asked.items() <= dict(parse_qsl(urlsplit(copy_link(page)).query)).items()
