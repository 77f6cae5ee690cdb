"""What Compare, Coverage and Counts show, and what can be taken away from them."""

import pandas as pd

from tests.browser.results import csv_of, download, expect, findings, open_tab, open_view
from tests.dashboard.boards import HOSTILE, add_boxes, board_of, with_names
from uwdash.demo import make_scene
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_results, change_video
from uwdash.workspace.results import score_table

KINDS = {
    "Matches": "match",
    "False positives": "false positive",
    "Misses": "miss",
    "Identity switches": "switch",
}


def events_of(workspace, entry):
    return pd.concat(score_table(workspace, result.score, "events") for result in entry.results)


def plotted(page, name):
    chart = page.locator(f'[class*="chart-{name}"] .js-plotly-plot')
    chart.locator(".main-svg").first.wait_for()
    return chart.evaluate("c => Object.fromEntries(c._fullData.map(t => [t.name, [...t.x]]))")


def open_report(page, new_page, tmp_path):
    file = tmp_path / "report.html"
    file.write_bytes(download(page, page.get_by_role("button", name="Download the report")))
    offline = new_page(offline=True)
    offline.goto(file.as_uri())
    return offline


def test_the_counts_on_the_pages_equal_the_events(demo_server, page):
    workspace = demo_server.workspace
    board = board_of(workspace)
    kinds = {e.label: events_of(workspace, e)["kind"].value_counts() for e in board.ranked}
    open_view(page, demo_server.url)
    expect(findings(page).locator("em")).to_have_text("Peniagone vitrea")
    expect(page.get_by_text("Simulated data")).to_be_visible()
    table, bars = csv_of(page, "leaderboard").set_index("Run"), plotted(page, "scores")
    assert table["Notes"].str.startswith("simulated").all()
    expect(page.locator(".st-key-table-leaderboard")).to_contain_text("b uses future frames")
    rows = page.locator(".st-key-wide-chart-scores .ytick").all_text_contents()
    for title, kind in KINDS.items():
        assert table[title].to_dict() == {label: of[kind] for label, of in kinds.items()}
        if kind != "match":
            assert bars[title] == [kinds[label][kind] for label in rows]

    chart = page.locator(".st-key-wide-chart-scores")
    assert b"OC-SORT" in download(page, chart.get_by_label("Download the figure as SVG"))
    assert download(page, chart.get_by_label("Download the figure as PNG")).startswith(b"\x89PNG")

    open_view(page, f"{demo_server.url}/coverage?tab=species")
    species, leader = csv_of(page, "coverage-by-species").set_index("Species"), board.ranked[0]
    by_species = events_of(workspace, leader).groupby(["kind", "species"], observed=False).size()
    for title, kind in {"Found": "match", "Misses": "miss", "Identity switches": "switch"}.items():
        assert species[title].to_dict() == {n: by_species[kind].get(n, 0) for n in species.index}
    assert species["Mostly tracked"].sum() == leader.metrics["mt"]


def test_the_numbers_on_the_bars_fit_a_phone(demo_server, new_page):
    page = open_view(new_page(viewport={"width": 360, "height": 800}), f"{demo_server.url}/counts")
    chart = page.locator(".st-key-chart-individuals .js-plotly-plot")
    chart.locator(".bartext").first.wait_for()
    # Plotly cuts a number off at the edge of the plot, or else at that of the figure.
    assert chart.locator("[clip-path] .bartext").count() == 0
    ends = chart.locator(".bartext").evaluate_all(
        "a => a.map(t => t.getBoundingClientRect().right)"
    )
    assert max(ends) <= chart.evaluate("c => c.getBoundingClientRect().right")


def test_the_report_opens_offline(demo_server, page, new_page, tmp_path):
    report = open_report(open_view(page, demo_server.url), new_page, tmp_path)
    expect(report.locator(".js-plotly-plot .main-svg:first-child")).to_have_count(6)
    widths = report.locator("figure img").evaluate_all("all => all.map(one => one.naturalWidth)")
    assert widths == [224] * 24
    board, text = board_of(demo_server.workspace), report.locator("body").inner_text()
    run = board.ranked[0].results[0].run
    for words in ("simulated data", "uwdash 0.", "min_confidence = ", run.id, board.bases[0].truth):
        assert words in text
    expect(report.locator("li i")).to_have_text("Peniagone vitrea")


def test_users_text_stays_text(start_server, page, new_page, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    truth = with_names(make_scene("benthic-transect", 0, 300).truth, HOSTILE)
    video = add_boxes(workspace, " ".join(HOSTILE[:4]), truth)
    change_video(workspace, video, tags=HOSTILE)
    for missed, name in enumerate(HOSTILE):
        add_results(workspace, video, name, truth[truth.id > missed])
    server = start_server(workspace)

    def check(shown):
        assert shown.locator("img[src*='x.png'], .katex, a[href*='x.org']").count() == 0
        assert shown.locator("b, tspan[style*=bold]").get_by_text("x", exact=True).count() == 0

    def tick_labels(shown):
        ticks = shown.locator(".ytick")
        ticks.first.wait_for()
        return "|".join(ticks.all_text_contents())

    open_view(page, server.url)
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    expect(findings(page)).to_contain_text(f"{HOSTILE[0]} (imported) has the best HOTA")
    expect(findings(page)).to_contain_text(f"{HOSTILE[1]} (imported)")
    assert "'=1+1 (imported)" in list(csv_of(page, "leaderboard")["Run"])
    for shown in (page, open_report(page, new_page, tmp_path)):
        assert all(f"{name} (imported)" in tick_labels(shown) for name in HOSTILE)
        check(shown)
    for title, shows in {
        "Accuracy and time": "best-trade-offs",
        "Stride and scale": "stride-by-scale",
        "By video": "runs-by-video",
    }.items():
        open_tab(page, title, shows)
        check(page)

    entries = {entry.title: entry.id for entry in board_of(workspace).entries}
    for first, second in zip(HOSTILE[2::2], HOSTILE[3::2], strict=True):
        open_view(
            page, f"{server.url}/coverage?tab=pair&run={entries[first]}&other={entries[second]}"
        )
        sentence = page.get_by_text("Animals that").inner_text().replace("\u2060", "")
        assert f"{first} (imported) keeps and {second} (imported) loses: 1." in sentence
        check(page)

    open_view(page, f"{server.url}/counts")
    names = {truth.species_names[code] for code in truth.species}
    assert set(page.locator("td i").all_inner_texts()) == names >= set(HOSTILE[:5])
    assert all(name in tick_labels(page) for name in names)
    check(page)
