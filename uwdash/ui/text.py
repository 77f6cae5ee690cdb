"""Users' text for Streamlit, which reads labels, captions, help and messages as Markdown.

Options of `selectbox` and `multiselect` and the cells of data frames need no escaping.
For Plotly, see `chart_text` and `chart_species` in `uwdash.figures.style`.
"""

import re

from uwdash.species import UNLABELLED

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes, addresses and arrows are found after unescaping. A word joiner hides them.
_FOUND_LATER = re.compile(r":(?=[\w+/-]+:|//)|www(?=\.)|@|(?<!\S)[<>~-](?=[->=]>?(?!\S))", re.I)


def plain(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    line = _FOUND_LATER.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def species(name: str) -> str:
    """Markdown for a species' name, in italics."""
    return name if name == UNLABELLED else f"*{plain(name)}*"
