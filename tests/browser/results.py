"""Reading and driving the pages that show results."""

import io

import pandas as pd
import pytest

from tests.browser.driving import settle, visit

expect = pytest.importorskip("playwright.sync_api").expect


def open_view(page, url):
    visit(page, url)
    page.get_by_role("button", name="Copy link").wait_for()
    settle(page)
    return page


def copy_link(page):
    settle(page)
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_text("Link copied.")).to_be_visible()
    return page.get_by_label("Link to this view").input_value()


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_bytes()


def csv_of(page, name):
    table = page.locator(f".st-key-table-{name}")
    table.wait_for()
    settle(page)
    data = download(page, table.get_by_test_id("stDownloadButton").get_by_role("button"))
    return pd.read_csv(io.BytesIO(data), encoding="utf-8-sig")


def open_tab(page, title, shows):
    page.get_by_role("radio", name=title, exact=True).click()
    page.locator(f'[class*="st-key-"][class*="-{shows} "]').first.wait_for()
    settle(page)


def pick(page, label, option):
    page.get_by_test_id("stSelectbox").filter(has_text=label).get_by_role("combobox").first.click()
    page.get_by_role("option", name=option, exact=True).click()


def findings(page):
    return page.locator(".st-key-findings")
