"""An upload box that streams to disk. Streamlit's own holds each whole file in memory."""

from collections.abc import Iterable
from pathlib import Path

import streamlit as st

from uwdash.ui.components import component
from uwdash.ui.site import can_change, route_url, site
from uwdash.workspace.uploads import uploaded_file


def upload(label: str, key: str, accept: Iterable[str] = (), multiple: bool = False) -> list[Path]:
    """The files that have arrived, each in its own folder. `accept` lists suffixes.

    Files that are chosen together are returned together. One that is deleted, as by
    `uploads.drop_upload`, leaves the box, and a new `key` gives an empty box.
    """
    sent = (st.session_state.get(key) or {}).get("ids") if can_change() else None
    found = (uploaded_file(site().workspace, str(id)) for id in sent or ())
    files = [file for file in found if file]
    data = {
        "key": key,
        "label": label,
        "url": route_url("/api/uploads"),
        "accept": sorted(f".{suffix.lstrip('.').lower()}" for suffix in accept),
        "multiple": multiple,
        "disabled": not can_change(),
        "files": [{"id": f.parent.name, "name": f.name, "size": f.stat().st_size} for f in files],
    }
    component(Path(__file__))(key=key, data=data, on_ids_change=lambda: None)
    return files
