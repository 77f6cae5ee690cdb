"""Links pin their bases and runs, and say so when the workspace has moved on."""

from datetime import datetime
from typing import Any

import streamlit as st

from uwdash.analysis.leaderboard import Leaderboard, leaderboard
from uwdash.analysis.scopes import current_bases, has_newer_truth, run_since
from uwdash.ui import view
from uwdash.ui.text import plain
from uwdash.ui.widgets import end_page
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Run, Selection, now


def linked_selection(workspace: Workspace) -> Selection | None:
    ids = view.get_many("pin")
    pin = workspace.catalog.all(Selection).get(ids[0]) if ids else None
    if ids and not pin:
        st.warning(
            "This workspace does not hold the runs of this link. If a colleague made it, ask for "
            "their bundle and import it on the Videos page.",
            icon=":material/link_off:",
        )
        st.button("Show what is here", on_click=view.load, args=["", {}])
        end_page()
    return pin


def pinned_runs(workspace: Workspace, bases: list[Basis], pin: Selection | None) -> set[str] | None:
    """The link's runs, and all runs of a video or truth that the user has chosen since."""
    if pin is None:
        return None
    added = [basis.video_id for basis in bases if basis.id not in pin.basis_ids]
    return {*pin.run_ids, *(run.id for id in added for run in workspace.catalog.of_video(Run, id))}


def pin_in_link(workspace: Workspace, board: Leaderboard) -> None:
    """Stored at once, and not when the link is copied: the browser's address is a link too."""
    if board.entries:
        if board.selection.id not in workspace.catalog.all(Selection):
            workspace.catalog.put(board.selection)
        view.show("pin", board.selection.id)


def say_what_is_newer(
    workspace: Workspace, board: Leaderboard, pin: Selection | None, need_truth: bool
) -> None:
    latest = dict.fromkeys(["pin", *(f"truth.{video.id}" for video in board.videos)])
    news = []
    if stale := [v.name for v in board.videos if has_newer_truth(workspace, board.basis(v))]:
        news.append(f"Newer truth exists for {plain(', '.join(stale))}.")
    elif any(board.basis(v).id not in current_bases(workspace, v) for v in board.videos):
        news.append("The scored frames, taxa, zones or species names have changed since.")
    if pin:
        runs = workspace.catalog.all(Run)
        if gone := sum(id not in runs for id in pin.run_ids):
            message = f"Runs of this link that have since been deleted: {gone:,}."
            st.warning(message, icon=":material/link_off:")
        current = leaderboard(workspace, board.bases, None, board.scoring).selection
        if added := len(current.run_ids) - len(board.selection.run_ids):
            news.append(f"Newer runs: {added:,}.")
        if news:
            news.insert(0, "This link keeps the runs and the truth that it was made with.")
    if news:
        _offer(" ".join(news), "Show the latest", latest)
    elif others := run_since(
        workspace, pin.created if pin else _opened_at(), board.videos, need_truth
    ):
        names = plain(", ".join(video.name for video in others[:5]))
        fresh = dict.fromkeys(view.SCOPE_KEYS) | {"videos": [video.id for video in others]}
        _offer(f"There are new runs on {names}.", "Show them", fresh)


def _opened_at() -> datetime:
    """When this tab last showed other videos than it does now."""
    since = st.session_state.setdefault("scope-since", {})
    videos = view.shown().get("videos")
    if videos not in since:
        since.clear()
    return since.setdefault(videos, now())


def _offer(news: str, action: str, values: dict[str, Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(news, icon=":material/history:")
        st.button(action, on_click=lambda: view.put(**values))
