"""What counts on a video: its annotated frames and taxa, and its species names."""

from functools import partial

import streamlit as st

from uwdash.analysis.labels import video_label
from uwdash.ui import text
from uwdash.ui.changes import change_button, save_button
from uwdash.ui.import_check import FRAMES_HELP
from uwdash.ui.site import site
from uwdash.workspace.library import change_basis
from uwdash.workspace.naming import Name, counts_as, names_in, set_species_map
from uwdash.workspace.records import Video

_RESCORED = "Saved. Runs are scored again, and old links keep their numbers."
_NAMES_SHOWN = 60


def edit_scope(video: Video) -> None:
    workspace = site().workspace
    basis = workspace.basis(video)
    names = {counts_as(basis.species_map, name.spelling) for name in names_in(workspace, video)}
    with st.form(f"scope-{basis.id}", border=False):
        frames = st.text_input("Annotated frames", basis.frames, help=FRAMES_HELP)
        taxa = st.multiselect(
            "Annotated taxa",
            sorted({*names, *basis.taxa}),
            basis.taxa,
            placeholder="All",
            accept_new_options=True,
            help="If the annotator marked only some taxa, boxes of the others are not scored.",
        )

        def save() -> str:
            whole = f"1-{video.frame_count}"
            change_basis(workspace, video, frames=frames.strip() or whole, taxa=sorted(taxa))
            return _RESCORED

        save_button("Save", save, type="primary")


def edit_species(video: Video) -> None:
    workspace = site().workspace
    basis, names = workspace.basis(video), names_in(workspace, video)
    if not names:
        st.markdown("This video has no boxes yet, and so no names.")
        return
    st.caption(
        "Map a detector's names to the truth's, or give several species one new name to make a "
        "group. Case and underscores need no mapping."
    )
    _offer_suggestions(video, names)
    if len(names) > _NAMES_SHOWN:
        sought = st.text_input(f"Find among {len(names):,} names").casefold()
        names = [name for name in names if sought in name.spelling.casefold()][:_NAMES_SHOWN]
    usual = [*(name.spelling for name in names_in(workspace, video)), *basis.species_map.values()]
    with st.form(f"species-{basis.id}", border=False):
        wanted = dict(basis.species_map)
        with st.grid(3, min_column_width=260, vertical_alignment="bottom"):
            for name in names:
                now = counts_as(basis.species_map, name.spelling)
                wanted[name.spelling] = _choose_name(name, now, usual, basis.id)
        others = other_videos(video)

        def save() -> str:
            for one in (video, *others):
                kept = {} if one is video else workspace.basis(one).species_map
                set_species_map(workspace, one, kept | wanted)
            return _RESCORED

        save_button("Save", save, type="primary")


def other_videos(video: Video, same_size: bool = False) -> list[Video]:
    """Those that the user wants to change in the same way."""
    size = (video.width, video.height)
    alike = (v for v in site().workspace.videos if not same_size or (v.width, v.height) == size)
    labels = {other.id: video_label(other) for other in alike if other.id != video.id}
    if not labels:
        return []
    ids = st.multiselect(
        "Do the same for",
        list(labels),
        format_func=labels.__getitem__,
        placeholder="No other video",
    )
    return list(map(site().workspace.video, ids))


def _offer_suggestions(video: Video, names: list[Name]) -> None:
    known = site().workspace.basis(video).species_map
    unmapped = [name for name in names if counts_as(known, name.spelling) == name.spelling]
    if likely := {name.spelling: name.suggestions[0] for name in unmapped if name.suggestions}:
        pairs = "; ".join(f"{text.species(a)} may be {text.species(b)}" for a, b in likely.items())
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"The truth lacks some of these names. {pairs}.")
            change_button("Map them so", partial(_save_map, video, known | likely))


def _save_map(video: Video, wanted: dict[str, str]) -> str:
    set_species_map(site().workspace, video, wanted)
    return _RESCORED


def _choose_name(name: Name, now: str, usual: list[str], version: str) -> str:
    counts = {"true": name.true_boxes, "detected": name.other_boxes}
    seen = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    options = list(dict.fromkeys([name.spelling, *name.suggestions, now, *usual]))
    return st.selectbox(
        f"{text.species(name.spelling)} :gray[({seen})] counts as",
        options,
        options.index(now),
        key=f"counts-as-{version}-{name.spelling.encode().hex()}",
        accept_new_options=True,
    )
