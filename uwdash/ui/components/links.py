"""The page's link, and named saved views.

A browser component adds values of its own, such as the player's frame, by setting
`window.uwdashView = {frame: 120}`, and deletes that when it unmounts. They replace the page's
values of the same keys, so the page reads them back with `view.get` or `view.get_number`.
"""

from pathlib import Path

import streamlit as st

from uwdash.hashing import hash_of
from uwdash.resources import PAGES
from uwdash.ui import view
from uwdash.ui.components import component
from uwdash.ui.site import can_change, share_url, site
from uwdash.ui.text import plain
from uwdash.workspace.records import SavedView

HOME = "compare"


def copy_link(page: str) -> None:
    """The button that copies the link. It also keeps the browser's address equal to the link."""
    values = view.shown()

    def forget_defaults() -> None:
        kept = st.session_state["copy-link"]["reloaded"]["chosen"]
        view.put(**{key: None for key in values if key not in kept})

    component(Path(__file__))(
        key="copy-link",
        width="content",
        data={
            "url": share_url("" if page == HOME else page, values),
            "values": values,
            "chosen": view.chosen(),
            "browser": _browser_values(),
        },
        on_reloaded_change=forget_defaults,
        on_browser_change=lambda: None,
    )


def saved_views(page: str) -> None:
    catalog = site().workspace.catalog
    menu = st.popover(
        "Saved views", icon=":material/bookmark:", key="saved-views", on_change="rerun"
    )
    if not menu.open:
        return
    with menu:
        if can_change():
            with st.form("save-view", border=False, clear_on_submit=True):
                st.text_input("Name of this view", key="view-name", max_chars=200)
                st.form_submit_button("Save", on_click=_save, args=(page, view.shown()))
        for saved in catalog.all(SavedView).values():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                label = f"{plain(saved.name)} :gray[· {plain(saved.page.capitalize())}]"
                st.button(label, f"open-{saved.id}", width="stretch", on_click=_open, args=[saved])
                if can_change():
                    st.button("Delete", f"delete-{saved.id}", on_click=_delete, args=[saved])
        if not catalog.all(SavedView):
            st.caption("None yet. A saved view keeps its page, choices, runs and truth.")


def _browser_values() -> dict[str, str]:
    return dict(st.session_state.get("copy-link", {}).get("browser") or {})


def _save(page: str, values: dict[str, str]) -> None:
    name = st.session_state["view-name"].strip()
    catalog = site().workspace.catalog
    if not (name and can_change()):
        st.toast("Give the view a name.")
    elif any(saved.name == name for saved in catalog.all(SavedView).values()):
        st.toast(f"Another view is already named {plain(name)}.")
    else:
        state = values | _browser_values()
        catalog.put(SavedView(id=hash_of(name, page, state), name=name, page=page, state=state))


def _open(saved: SavedView) -> None:
    st.session_state["saved-views"] = False
    view.load(saved.page, saved.state)
    st.switch_page(PAGES / f"{Path(saved.page).name}.py")


def _delete(saved: SavedView) -> None:
    if can_change():
        site().workspace.catalog.commit(delete=[saved])
