"""The import check: what a file holds and how it lies on the footage, before it is stored."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from uwdash.alignment import Correction
from uwdash.boxes import NO_ID, Boxes
from uwdash.errors import InputError
from uwdash.figures.frames import sample_frames
from uwdash.footage import Footage
from uwdash.formats import Imported, SeveralParts, formats
from uwdash.frames import FrameRanges
from uwdash.plurals import counted
from uwdash.trackers.core.registry import all_trackers
from uwdash.ui import text
from uwdash.ui.changes import error_text, show_error
from uwdash.ui.text import plain
from uwdash.ui.widgets import table
from uwdash.workspace.drafts import EmptyFileError, Reading, doubts

Keep = Callable[[Reading], None]
"""Takes the reading as the user has just changed it."""

FRAMES_HELP = (
    "Only these are scored, empty ones included. Write 1-600, 901-1200, or 1-600/5 for every fifth."
)
_SPECIES_NAMED = 12
_NUMBERED_CLASSES = ("mot", "mot-zip", "yolo")


def read_or_ask(
    key: str, reading: Reading, read: Callable[[Reading], Imported], keep: Keep
) -> Imported | None:
    """The file's boxes, or else what is wrong and the controls that can put it right."""

    def change(**values: Any) -> None:
        keep(replace(reading, **values))

    parts = st.session_state.setdefault("parts-of-files", {})
    found, problem = None, None
    try:
        found = read(reading)
    except SeveralParts as error:
        parts[reading.path] = error.choices
    except InputError as error:
        problem = error
    if choices := parts.get(reading.path):
        st.selectbox(
            "This file holds several parts. Which belongs to this video?",
            choices,
            choices.index(reading.part) if reading.part in choices else None,
            key=f"part-{key}",
            on_change=lambda: change(part=st.session_state[f"part-{key}"], corrections=()),
        )
    if problem:
        show_error(problem)
    if isinstance(problem, EmptyFileError):
        label = "It is meant to be empty: there were no animals"
        st.button(label, f"empty-{key}", on_click=lambda: change(may_be_empty=True))
    elif reading.labels or (
        found.format in _NUMBERED_CLASSES if found else "class" in str(problem)
    ):
        _ask_labels(key, reading, found, lambda labels: change(labels=labels))
    return found


def show_check(
    key: str,
    reading: Reading,
    read: Imported,
    footage: Footage,
    reference: Boxes | None,
    keep: Keep,
) -> None:
    """`reference` holds boxes that are known to fit the same footage."""
    boxes = read.boxes
    st.markdown(
        f"Read as **{formats()[read.format].title}**: {read.read:,} rows read, "
        f"{read.converted:,} converted, {read.ignored:,} ignored. {_coverage(boxes, footage)}"
    )
    for note in read.notes:
        st.caption(plain(error_text(note)))
    species = _species_found(boxes)
    if len(species):
        commonest = species.head(_SPECIES_NAMED).itertuples(index=False)
        listed = ", ".join(f"{text.species(name)} ({count:,})" for name, count in commonest)
        st.markdown(f"Species: {listed}{', and more' * (len(species) > _SPECIES_NAMED)}.")
    _offer_corrections(key, reading, boxes, footage, reference, keep)
    _show_frames(boxes, footage)
    with st.container(horizontal=True):
        if len(species) > _SPECIES_NAMED:
            with st.popover(f"All {len(species):,} species", key=f"species-{key}"):
                table(species, f"species-in-{reading.role}")
        with st.popover("Correct by hand", key=f"by-hand-{key}"):
            _correct_by_hand(key, reading, keep)


def ask_frames(key: str, truth: Boxes, usual: FrameRanges, given: str = "") -> str:
    """The annotated frames, as text."""
    key = f"frames-{key}-{usual}"
    st.session_state.setdefault(key, given or str(usual))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        frames = st.text_input("Annotated frames", key=key, help=FRAMES_HELP)
        boxed = usual & FrameRanges.span(int(truth.frame[0]), truth.last_frame) if truth else usual
        if boxed and frames == str(usual) and len(boxed) < len(usual):
            label = f"Only {boxed.first:,} to {boxed.last:,}, where the boxes are"
            st.button(label, on_click=st.session_state.update, args=[{key: str(boxed)}])
    return frames


