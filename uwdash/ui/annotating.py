"""A video's truth and detections, and adding more of them or another program's tracks."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.formats import Role, writable_formats
from uwdash.frames import FrameRanges
from uwdash.ui.changes import change_button, save_button, show_error
from uwdash.ui.components.folder_picker import upload_files_or_folder
from uwdash.ui.import_check import ask_frames, ask_origin, read_or_ask, show_check
from uwdash.ui.site import can_change, route_url, site
from uwdash.ui.text import plain
from uwdash.workspace import library
from uwdash.workspace.arrivals import annotation_path
from uwdash.workspace.drafts import Reading
from uwdash.workspace.records import Detections, Video
from uwdash.workspace.uploads import drop_upload

_ROLES: dict[Role, str] = {
    "truth": "Truth",
    "detections": "Detections",
    "tracks": "Another program's tracks",
}
_RATE: dict[str, Any] = {
    "label": "The detector's rate, in frames a second",
    "min_value": 0.001,
    "step": 1.0,
    "format": "%g",
    "placeholder": "Not known",
    "help": "With it, a run's time includes what the detector would cost at that stride.",
}


def show_truth(video: Video) -> None:
    workspace = site().workspace
    basis = workspace.basis(video)
    if not basis.truth:
        st.markdown("None yet. Trackers run without it, but their runs cannot be scored.")
        return
    for version, old in sorted(
        {b.truth_version: b for b in reversed(workspace.bases(video))}.items()
    ):
        if old.truth:
            origin = f", began as the output of {old.truth_made_from}" * bool(old.truth_made_from)
            line = plain(f"Version {version}, added {old.created:%d %b %Y}{origin}")
            st.markdown(f"{line} :green-badge[in use]" if version == basis.truth_version else line)
    with st.popover("Download the truth", icon=":material/download:"):
        st.caption("As it is scored: outside the zones, and with the mapped names.")
        format_links(f"/api/videos/{video.id}/truth?")


def format_links(address: str, skipped: tuple[str, ...] = ()) -> None:
    for name, format in writable_formats().items():
        if name not in skipped:
            url = route_url(f"{address}format={name}")
            st.link_button(f"{format.title} ({format.suffix})", url, type="tertiary")


def show_detections(video: Video) -> None:
    sets = site().workspace.detection_sets(video)
    if not sets:
        st.markdown("None yet. Add a file, or choose a detector on the Run page.")
    for found in sets:
        badge = " :orange-badge[simulated]" * found.simulated
        rate = f", {found.frames_per_second:g} frames/s" if found.frames_per_second else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(found.name)}**: {found.box_count:,} boxes{rate}{badge}")
            with (
                st.popover("Rate", key=f"rate-{found.id}"),
                st.form(f"rate-of-{found.id}", border=False),
            ):
                value = st.number_input(
                    **_RATE, value=found.frames_per_second, key=f"fps-{found.id}"
                )
                save_button("Save", partial(_set_rate, found, value))


def add_annotations(video: Video) -> None:
    if not can_change():
        return
    role = st.segmented_control(
        "Add", list(_ROLES), default="truth", format_func=_ROLES.__getitem__, required=True
    )
    label = "A file in any format, with its labels file if it has one"
    if uploads := upload_files_or_folder(label, f"annotations-{video.id}", with_footage=False):
        try:
            with st.container(border=True):
                _check_and_add(video, role, uploads)
        except InputError as error:
            show_error(error)


def _check_and_add(video: Video, role: Role, uploads: list[Path]) -> None:
    workspace = site().workspace
    footage, path = workspace.footage(video), annotation_path(workspace, uploads)
    key = f"{role}-{'-'.join(file.parent.name[:6] for file in uploads[-20:])}"
    reading: Reading = st.session_state.get(f"reading-{key}", Reading(path, role))

    def keep(changed: Reading) -> None:
        st.session_state[f"reading-{key}"] = changed

    if not (read := read_or_ask(key, reading, lambda one: one.read(footage), keep)):
        return
    show_check(key, reading, read, footage, _reference(video, role), keep)
    stem = max(uploads, key=lambda file: file.stat().st_size).stem
    if role == "truth":
        usual = library.usual_frames(read.boxes, video.frame_count, workspace.basis(video))
        store = partial(_set_truth, video, ask_frames(key, read.boxes, usual), ask_origin(key))
    elif role == "detections":
        name = st.text_input("Name of this set", stem, 200, f"name-{key}")
        store = partial(_add_detections, video, name, st.number_input(**_RATE, value=None))
    else:
        help = "Tracks of one name on several videos are pooled."
        name = st.text_input("Name of the program", stem, 200, f"name-{key}", help=help)
        store = partial(_add_results, video, name)

    def add() -> str:
        notice = store(read.boxes)
        for file in uploads:
            drop_upload(workspace, file)
        return notice

    change_button(f"Add as {role}", add, type="primary", icon=":material/add:")


def _reference(video: Video, role: Role) -> Boxes | None:
    """New truth is held against detections, since it may be there to mend the old one."""
    workspace = site().workspace
    keys = [workspace.basis(video).truth] * (role != "truth")
    keys += [found.boxes for found in workspace.detection_sets(video)]
    return next((workspace.artifacts.boxes("inputs", key) for key in keys if key), None)


def _set_truth(video: Video, frames: str, made_from: str | None, boxes: Boxes) -> str:
    workspace, annotated = site().workspace, FrameRanges.parse(frames) if frames.strip() else None
    basis = workspace.basis(library.set_truth(workspace, video, boxes, annotated, made_from))
    origin = f" It began as the output of {basis.truth_made_from}." * bool(basis.truth_made_from)
    return f"The truth is now version {basis.truth_version}.{origin}"


def _add_detections(video: Video, name: str, rate: float | None, boxes: Boxes) -> str:
    added = library.add_detections(site().workspace, video, name, boxes, rate)
    return f"These detections are kept as {added.name}."


def _add_results(video: Video, name: str, boxes: Boxes) -> str:
    return f"{library.add_results(site().workspace, video, name, boxes).tracker} is now a run."


def _set_rate(found: Detections, rate: float | None) -> str:
    catalog = site().workspace.catalog
    with catalog.lock:
        catalog.put(catalog.get(Detections, found.id).changed(frames_per_second=rate))
    return "The rate is saved."
