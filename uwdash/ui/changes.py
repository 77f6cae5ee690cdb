"""Buttons that change the workspace. Each checks the browser's right, and says how it went."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from uwdash.errors import InputError
from uwdash.ui.site import can_change, require_change, sign_in_url, site
from uwdash.ui.text import plain
from uwdash.workspace import cleanup
from uwdash.workspace.video_files import OWN_VIDEOS

Action = Callable[[], str | None]
"""Makes a change, and can return a sentence that confirms it."""


def begin_changes() -> None:
    """Call it at the top of a page that has such buttons."""
    if notice := st.session_state.pop("change-notice", None):
        st.toast(plain(notice), icon=":material/check_circle:")
    if not can_change():
        st.info(f"This link only lets you view. To make changes, [sign in]({sign_in_url()}).")


def change_button(label: str, action: Action, disabled: bool = False, **details: Any) -> None:
    if st.button(label, disabled=disabled or not can_change(), **details):
        _attempt(action)


def save_button(label: str, action: Action, **details: Any) -> None:
    """The same, as the submit button of a form."""
    if st.form_submit_button(label, disabled=not can_change(), **details):
        _attempt(action)


def delete_button(label: str, deletion: Callable[[], cleanup.Deletion], **details: Any) -> None:
    """Asks first, and says what goes."""
    disabled = details.pop("disabled", False) or not can_change()
    if st.button(label, icon=":material/delete:", disabled=disabled, **details):
        st.dialog(f"{label}?")(_confirm)(deletion())


def show_error(error: Exception) -> None:
    st.error(plain(error_text(error)))


def error_text(error: Exception | str) -> str:
    """To its sender, an upload has a name and no folder."""
    uploads = re.escape(str(site().workspace.folder / OWN_VIDEOS))
    return re.sub(rf"{uploads}[/\\]\w+[/\\](\.\w+[/\\])?", "", str(error))


def _attempt(action: Action) -> None:
    try:
        require_change()
        st.session_state["change-notice"] = action()
    except (InputError, OSError) as error:
        show_error(error)
    else:
        st.rerun()


def _confirm(deletion: cleanup.Deletion) -> None:
    st.markdown(f"{plain(deletion.summary)} It cannot be undone.")
    with st.container(horizontal=True):
        change_button("Delete", partial(_delete, deletion), type="primary")
        if st.button("Keep"):
            st.rerun()


def _delete(deletion: cleanup.Deletion) -> str:
    cleanup.delete(site().workspace, deletion)
    return "Deleted."
