"""The dashboard and its API. Start it with `streamlit run app.py` or `python app.py`."""

import runpy

import streamlit as st

from uwdash.server.application import app_parts, dashboard

# `streamlit run` looks for these very words, to learn that the app has routes of its own.
app = st.App(dashboard, **app_parts())

if __name__ == "__main__":
    # As `python -m uwdash`, so that the worker processes do not load this file again.
    runpy.run_module("uwdash", run_name="__main__", alter_sys=True)
