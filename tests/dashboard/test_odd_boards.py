"""Every tab, and the report, on results that leave little to draw."""

import sys

import pytest
from streamlit.testing.v1 import AppTest

from tests.dashboard.boards import add_boxes, add_made, board_of, scored_board
from tests.workspace.samples import request
from uwdash.analysis.report import report_html
from uwdash.boxes import Boxes
from uwdash.demo import make_scene
from uwdash.errors import InputError
from uwdash.resources import PAGES
from uwdash.ui import site
from uwdash.ui.settings import Settings
from uwdash.workspace.library import add_results

TRUTH = make_scene("benthic-transect", 1, 60).truth
TABS = {
    "compare": ("scores", "time", "grid", "videos", "pair"),
    "coverage": ("runs", "species", "animals", "pair"),
    "counts": ("individuals", "line", "runs", "species"),
}


def one_page(file):
    import runpy
    from contextlib import suppress

    import streamlit as st

    from uwdash.ui import view
    from uwdash.ui.widgets import PageEnd

    st.navigation([st.Page(page) for page in file.parent.glob("*.py")])
    view.begin(file.stem)
    with suppress(PageEnd):
        runpy.run_path(str(file))


@pytest.fixture
def draw_everything(workspace, monkeypatch):
    monkeypatch.setattr(site, "_site", site.Site(Settings(workspace=workspace.folder), False))

    # Streamlit replaces it, and workers that start later would run the page.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])

    def draw():
        said = []
        for page, tabs in TABS.items():
            for tab in tabs:
                app = AppTest.from_function(one_page, args=[PAGES / f"{page}.py"])
                app.query_params["tab"] = tab
                app.run(timeout=120)
                assert not app.exception, (page, tab, app.exception[0].value)
                said += [text.value for text in app.markdown]
        return " ".join(said)

    yield draw
    site.site().close()


@pytest.mark.parametrize(
    ("truth", "tracks", "words"),
    [
        (Boxes.empty(), [TRUTH, Boxes.empty()], "The truth has no animals"),
        (Boxes.empty(), [Boxes.empty()], "The truth has no animals"),
        (TRUTH, [Boxes.empty()], "No run found any animal"),
        (TRUTH, [TRUTH], "Run another tracker"),
    ],
)
def test_empty_water_and_empty_output(workspace, runner, draw_everything, truth, tracks, words):
    video = add_boxes(workspace, "Run", truth, frames=60)
    for number, boxes in enumerate(tracks):
        add_results(workspace, video, f"theirs-{number}", boxes)
    board = scored_board(runner)
    assert words in draw_everything()
    assert words in report_html(workspace, board)


def test_no_truth(workspace, runner, draw_everything):
    add_made(workspace, "reef", truth=False)
    runner.run(request("sort"))
    assert "Errors of counting need truth" in draw_everything()
    with pytest.raises(InputError, match="No truth to score on"):
        report_html(workspace, board_of(workspace))
