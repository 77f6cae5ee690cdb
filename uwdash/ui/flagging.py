"""Flags that come from the gallery or the player."""

import streamlit as st

from uwdash.analysis.flags import set_flag
from uwdash.errors import InputError
from uwdash.ui.site import require_change, site
from uwdash.ui.text import plain
from uwdash.workspace.records import Run


def change_flag(run: Run, track_id: int, note: str | None) -> None:
    """For callbacks, where the page's own handling of errors does not reach."""
    try:
        require_change()
        set_flag(site().workspace, run, track_id, note)
    except (InputError, OSError) as error:
        st.toast(plain(error), icon=":material/error:")
