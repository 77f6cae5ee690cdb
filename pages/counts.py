"""The counts that surveys publish, and with truth, how wrong they are."""

import streamlit as st

from uwdash.analysis.counting import Sides, count_table, counts, tracked_frames
from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.standings import species_table, standings
from uwdash.figures.animals import COUNT_STACK, counted_and_true, species_stacks
from uwdash.figures.comparison import run_stacks
from uwdash.figures.tables import number_text
from uwdash.scoring.glossary import GLOSSARY
from uwdash.ui import view
from uwdash.ui.comparing import choose_grouped
from uwdash.ui.components.counting_line import place_line
from uwdash.ui.scope import choose_entry, choose_result, choose_scope
from uwdash.ui.site import site
from uwdash.ui.text import plain, species
from uwdash.ui.widgets import chart, empty_state, explain, table

COUNT_SCORES = ("animals", "tracks", *COUNT_STACK, "count_error", "count_precision", "count_recall")
ERROR_NOTE = "An error is the counted value less the true one."
NO_TRUTH_NOTE = "There is no truth to check these. An animal whose track breaks is counted twice."

workspace = site().workspace
board = choose_scope(need_truth=False)


def choose_footage() -> tuple[Entry, Result, bool]:
    """A run, a video, and whether to count all that was tracked and not only what is scored."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        entry = choose_entry([e for e in board.entries if any(r.run.done for r in e.results)])
        result = choose_result(entry, need_truth=False)
        basis, tracked = result.basis, tracked_frames(result)
        partial = bool(basis.taxa) or len(basis.scored_frames) < len(tracked)
        everything = partial and view.toggle("Count beyond the annotation", "everything")
    frames = tracked if everything else basis.scored_frames
    taxa = (
        f", and the taxa {', '.join(map(species, basis.taxa))}"
        if basis.taxa and basis.truth and not everything
        else ""
    )
    st.caption(f"Counted on {len(frames):,} of the {result.video.frame_count:,} frames{taxa}.")
    if result.run.note:
        st.info(plain(result.run.note))
    return entry, result, everything


def individuals() -> None:
    entry, result, everything = choose_footage()
    row = st.container(horizontal=True, vertical_alignment="center")
    headline = row.container(horizontal=True, vertical_alignment="center", width="content")
    with row:
        area = view.number(
            "Surveyed area, for density",
            f"area.{result.video.id}",
            0.0,
            0.0,
            1e15,
            step=10.0,
            format="%g",
            width=220,
            help="In any unit, such as m². Density is for one such unit.",
        )
    sides = counts(workspace, result, board.scoring, everything, area=area or None)
    measures = ["individuals", "max_n", "max_n_frame", "mean_count", *["density"] * bool(area)]
    with headline:
        show_totals(sides, [measure for measure in measures if measure != "max_n_frame"])
        if (frame := sides["tracks"]["max_n_frame"]) and st.button(
            f"Watch MaxN, at frame {frame:,}"
        ):
            view.go("review", run=entry.id, video=result.video.id, frame=frame)
    rows = count_table(sides, measures)
    if len(rows) > 1:
        commonest = rows.iloc[:-1].nlargest(40, "individuals")
        chart(counted_and_true(commonest, entry.tracker, "Individuals, true"), "individuals")
    table(rows, "counts", caption=ERROR_NOTE if "truth" in sides else NO_TRUTH_NOTE)
    explain(["individuals", "max_n", "mean_count", "density"])


def crossings() -> None:
    _, result, everything = choose_footage()
    picture, numbers = st.columns([3, 2])
    line = place_line(result, picture, numbers)
    sides = counts(workspace, result, board.scoring, everything, line)
    with numbers, st.container(horizontal=True):
        show_totals(sides, ["up", "down", "net"])
    table(
        count_table(sides, ["up", "down", "net"]),
        "crossings",
        caption=ERROR_NOTE * ("truth" in sides),
    )
    explain(["up", "down", "net"])


def errors_by_run() -> None:
    if needs_truth():
        return
    runs = standings(board)
    shown, by = choose_grouped(runs)
    chart(run_stacks(shown, COUNT_STACK, "Tracks, and missed animals", by), "count-errors-by-run")
    table(
        runs[["Run", *COUNT_SCORES]].sort_values("count_error", kind="stable"),
        "count-errors-by-run",
    )
    explain(COUNT_SCORES)


def errors_by_species() -> None:
    if needs_truth():
        return
    rows = species_table(choose_entry(board.ranked).species, COUNT_SCORES)
    rows = rows.sort_values("count_error", ascending=False, kind="stable")
    chart(
        species_stacks(rows.head(40), COUNT_STACK, "Tracks, and missed animals"),
        "count-errors-by-species",
    )
    note = "Here a track needs the right name too, so these can add up to more than the run's."
    table(rows, "count-errors-by-species", caption=note)
    explain(COUNT_SCORES)


def needs_truth() -> bool:
    if not board.scored_videos:
        empty_state(
            "Errors of counting need truth, and these videos have none.", "videos", "Add truth"
        )
    elif not board.ranked:
        empty_state("No run is scored on all of these videos. Choose fewer.", "run", "Run trackers")
    return not board.ranked


def show_totals(sides: Sides, measures: list[str]) -> None:
    for measure in measures:
        term, values = GLOSSARY[measure], {side: of[measure] for side, of in sides.items()}
        true = f"true: {number_text(measure, values['truth'])}" if "truth" in values else None
        counted = number_text(measure, values["tracks"])
        st.metric(term.name, counted, true, "off", delta_arrow="off", help=term.help, width=110)


view.sections(
    {
        "individuals": ("Individuals and MaxN", individuals),
        "line": ("Line crossings", crossings),
        "runs": ("Errors by run", errors_by_run),
        "species": ("Errors by species", errors_by_species),
    }
)
