"""How much of each animal's stay was tracked."""

import pandas as pd
import streamlit as st

from uwdash.analysis.coverage import animals, kept_and_lost, stretches
from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.findings import rival
from uwdash.analysis.standings import species_table, standings
from uwdash.figures.animals import COVERAGE_STACK, species_stacks, timelines
from uwdash.figures.comparison import run_stacks
from uwdash.ui import view
from uwdash.ui.comparing import choose_grouped
from uwdash.ui.scope import choose_entry, choose_result, choose_scope
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import chart, empty_state, explain, table

ANIMALS_ON_PAGE = 25
ORDERS = {
    "first_frame": "First seen",
    "coverage": "Least covered",
    "times_lost": "Most often lost",
    "switches": "Most switches",
}
TITLES = {"name": "Animal", "first_frame": "First frame", "last_frame": "Last frame"}

workspace = site().workspace
board = choose_scope()


def by_run() -> None:
    runs = standings(board)
    shown, by = choose_grouped(runs)
    chart(run_stacks(shown, COVERAGE_STACK, "Animals", by), "coverage-by-run")
    table(runs[["Run", "Stride", "Scale", *COVERAGE_STACK, "frag", "idsw"]], "coverage-by-run")


def by_species() -> None:
    measures = ("animals", *COVERAGE_STACK, "frag", "idsw", "found", "fn")
    rows = species_table(choose_entry(board.ranked).species, measures)
    rows = rows[rows["animals"] > 0].sort_values("animals", ascending=False, kind="stable")
    chart(species_stacks(rows.head(40), COVERAGE_STACK, "Animals"), "coverage-by-species")
    table(rows, "coverage-by-species")


def each_animal() -> None:
    with (choices := st.container(horizontal=True)):
        entry = choose_entry(board.ranked)
        result = choose_result(entry)
        rows = animals(workspace, result)
        names = {name: name for name in sorted(set(rows["species"]), key=str.casefold)}
        species = view.choose("Species", "species", {"": "All species"} | names)
        order = view.choose("Order", "order", ORDERS)
    rows = rows[rows["species"] == species] if species else rows
    rows = rows.sort_values(order, ascending=order in ("first_frame", "coverage"), kind="stable")
    if rows.empty:
        empty_state("The truth of this video has no animals.")
        return
    with choices:
        shown = one_page(rows)
    show_timelines(entry, result, shown, "animal-timelines")
    st.caption("Each colour is another track, and a thin line is a miss. Click a bar to watch it.")
    columns = [*TITLES, "species", "coverage", "status", "times_lost", "switches"]
    titles = TITLES | {"status": "Status", "switches": "idsw"}
    table(rows[columns].rename(columns=titles), "animals")


def kept_or_lost() -> None:
    if not (other := rival(board)):
        empty_state("There is only one run here. It takes two to compare.", "run", "Run another")
        return
    with st.container(horizontal=True):
        keeper = choose_entry(board.ranked, "Kept by")
        loser = choose_entry(board.ranked, "Lost by", "other", board.ranked.index(other))
        kept = choose_result(keeper)
        gap = view.number("Least gap in coverage", "gap", 0.1, 0.0, 1.0, step=0.1, width=170)
    lost = loser.on(kept.video.id)
    assert lost
    rows, opposite = (kept_and_lost(workspace, *pair, gap) for pair in [(kept, lost), (lost, kept)])
    st.markdown(
        f"Animals that {plain(keeper.label)} keeps and {plain(loser.label)} loses: "
        f"**{len(rows):,}**. The other way round: **{len(opposite):,}**."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Swap the runs", on_click=lambda: view.put(run=loser.id, other=keeper.id))
        st.caption("A run keeps an animal that it matches in over 80% of its frames.")
    if rows.empty:
        return
    shown = one_page(rows)["animal"]
    for entry, result, name in ((keeper, kept, "kept"), (loser, lost, "lost")):
        st.subheader(plain(entry.label), anchor=False)
        own = animals(workspace, result).set_index("animal").loc[shown].reset_index()
        show_timelines(entry, result, own, f"animals-{name}")
    titles = TITLES | {"coverage": "Coverage where kept", "coverage_other": "Coverage where lost"}
    table(rows[["species", *titles]].rename(columns=titles), "kept-and-lost")


def one_page(rows: pd.DataFrame) -> pd.DataFrame:
    starts = range(0, len(rows), ANIMALS_ON_PAGE)
    pages = {
        n + 1: f"{n + 1:,} to {min(n + ANIMALS_ON_PAGE, len(rows)):,} of {len(rows):,}"
        for n in starts
    }
    first = view.choose("Animals", "from", pages, width=190) if len(pages) > 1 else 1
    return rows.iloc[first - 1 : first - 1 + ANIMALS_ON_PAGE]


def show_timelines(entry: Entry, result: Result, rows: pd.DataFrame, name: str) -> None:
    figure = timelines(rows, stretches(workspace, result, rows["animal"].tolist()))
    for point in chart(
        figure, name, wide=True, on_select="rerun", selection_mode="points"
    ).selection.points:
        animal = rows["animal"].iloc[int(point["y"])]
        view.go(
            "review", run=entry.id, video=result.video.id, frame=round(point["x"]), animal=animal
        )


view.sections(
    {
        "runs": ("By run", by_run),
        "species": ("By species", by_species),
        "animals": ("Each animal", each_animal),
        "pair": ("Kept and lost", kept_or_lost),
    }
)
explain(["coverage", *COVERAGE_STACK, "times_lost", "frag", "idsw"])
