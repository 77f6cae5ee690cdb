"""Driving the Species page and the player."""

from urllib.parse import parse_qsl, urlsplit

from tests.browser.driving import settle
from tests.browser.results import expect


def values_of(link):
    return dict(parse_qsl(urlsplit(link).query))


def species_chart(page):
    """Each row's species, with the count that is written beside its bar."""
    chart = page.locator(".st-key-chart-errors-by-species")
    chart.locator(".bartext").first.wait_for()
    names = chart.locator(".ytick").all_text_contents()
    texts = chart.locator(".bartext").all_text_contents()[: len(names)]
    return {n: int(text.split()[0].replace(",", "")) for n, text in zip(names, texts, strict=True)}


def click_bar(page, chart, index):
    settle(page)
    bar = page.locator(f'[class*="chart-{chart}"] .trace.bars').first.locator(".point").nth(index)
    bar.hover(force=True)
    page.locator(f'[class*="chart-{chart}"] .hovertext').wait_for()
    bar.click(force=True)


def at_frame(page, frame, panes=1):
    """Wait until each pane has drawn this frame with its boxes."""
    expect(page.locator(f'.pane canvas[data-frame="{frame}"]')).to_have_count(panes)


def seek(page, frame, panes=1):
    field = page.get_by_role("spinbutton", name="Frame")
    field.fill(str(frame))
    field.press("Enter")
    at_frame(page, frame, panes)


def lane_totals(page):
    return [int(text.replace(",", "")) for text in page.locator(".names b").all_inner_texts()]
