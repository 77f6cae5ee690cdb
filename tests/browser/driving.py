"""Waiting for a Streamlit page."""

FINISHED = (
    '[data-testid="stApp"][data-test-script-state="notRunning"]'
    '[data-test-connection-state="CONNECTED"]'
    # A control whose code is still loading will push the others aside.
    ':not(:has([data-testid="stSkeleton"]))'
)


def visit(page, url):
    page.goto(url)
    page.get_by_test_id("stElementContainer").first.wait_for(state="attached")
    settle(page)


def settle(page):
    """Wait until no script is running. After a click, first wait for something that it changes."""
    page.locator(FINISHED).wait_for()
