"""From the chart to a species, to a crop, to the frame."""

import re

import pandas as pd
import pytest

from tests.browser.driving import visit
from tests.browser.handling import pick, press
from tests.browser.results import copy_link, csv_of, expect, findings, open_tab, open_view
from tests.browser.watching import at_frame, click_bar, lane_totals, species_chart, values_of
from tests.dashboard.boards import HOSTILE, add_boxes, board_of
from tests.dashboard.mistakes import TRACKS, add_planted, all_named, stays
from tests.server.running import PATIENCE, Server, wait_until
from uwdash.workspace.library import add_results
from uwdash.workspace.records import Flag
from uwdash.workspace.results import score_table

KINDS = {"False positives": "false positive", "Misses": "miss", "Identity switches": "switch"}
ALL_LOADED = "all => Promise.all(all.map(one => one.decode().then(() => one.naturalWidth)))"


@pytest.fixture(scope="module")
def server(tmp_path_factory, public_data):
    folder = tmp_path_factory.mktemp("species") / "workspace"
    with Server(folder, "--video-folder", public_data) as server:
        yield server


def events_of(entry):
    tables = (score_table(entry.workspace, result.score, "events") for result in entry.results)
    return pd.concat(tables, keys=[result.video.id for result in entry.results], names=["video"])


def by_species(events, kind):
    return events[events["kind"] == kind]["species"].astype(str).value_counts().to_dict()


def drawn(page):
    return {name: count for name, count in species_chart(page).items() if count}


def card_counts(page):
    return [int(text.split()[0]) for text in page.locator(".card .count").all_inner_texts()]


def test_three_clicks_from_the_chart_to_the_frame(demo_server, new_page):
    events = events_of(board_of(demo_server.workspace).ranked[0])
    page = open_view(new_page(), f"{demo_server.url}/species")
    chart = drawn(page)
    assert chart == by_species(events, "false positive")
    name = next(iter(chart))
    false = events[(events["kind"] == "false positive") & (events["species"] == name)]
    tracks = false.groupby(["video", "track"]).size().sort_values(ascending=False)

    click_bar(page, "errors-by-species", 0)
    expect(page.get_by_text(f"Tracks with false positives: {len(tracks)}")).to_be_visible()
    expect(page.locator(".card .species")).to_have_text([name] * min(len(tracks), 24))
    assert card_counts(page) == tracks.head(24).tolist()
    assert set(page.locator(".card img").evaluate_all(ALL_LOADED)) == {256}
    causes = page.locator(".st-key-chart-errors-by-cause .bartext").all_text_contents()
    assert [int(n.replace(",", "")) for n in causes] == list(
        false["cause"].value_counts(sort=False)
    )
    species_link, cards = copy_link(page), page.locator(".card").all_inner_texts()

    first = page.locator(".card").first
    track = int(first.locator("b").inner_text().split()[1])
    frame = int(re.search(r"frame=(\d+)", first.locator("img").get_attribute("src"))[1])
    first.locator("img").click()
    at_frame(page, frame)
    expect(page.locator(".story")).to_contain_text(f"Track {track} · {name}")
    review_link = copy_link(page)
    own = events.loc[values_of(review_link)["video"]]
    here = own[own["frame"] == frame]
    assert here[here["track"] == track]["kind"].tolist() == ["false positive"]
    in_frame = [int(n) for n in re.findall(r"\d+", page.locator(".counts").inner_text())]
    assert in_frame == here["kind"].value_counts(sort=False).tolist()
    assert lane_totals(page) == own["kind"].value_counts(sort=False).tolist()[1:]
    page.context.close()

    fresh = open_view(new_page(), review_link)
    at_frame(fresh, frame)
    expect(fresh.locator(".story")).to_contain_text(f"Track {track} · {name}")
    open_view(fresh, species_link)
    expect(fresh.locator(".card")).to_have_text(cards, use_inner_text=True)
    expect(fresh.get_by_test_id("stAlert")).to_have_count(0)


def test_every_section_counts_as_the_events_do(demo_server, page):
    board = board_of(demo_server.workspace)
    events = events_of(board.ranked[0])
    open_view(page, f"{demo_server.url}/species?tab=scores")
    table = csv_of(page, "scores-by-species").set_index("Species")
    for title, kind in (KINDS | {"Found": "match"}).items():
        assert table[title][table[title] > 0].to_dict() == by_species(events, kind)
    open_tab(page, "Confusion", "confusion")
    assert csv_of(page, "confusion")["Boxes"].sum() == (events["kind"] != "switch").sum()
    open_tab(page, "By run", "species-by-run")
    totals = csv_of(page, "species-by-run").groupby("Run")["False positives"].sum()
    assert totals.to_dict() == {entry.label: entry.metrics["fp"] for entry in board.ranked}

    page.get_by_test_id("stTopNavLink").filter(has_text="Compare").click()
    name = findings(page).locator("em").inner_text()
    findings(page).get_by_role("button").first.click()
    expect(page.locator(".card .species").first).to_have_text(name)

    open_view(page, f"{demo_server.url}/species?kind=fn")
    assert drawn(page) == by_species(events, "miss")
    missed = events[events["kind"] == "miss"].groupby(["video", "animal"]).size()
    page.get_by_role("button", name="Next cards").click()
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert card_counts(page) == sorted(missed, reverse=True)[24:48]

    page.get_by_role("radio", name="Identity switches").click()
    expect(page.get_by_text("Animals that changed track")).to_be_visible()
    expect(page.locator(".card .count").first).to_contain_text("switch")
    page.locator(".card .open").first.click()
    expect(page.locator(".counts")).to_contain_text(re.compile("· [1-9] switch"))
    expect(page.locator(".story")).to_contain_text("Animal")


