"""Which species the errors belong to, and why."""

import pandas as pd
import streamlit as st

from uwdash.analysis.drilldown import REASONS, errors_of
from uwdash.analysis.entries import Entry
from uwdash.analysis.events import ERRORS
from uwdash.analysis.flags import flagged_table, remove_flags
from uwdash.analysis.labels import video_label
from uwdash.analysis.species_errors import by_run, confusion, only_name, shares
from uwdash.analysis.standings import species_table, standings
from uwdash.figures.species import (
    MOST_SPECIES,
    confusion_matrix,
    species_by_run,
    species_scores,
)
from uwdash.figures.tables import ALL_SPECIES
from uwdash.scoring.glossary import GLOSSARY
from uwdash.ui import drilldown, view
from uwdash.ui.changes import change_button
from uwdash.ui.comparing import choose_grouped
from uwdash.ui.components.gallery import show_gallery
from uwdash.ui.scope import choose_entry, choose_scope
from uwdash.ui.site import site
from uwdash.ui.text import species
from uwdash.ui.widgets import chart, empty_state, explain, table

KINDS = {metric: GLOSSARY[metric].name for metric in ERRORS}
SCORES = ("hota", "mota", "idf1", "animals", "truth_boxes", "found", "named", "fn", "fp", "idsw")

# A finding on another page names only a run and a species. It means their false positives.
if view.was_asked("species") and not view.was_asked("tab"):
    view.forget("tab", "kind", "cause", "in", "page", "nearest")
workspace = site().workspace
board = choose_scope()


def choose_kind() -> str:
    return view.buttons("Errors", "kind", KINDS, resets=["cause", "page"])


def errors() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        entry, metric = choose_entry(board.ranked), choose_kind()
        filters = st.container(horizontal=True, vertical_alignment="bottom")
    heading = st.container(horizontal=True, vertical_alignment="center")
    total = heading.container(width="stretch")
    with heading:
        nearest = metric == "fp" and choose_nearest(entry)
    rows = shares(entry, metric, nearest)
    with filters:
        names = {name: name for name in sorted(rows["species"], key=str.casefold)}
        name = view.choose("Species", "species", {"": ALL_SPECIES} | names, resets=["page"])
    total.markdown(summary(entry, metric, rows, name))
    if not entry.metrics[metric]:
        view.forget("cause", "in", "order", "page")
        return
    left, right = st.columns([4, 5], gap="medium")
    with left:
        drilldown.show_shares(rows, metric, name)
        st.caption("Click a species, a cause or a moment to look closer.")
    with right, st.container(horizontal=True):
        causes = {"": "Any cause"} | {cause: cause for cause in REASONS[metric]}
        cause = view.choose("Cause", "cause", causes, resets=["page"])
        videos = {"": "All videos"} | {v.id: video_label(v) for v in board.scored_videos}
        video = view.choose("In video", "in", videos, resets=["page"])
    found = errors_of(entry, metric).where("nearest" if nearest else "species", name).on(video)
    with right:
        why, where = st.columns(2)
        with why:
            drilldown.show_causes(found, cause)
        found = found.where("cause", cause)
        with where:
            drilldown.show_places(found)
        drilldown.show_times(found)
    if len(found.rows):
        show_gallery(found)
    else:
        empty_state("There are no such errors. Choose another species, cause or video.")
    show_share_table(rows, metric, nearest)
    with st.expander("What these causes mean", type="compact"):
        lines = (f"- **{cause.capitalize()}.** {text}" for cause, text in REASONS[metric].items())
        st.markdown("\n".join([GLOSSARY[metric].help, *lines]))


def choose_nearest(entry: Entry) -> bool:
    said = only_name(entry)
    if view.was_asked("species") and not view.was_asked("nearest") and view.get("species") == said:
        view.put(nearest=False)
    return view.toggle(
        "By nearest true species",
        "nearest",
        said is not None,
        help="A false positive belongs to the species that it was named as. For a detector that "
        "gives all animals one name, the nearest true animal in its frame says more.",
    )


