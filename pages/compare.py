"""Which tracker to trust: findings, the leaderboard, charts, and two runs side by side."""

import streamlit as st

from uwdash.analysis.findings import flattery_notes, paired_verdict, rival
from uwdash.analysis.standings import (
    HEADLINE,
    by_video,
    differing_settings,
    paired_table,
    standings,
)
from uwdash.figures import comparison
from uwdash.scoring.glossary import GLOSSARY
from uwdash.ui import view
from uwdash.ui.comparing import choose_grouped, downloads, show_findings, show_leaderboard
from uwdash.ui.scope import choose_entry, choose_scope
from uwdash.ui.text import plain
from uwdash.ui.widgets import chart, empty_state, table

board = choose_scope()
runs = standings(board)


def choose_metric() -> str:
    metric = view.buttons("Measure", "metric", {key: GLOSSARY[key].name for key in HEADLINE})
    st.caption(GLOSSARY[metric].help)
    return metric


def scores() -> None:
    shown, by = choose_grouped(runs)
    chart(comparison.score_panels(shown, by), "scores", wide=True)
    st.caption(
        "Read the errors beside MOTA: it can stay flat with stride while misses replace false "
        f"positives. {board.ranked[0].intervals.reason}"
    )


def time() -> None:
    metric = choose_metric()
    chart(comparison.accuracy_against_time(runs, metric), "accuracy-and-time")
    st.caption(
        "No other run beats a ringed one on both counts. Imported tracks have no time. Detections "
        "from a file cost nothing until you enter their detector's rate on the Videos page."
    )
    stages = [column for column in runs if column.endswith("s/min")]
    best = comparison.best_trade_offs(runs, metric)[["Run", metric, *stages]]
    table(best, "best-trade-offs", static=len(best) < 30)


def stride_and_scale() -> None:
    chart(comparison.stride_by_scale(runs, choose_metric()), "stride-by-scale")
    st.caption(
        "Stride is the number of frames from one detection to the next. Scale is the size at "
        "which the tracker sees the image. Of several runs in one cell, the best is shown."
    )


def videos() -> None:
    metric = choose_metric()
    cells = by_video(board, metric)
    chart(comparison.heat_map(cells.head(comparison.MOST_ROWS // 2), metric), "by-video")
    st.caption("The best runs. The table has them all, with n/a for a failed or missing run.")
    digits = st.column_config.NumberColumn(
        format="%,d" if GLOSSARY[metric].unit == "count" else "%.3f"
    )
    table(cells, "runs-by-video", dict.fromkeys(cells, digits), hide_index=False)


def two_runs() -> None:
    if not (other := rival(board)):
        empty_state("There is only one run here. It takes two to compare.", "run", "Run another")
        return
    left, right = st.columns(2)
    with left:
        first = choose_entry(board.ranked, "First", "first")
    with right:
        second = choose_entry(board.ranked, "Second", "second", board.ranked.index(other))
    st.markdown(
        f"**{plain(paired_verdict(first, second))}** {plain(flattery_notes([first, second]))}"
    )
    note = f"Both runs are compared on the same stretches of footage. {first.intervals.reason}"
    table(paired_table(first, second), "paired-comparison", static=True, caption=note)
    st.subheader("Where their settings differ", anchor=False)
    table(differing_settings(first, second), "differing-settings", static=True)


show_findings(board)
show_leaderboard(board)

sections = {
    "scores": ("Scores and errors", scores),
    "time": ("Accuracy and time", time),
    "grid": ("Stride and scale", stride_and_scale),
    "videos": ("By video", videos),
    "pair": ("Two runs", two_runs),
}
view.sections(sections)
downloads(board)
