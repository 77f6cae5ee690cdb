"""The pages, and what surrounds each of them: its title, its link and the saved views.

A page draws no title of its own. It may raise `InputError`, which is shown as it is, and ends
early with `uwdash.ui.widgets.end_page`.
"""

from functools import cache
from pathlib import Path

import streamlit as st

import uwdash.figures
from uwdash.errors import InputError
from uwdash.resources import PAGES
from uwdash.ui import view
from uwdash.ui.components import links
from uwdash.ui.text import plain
from uwdash.ui.widgets import PageEnd

_PAGES = {
    "compare": ("Compare", "leaderboard", "Which tracker to trust, and how sure that is."),
    "species": ("Species", "pest_control", "Which species the errors belong to, and why."),
    "coverage": ("Coverage", "view_timeline", "How much of each animal's stay was tracked."),
    "counts": ("Counts", "tag", "Individuals, MaxN, line crossings and density."),
    "review": ("Review", "play_circle", "Watch tracks and errors on the video."),
    "run": ("Run", "rocket_launch", "Run trackers on the videos of this workspace."),
    "track": ("Track a video", "videocam", "From a video to its tracks, with no annotations."),
    "tune": ("Tune", "tune", "Search for a tracker's best parameters."),
    "train": ("Train", "school", "Train a detector or an appearance model on your truth."),
    "videos": ("Videos", "video_library", "Add and manage videos, truth and detections."),
}


def main() -> None:
    st.set_page_config(layout="wide", page_icon="🐟")
    pages = [
        st.Page(PAGES / f"{name}.py", title=title, icon=f":material/{icon}:", help=help)
        for name, (title, icon, help) in _PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    name = page.url_path or links.HOME
    st.set_page_config(page_title=f"{page.title} · uwdash")
    st.html(_styles())
    view.begin(name)
    header = st.container(key="header", horizontal=True, vertical_alignment="center")
    header.title(page.title, anchor=False, width="stretch")
    problems = st.container()
    finished = _run(page)
    with problems:
        _show_link_problems(finished)
    with header:
        links.saved_views(name)
        links.copy_link(name)


def _run(page: st.Page) -> bool:
    """Whether the page ran to its end."""
    try:
        page.run()
    except PageEnd:
        return False
    except (InputError, OSError) as error:
        st.error(plain(error))
        return False
    return True


def _show_link_problems(finished: bool) -> None:
    for problem in view.end():
        st.warning(problem, icon=":material/link_off:")
    if finished and (unused := view.unused()):
        listed = ", ".join(f"{key} = {value}" for key, value in sorted(unused.items()))
        st.warning(f"This page has no use for part of the link: {plain(listed)}.")


@cache
def _styles() -> str:
    files = (
        Path(__file__).with_suffix(".css"),
        Path(uwdash.figures.__file__).with_name("tables.css"),
    )
    return f"<style>{''.join(file.read_text('utf-8') for file in files)}</style>"
