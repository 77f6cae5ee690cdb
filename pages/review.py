"""Watch tracks and errors on the video."""

import streamlit as st

from uwdash.ui import view
from uwdash.ui.components.player import show_player
from uwdash.ui.scope import choose_entry, choose_result, choose_scope
from uwdash.ui.text import plain

board = choose_scope(need_truth=False)

with st.container(horizontal=True):
    entry = choose_entry([e for e in board.entries if any(r.run.done for r in e.results)])
    result = choose_result(entry, need_truth=False)
    others = {
        other.id: (other, own)
        for other in board.entries
        if other is not entry and (own := other.on(result.video.id)) and own.run.done
    }
    labels = {"": "No other run"} | {id: other.label for id, (other, _) in others.items()}
    beside = view.choose("Beside it", "other", labels)

shown = [(entry, result), *([others[beside]] if beside else [])]
for entry, result in shown:
    if result.run.note:
        st.info(plain(f"{entry.label}: {result.run.note}"))
show_player(shown)
