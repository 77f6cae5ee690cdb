"""Widgets that run in the browser. Each is a Python file beside its .html, .css and .js."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def component(beside: Path) -> Any:
    """The browser component in the .html, .css and .js files of this path's stem."""
    files = {kind: beside.with_suffix(f".{kind}") for kind in ("html", "css", "js")}
    parts: dict[str, Any] = {
        k: file.read_text("utf-8") for k, file in files.items() if file.exists()
    }
    return st.components.v2.component(f"uwdash_{beside.stem}", **parts)