def ask_origin(key: str, given: str | None = None) -> str | None:
    titles = {name: tracker.title for name, tracker in all_trackers().items()}
    options = list(dict.fromkeys([*titles, *filter(None, [given])]))
    return st.selectbox(
        "The tracker whose output this truth began as",
        options,
        options.index(given) if given else None,
        lambda name: titles.get(name, name),
        key=f"origin-{key}",
        placeholder="None, unless its boxes are those of a run here",
        accept_new_options=True,
        help="Corrected tracks favour the tracker that made them, so its scores are marked.",
    )


def _coverage(boxes: Boxes, footage: Footage) -> str:
    if not len(boxes):
        return "There are no boxes."
    ids = len(np.unique(boxes.id[boxes.id != NO_ID]))
    return (
        f"Boxes on frames {boxes.frame[0]:,} to {boxes.last_frame:,} of {footage.frame_count:,}, "
        f"with {counted(ids, 'id') if ids else 'no ids'}."
    )


def _ask_labels(
    key: str,
    reading: Reading,
    found: Imported | None,
    keep: Callable[[tuple[str, ...] | None], None],
) -> None:
    def take_names() -> None:
        keep(tuple(map(str.strip, st.session_state[f"labels-{key}"].strip().splitlines())) or None)

    numbered = found is None or any(name.startswith("class ") for name in found.boxes.species_names)
    if numbered or reading.labels:
        st.text_area(
            "Class names, one a line, in the order of their numbers",
            "\n".join(reading.labels or ()),
            key=f"labels-{key}",
            on_change=take_names,
            help="Or send labels.txt, classes.txt or the data set's YAML file with the boxes.",
        )


def _offer_corrections(
    key: str, reading: Reading, boxes: Boxes, footage: Footage, reference: Boxes | None, keep: Keep
) -> None:
    if made := reading.corrections:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(f"Corrected: {plain(', then '.join(map(str, made)))}.")
            undone = replace(reading, corrections=made[:-1])
            st.button("Undo", f"undo-{key}", on_click=keep, args=[undone])
    for place, (message, correction) in enumerate(doubts(boxes, footage, reference)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(plain(message), icon=":material/warning:")
            if correction != Correction():
                corrected = replace(reading, corrections=(*made, correction))
                st.button("Correct it", f"correct-{key}-{place}", on_click=keep, args=[corrected])


def _correct_by_hand(key: str, reading: Reading, keep: Keep) -> None:
    with st.form(f"correction-{key}", clear_on_submit=True, border=False):
        factor: dict[str, Any] = {
            "min_value": 0.001,
            "max_value": 10_000.0,
            "value": 1.0,
            "format": "%g",
        }
        values = {
            "frame_offset": st.number_input(
                "Frames to move the boxes later by", -(10**7), 10**7, 0
            ),
            "rate_factor": st.number_input("The video's frame rate over the file's", **factor),
            "x_scale": st.number_input("Scale across", **factor),
            "y_scale": st.number_input("Scale down", **factor),
        }
        if st.form_submit_button("Apply") and (correction := Correction(**values)) != Correction():
            keep(replace(reading, corrections=(*reading.corrections, correction)))
            st.rerun()


def _show_frames(boxes: Boxes, footage: Footage) -> None:
    if footage.video and not footage.video.exists():
        footage = replace(footage, video=None)
    with st.grid(3, min_column_width=240):
        for number, picture in sample_frames(boxes, footage).items():
            caption = f"Frame {number:,}" + ", with no video" * (footage.video is None)
            st.image(picture, caption, width="stretch", alt=f"The boxes on frame {number}")


@lru_cache(8)
def _species_found(boxes: Boxes) -> pd.DataFrame:
    boxes = boxes.renamed()
    counts = np.bincount(boxes.species, minlength=len(boxes.species_names))
    rows = pd.DataFrame({"species": boxes.species_names, "Boxes": counts})
    return rows[counts > 0].sort_values("Boxes", ascending=False)
