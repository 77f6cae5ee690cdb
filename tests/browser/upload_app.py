"""An app that is only the upload box, behind the real gate."""

import streamlit as st

from uwdash.server.application import app_parts
from uwdash.ui.components.upload import upload
from uwdash.ui.site import can_change, share_url


def page():
    if st.checkbox("Elsewhere"):
        return
    files = upload("Videos", "box", accept=["mp4"], multiple=True)
    st.text(f"Arrived: {[(file.name, file.stat().st_size) for file in files]}")
    st.text(f"Can change: {can_change()}")
    st.text(f"Link: {share_url('', {'a': 'b c'})}")
    st.button("Again")


app = st.App(page, **app_parts())