def summary(entry: Entry, metric: str, rows: pd.DataFrame, name: str) -> str:
    text = f"{KINDS[metric]}: **{entry.metrics[metric]:,}**."
    if metric == "fp" and (said := only_name(entry)):
        text += f" Every track is named {species(said)}."
    for row in rows[(rows["species"] == name) & (rows["errors"] > 0)].fillna(0).itertuples():
        text += (
            f" {species(name)} has **{row.errors:,}**, which is {row.error_share:.0%} of them, "
            f"and {row.truth_share:.0%} of the true boxes."
        )
    return text


def show_share_table(rows: pd.DataFrame, metric: str, nearest: bool) -> None:
    whole = rows.drop(columns="species").agg(lambda column: column.sum(min_count=1)).to_dict()
    rows = pd.concat([rows, pd.DataFrame([whole | {"species": ALL_SPECIES}])])
    titles = {
        "errors": metric,
        "error_share": f"Share of {KINDS[metric].lower()}",
        "truth_boxes": "truth_boxes",
        "truth_share": "Share of true boxes",
    }
    rows = rows.astype({"errors": int, "truth_boxes": int})[["species", *titles]]
    note = "Each false positive is put with the nearest true species." * nearest
    table(rows.rename(columns=titles), "errors-by-species", caption=note)


def each_run() -> None:
    with st.container(horizontal=True):
        metric = choose_kind()
        runs, _ = choose_grouped(standings(board))
    counts = by_run(board, metric)
    if counts.empty:
        empty_state(f"No run has any {KINDS[metric].lower()}.")
        return

    def look_closer(point: dict[str, int]) -> None:
        name = figure.data[point["curve_number"]].meta or None
        run = runs["Entry id"].iloc[point["point_index"]]
        view.put(tab="errors", run=run, species=name, nearest=False, cause=None, page=None)

    figure = species_by_run(counts.loc[runs["Entry id"]], list(runs["Run"]), KINDS[metric])
    drilldown.clickable(figure, "species-by-run", look_closer, wide=True)
    labelled = counts.rename(index={entry.id: entry.label for entry in board.ranked})
    rows = labelled.stack().rename_axis(["Run", "species"]).reset_index(name=metric)
    table(rows, "species-by-run", caption="Click a bar to look closer.")


def scores() -> None:
    rows = species_table(choose_entry(board.ranked).species, SCORES)
    rows = rows.sort_values("truth_boxes", ascending=False, kind="stable")
    if len(true := rows[rows["truth_boxes"] > 0]):
        chart(species_scores(true.head(2 * MOST_SPECIES)), "scores-by-species", wide=True)
    note = "HOTA, MOTA and IDF1 need the right name here, so they can lie below the run's own."
    table(rows, "scores-by-species", caption=note)
    explain(SCORES)


def confused() -> None:
    cells = confusion(choose_entry(board.ranked))
    chart(confusion_matrix(cells), "confusion", wide=True)
    rows = cells.stack().rename_axis(["species", "Named as"]).reset_index(name="Boxes")
    note = "Boxes by their true species and their track's name. Switches are among the matches."
    table(rows[rows["Boxes"] > 0], "confusion", caption=note)


def flagged() -> None:
    rows = flagged_table(workspace, board.videos)
    if rows.empty:
        empty_state(
            "No track of these videos is flagged. Where a false positive is an animal that the "
            "truth lacks, tick *Real animal* on its card under *Errors*."
        )
        return
    note = "For whoever corrects the truth. Frames count from 1. Flags change no score."
    table(rows, "flagged-tracks", caption=note)
    names = rows["Video"] + ", " + rows["Tracker"] + ", track " + rows["Track"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        done = st.multiselect("Flags that are dealt with", rows.index, format_func=names.get)
        change_button("Remove these flags", lambda: remove_flags(workspace, done), not done)


view.sections(
    {
        "errors": ("Errors", errors),
        "runs": ("By run", each_run),
        "scores": ("Scores", scores),
        "confusion": ("Confusion", confused),
        "flagged": ("Flagged", flagged),
    }
)
