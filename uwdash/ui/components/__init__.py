"""Widgets that run in the browser. Each is a Python file beside its .html, .css and .js."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def component(beside: Path) -> Any:
    """The browser component in the .html, .css and .js files of this path's stem.

    The script defines `render`, which takes and returns what Streamlit's default export would.
    """
    files = {kind: beside.with_suffix(f".{kind}") for kind in ("html", "css", "js")}
    parts: dict[str, Any] = {
        k: file.read_text("utf-8") for k, file in files.items() if file.exists()
    }
    for kind in ("css", "js"):
        parts[kind] += Path(__file__).with_name(f"rendering.{kind}").read_text("utf-8")
    return st.components.v2.component(f"uwdash_{beside.stem}", **parts)
