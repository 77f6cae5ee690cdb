"""The parts of the pages that set runs side by side."""

from io import BytesIO

import pandas as pd
import streamlit as st

from uwdash.analysis.findings import Finding, findings
from uwdash.analysis.footnotes import footnotes
from uwdash.analysis.leaderboard import Leaderboard
from uwdash.analysis.report import report_html
from uwdash.analysis.standings import DETAILS, HEADLINE, standings, unranked_table
from uwdash.figures import comparison
from uwdash.scoring.glossary import GLOSSARY
from uwdash.scoring.uncertainty import METRICS
from uwdash.ui import view
from uwdash.ui.site import site
from uwdash.ui.text import plain, species
from uwdash.ui.widgets import explain, table
from uwdash.workspace.bundle import export_bundle

_ICONS = {
    "best": "emoji_events",
    "caution": "warning",
    "species": "pest_control",
    "counts": "tag",
    "videos": "video_library",
    "stride": "fast_forward",
    "time": "timer",
    "identical": "content_copy",
}
_TIME_HELP = "CPU seconds for a minute of footage. Lower is better."


def show_findings(board: Leaderboard) -> None:
    with st.container(border=True, key="findings", gap="xsmall"):
        for finding in findings(board):
            _show_finding(finding)


def show_leaderboard(board: Leaderboard) -> None:
    runs = standings(board)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = "Leaderboard of detector + tracker" if board.with_detections else "Leaderboard"
        st.subheader(title, anchor=False, width="stretch")
        everything = view.toggle("All measures", "all_measures")
    bounds = [f"{GLOSSARY[metric].name} {end}" for metric in METRICS for end in ("low", "high")]
    times = [column for column in runs if column.endswith("s/min")]
    shown = [
        "Rank",
        "Run",
        "Notes",
        "hota",
        "95% interval",
        *HEADLINE[1:],
        times[0],
        "Min. confidence",
    ]
    if everything:
        shown += [*times[1:], *DETAILS, *bounds]
    spans = [
        None if pd.isna(low) else f"{low:.3f} to {high:.3f}"
        for low, high in zip(runs["HOTA low"], runs["HOTA high"], strict=True)
    ]
    if not any(spans):
        shown = [column for column in shown if column not in ("95% interval", *bounds)]
    rows, notes = runs.drop(columns="tracker").assign(**{"95% interval": spans}), footnotes(board)
    legend = " · ".join(f"**{sign}** {plain(mark)}" for sign, mark in notes.key.items())
    table(
        rows.assign(Notes=notes.cells),
        "leaderboard",
        _columns(times, bounds, everything, max(map(len, runs["Run"])))
        | {"Notes": _notes_column(notes.cells)},
        column_order=shown,
        caption=f"{legend}  \nRanked by HOTA. {board.ranked[0].intervals.reason}",
        exported=rows,
        height="content" if len(runs) <= 14 else 400,
        row_height=30,
    )
    explain(HEADLINE + DETAILS if everything else HEADLINE)
    if board.unranked:
        with st.expander(f"Not ranked: {len(board.unranked):,} failed, missing or unscored", True):
            table(unranked_table(board), "not-ranked", static=len(board.unranked) <= 8)


def choose_grouped(runs: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows that a chart of runs shows, and what they are grouped by."""
    by = view.buttons("Group by", "group", {key: key.capitalize() for key in comparison.GROUPINGS})
    shown = comparison.grouped(runs, by)
    if len(shown) < len(runs):
        st.caption(
            f"{len(shown)} of {len(runs):,} runs: the best of each tracker, stride and scale. "
            "*Filter runs* shows others."
        )
    return shown, by


def downloads(board: Leaderboard) -> None:
    """Both are made only when asked for."""
    workspace = site().workspace

    def bundle() -> BytesIO:
        export_bundle(workspace, board.selection, out := BytesIO())
        return out

    with st.container(horizontal=True):
        st.download_button(
            "Download the report",
            lambda: report_html(workspace, board),
            "uwdash-report.html",
            "text/html",
            on_click="ignore",
            icon=":material/description:",
            help="One file that opens offline, with figures, crops and a methods paragraph.",
        )
        st.download_button(
            "Download the bundle",
            bundle,
            "uwdash-bundle.zip",
            "application/zip",
            on_click="ignore",
            icon=":material/folder_zip:",
            help="These runs and their truth, without the footage. Once a colleague has imported "
            "it, this page's link works in their workspace.",
        )


def _show_finding(finding: Finding) -> None:
    text = plain(finding.text)
    icon = f":primary[:material/{_ICONS[finding.topic]}:]"
    if finding.topic == "best":
        first, stop, rest = finding.text.partition(". ")
        text = f"**{plain(first + stop)}** {plain(rest)}"
    if not finding.species:
        st.markdown(f"{icon} {text}")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"{icon} {species(finding.species)} {text}", width="content")
        if st.button(
            "See them", type="tertiary", icon=":material/arrow_forward:", icon_position="right"
        ):
            view.go("species", run=finding.entry.id, species=finding.species)


def _notes_column(cells: list[str]) -> object:
    help = "The key is below the table. ⚠ marks a flattered score."
    return st.column_config.TextColumn(help=help, width=max(52, 24 + 6 * max(map(len, cells))))


def _columns(times: list[str], bounds: list[str], wide: bool, longest: int) -> dict[str, object]:
    config = st.column_config
    floor = "Detections below this score never reached the tracker."
    return {
        "Rank": config.NumberColumn("#", width=40),
        # Left to itself, the grid sizes the column by its first rows and cuts the other names.
        "Run": config.TextColumn(pinned=wide, width=min(24 + round(5.9 * longest), 420)),
        "hota": config.ProgressColumn(
            "HOTA", help=GLOSSARY["hota"].help, format="%.3f", min_value=0, max_value=1, width=120
        ),
        "95% interval": config.TextColumn(help="Where HOTA would lie on more footage like this."),
        "idsw": config.NumberColumn("Switches", help=GLOSSARY["idsw"].help, format="%,d"),
        "Min. confidence": config.NumberColumn("Min. conf.", help=floor, format="%.3g"),
        **{column: config.NumberColumn(help=_TIME_HELP, format="%.3f") for column in times},
        **{
            column: config.NumberColumn(help="Of the 95% interval.", format="%.3f")
            for column in bounds
        },
    }