def test_flags_export_and_users_text_stays_text(server, page):
    rows = [(n, name, 1, 10 + n, 100 * n, 0) for n, name in enumerate(HOSTILE, 1)]
    video = add_boxes(server.workspace, " ".join(HOSTILE[:4]), stays(*rows))
    add_results(server.workspace, video, HOSTILE[4], stays(*((*row[:5], 300) for row in rows)))
    open_view(page, f"{server.url}/species?videos={video.id}")
    assert species_chart(page) == {row[1]: row[3] for row in rows}
    expect(page.locator(".card .species")).to_have_text(HOSTILE[::-1])

    def check():
        assert page.locator("img[src*='x.png'], .katex, a[href*='x.org']").count() == 0
        assert page.locator("b, tspan[style*=bold]").get_by_text("x", exact=True).count() == 0

    # While somebody else writes to the workspace, changes pile up. The last one must stand.
    with server.workspace.catalog.lock:
        for flag in page.get_by_label("Real animal").all()[1:4]:
            flag.check()
        for note in ("a", "b", "c", "d", "=2+2"):
            page.locator(".card").nth(1).get_by_role("textbox").fill(note)
            page.keyboard.press("Enter")
    flags = server.workspace.catalog.all
    wait_until(lambda: sorted(flag.note for flag in flags(Flag).values()) == ["", "", "=2+2"])
    click_bar(page, "errors-by-species", 3)
    expect(page.locator(".card .species")).to_have_text([HOSTILE[2]])
    expect(page.get_by_label("Real animal")).to_be_checked()
    expect(page.get_by_text(f"{HOSTILE[2]} has 13")).to_be_visible()
    check()
    sections = {"By run": "species-by-run", "Scores": "scores-by-species", "Confusion": "confusion"}
    for title, shows in sections.items():
        open_tab(page, title, shows)
        page.locator("g.ytick").first.wait_for()
        check()

    open_tab(page, "Flagged", "flagged-tracks")
    exported = csv_of(page, "flagged-tracks").set_index("Track")
    assert exported["Species"].to_dict() == {3: HOSTILE[2], 4: HOSTILE[3], 5: "'=1+1"}
    assert exported.loc[5, ["Note", "Last frame", "x1"]].tolist() == ["'=2+2", 15, 500]
    check()
    pick(page, "dealt with", "track 4")
    press(page, "Remove these flags")
    wait_until(lambda: {flag.track_id for flag in flags(Flag).values()} == {3, 5})


def test_a_detector_that_only_says_fish(server, page):
    video = add_planted(server.workspace, "weir", tracks=all_named(TRACKS, "fish"))
    open_view(page, f"{server.url}/species?videos={video.id}")
    assert drawn(page) == {"Eel": 33, "(no animal)": 10}
    click_bar(page, "errors-by-cause", 1)
    expect(page.locator(".card .count")).to_have_text(["3 false boxes"])
    page.get_by_text("By nearest true species").click()
    expect(page.locator(".ytick").first).to_have_text("fish")
    assert drawn(page) == {"fish": 43}
    page.locator(".st-key-chart-errors-over-time .trace.bars").nth(1).locator(".point").nth(
        6
    ).click(force=True)
    at_frame(page, 31)


def test_from_two_real_sequences_to_their_species_and_a_link(server, new_page):
    page, names = new_page(), ("deepsea-benthic", "mot16-09")
    visit(page, f"{server.url}/videos?tab=add")
    for folder in ("sequences/deepsea-benthic", "videos/mot16-09"):
        pick(page, "footage on the server", folder)
    press(page, "Add 2 videos")
    press(page, "Next: run trackers")
    page.get_by_role("button", name="Remove Remora").click()
    expect(page.get_by_text("4 runs, 0 cached")).to_be_visible()
    press(page, "Run")
    page.get_by_text("4 runs, 4 cached").first.wait_for(timeout=PATIENCE * 1000)
    press(page, "Compare these runs")
    headline = csv_of(page, "leaderboard")["False positives"][0]

    page.get_by_test_id("stTopNavLink").filter(has_text="Species").click()
    chart = drawn(page)
    assert sum(chart.values()) == headline > 0
    expect(page.get_by_text(f"False positives: {headline:,}.")).to_be_visible()
    events = events_of(board_of(server.workspace, *names).ranked[0])
    assert chart == by_species(events, "false positive")
    link = copy_link(page)
    page.context.close()
    fresh = open_view(new_page(), link)
    assert drawn(fresh) == chart
    assert csv_of(fresh, "errors-by-species").iloc[-1]["False positives"] == headline
