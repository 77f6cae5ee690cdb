"""Adding footage: by upload or from an allowed folder, through the import check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Any

import streamlit as st

from uwdash.errors import InputError
from uwdash.footage import DEFAULT_FPS, Footage
from uwdash.formats import Role
from uwdash.plurals import counted
from uwdash.sequences import stated_footage
from uwdash.ui import view
from uwdash.ui.changes import change_button, error_text, show_error
from uwdash.ui.components.folder_picker import upload_files_or_folder
from uwdash.ui.import_check import ask_frames, ask_origin, read_or_ask, show_check
from uwdash.ui.jobs import duration
from uwdash.ui.site import can_change, site
from uwdash.ui.text import plain
from uwdash.workspace.allowed import list_sources
from uwdash.workspace.arrivals import allowed_draft, uploaded_drafts
from uwdash.workspace.drafts import Draft, Reading, add_draft, problem_of
from uwdash.workspace.library import usual_frames
from uwdash.workspace.uploads import drop_upload

_LISTING_SECONDS = 20


@dataclass
class _Pending:
    """What was sent or picked, and its drafts by a key for their widgets."""

    given: list[Path]
    drafts: dict[str, Draft]
    failures: dict[str, str] = field(default_factory=dict)

    def change(self, key: str, **values: Any) -> None:
        self.drafts[key] = replace(self.drafts[key], **values)


def add_footage() -> None:
    if not can_change():
        return
    label = "Videos, images, annotation files, or MOTChallenge folders as files or zipped"
    uploads = upload_files_or_folder(label, "footage", with_footage=True)
    picked = _pick_in_folders()
    if not (uploads or picked):
        return
    pending = _pending(uploads, picked)
    for key, failure in pending.failures.items():
        st.error(plain(f"{pending.drafts[key].source.name} was not added. {failure}"))
    st.subheader("Import check", anchor=False)
    _check(pending, _choose_draft(pending))
    _say_what_is_unused(list(pending.drafts.values()))
    label = f"Add {counted(len(pending.drafts), 'video')}"
    change_button(label, partial(_add, pending, uploads), type="primary", icon=":material/add:")


def folder_sources() -> dict[Path, str]:
    """The footage in the allowed folders, each with its path from the folder's name on."""
    folders = site().video_folders
    return {
        path: next(str(path.relative_to(f.parent)) for f in folders if path.is_relative_to(f))
        for path in _listed(folders)
    }


def describe_footage(footage: Footage) -> str:
    size = "{}×{}".format(*footage.size) if footage.size else "size unknown"
    parts = [f"{footage.frame_count:,} frames", size, f"{footage.fps:.4g} frames/s"]
    return " · ".join([*parts, duration(footage.minutes * 60), *["no video"] * (not footage.video)])


@st.cache_data(ttl=_LISTING_SECONDS, show_spinner="Looking through the folders")
def _listed(folders: tuple[Path, ...]) -> list[Path]:
    return list_sources(folders)


def _pick_in_folders() -> list[Path]:
    if not site().video_folders:
        st.caption(
            "An upload is a copy. To use large footage where it lies, start the dashboard with "
            "`uwdash serve --video-folder FOLDER`, or run `uwdash add VIDEO`."
        )
        return []
    sources = folder_sources()
    key = f"picked-{st.session_state.get('footage-added', 0)}"
    label = "Or footage on the server, used where it lies"
    return st.multiselect(label, list(sources), format_func=sources.__getitem__, key=key)


def _pending(uploads: list[Path], picked: list[Path]) -> _Pending:
    pending: _Pending = st.session_state.setdefault("pending-footage", _Pending([], {}))
    if pending.given != [*uploads, *picked]:
        with st.spinner("Reading the files"):
            try:
                drafts = uploaded_drafts(site().workspace, uploads) if uploads else []
            except InputError as error:
                raise InputError(error_text(error)) from None
            drafts += [allowed_draft(site().video_folders, path) for path in picked]
        # What the user has already checked and corrected stays as it is.
        earlier = {(d.source, d.files): (key, d) for key, d in pending.drafts.items()}
        kept = dict(earlier.get((d.source, d.files), (token_hex(4), d)) for d in drafts)
        pending = st.session_state["pending-footage"] = _Pending([*uploads, *picked], kept)
    return pending


def _choose_draft(pending: _Pending) -> str:
    drafts = pending.drafts
    if len(drafts) == 1:
        return next(iter(drafts))
    with st.container(gap="xsmall", height=300 if len(drafts) > 10 else "content"):
        for draft in drafts.values():
            files = [f"{r.role} from {r.path.name}" for r in (draft.truth, draft.detections) if r]
            line = f"**{plain(draft.source.name)}**: {plain(', '.join(files) or 'no annotations')}"
            problem = problem_of(draft)
            st.markdown(f"{line}. :orange[{plain(error_text(problem))}]" if problem else line)
    names = {key: f"{n}. {draft.source.name}" for n, (key, draft) in enumerate(drafts.items(), 1)}
    return st.selectbox("Look at", list(drafts), format_func=names.__getitem__)


def _check(pending: _Pending, key: str) -> None:
    draft = pending.drafts[key]
    with st.container(border=True):
        with st.container(horizontal=True):
            name = st.text_input("Name", draft.name or draft.source.name, 200, f"name-{key}")
            pending.change(key, name="" if name == draft.source.name else name)
            for role in ("truth", "detections") if draft.files else ():
                _choose_file(pending, key, role)
        if not draft.source.video and not draft.source.frame_count:
            _ask_footage(pending, key)
        try:
            _check_files(pending, key)
        except InputError as error:
            show_error(error)


def _choose_file(pending: _Pending, key: str, role: Any) -> None:
    draft, widget = pending.drafts[key], f"{role}-{key}"
    reading: Reading | None = getattr(draft, role)
    files = [None, *draft.files]

    def label(file: Path | None) -> str:
        return "None" if file is None else f"{file.name}{', a file a frame' * file.is_dir()}"

    def take_change() -> None:
        file = files[st.session_state[widget]]
        pending.change(key, **{role: file and Reading(file, role)})

    labels = [label(file) for file in files]
    labels = [f"{text} ({n})" if labels.count(text) > 1 else text for n, text in enumerate(labels)]
    chosen = files.index(reading.path if reading else None)
    st.selectbox(
        role.title(), range(len(files)), chosen, labels.__getitem__, widget, on_change=take_change
    )


def _ask_footage(pending: _Pending, key: str) -> None:
    """With no video and no seqinfo.ini, only the user knows these."""
    source, stated = pending.drafts[key].source, "As the files say"
    with st.container(horizontal=True):
        width, height = (
            st.number_input(side, 1, 100_000, value, key=f"{side}-{key}", placeholder=stated)
            for side, value in zip(("Width", "Height"), source.size or (None, None), strict=True)
        )
        usual = f"{stated}, else {DEFAULT_FPS:g}"
        fps = st.number_input(
            "Frames a second", 0.001, 1e5, source.fps, 1.0, "%g", f"fps-{key}", placeholder=usual
        )
    size = (width, height) if width and height else None
    pending.change(key, source=replace(source, size=size, fps=fps))


def _check_files(pending: _Pending, key: str) -> None:
    draft = pending.drafts[key]
    stated, summary = stated_footage(draft.source), st.container()
    places, found = {}, {}
    readings: dict[Role, Reading] = {r.role: r for r in (draft.truth, draft.detections) if r}

    def keeper(role: str) -> Callable[[Reading], None]:
        return lambda reading: pending.change(key, **{role: reading})

    for role, reading in readings.items():
        with (place := st.container()):
            st.markdown(f"#### {role.title()}", anchors=False)
            read = partial(Reading.read, footage=stated, source=draft.source)
            places[role], found[role] = (
                place,
                read_or_ask(f"{role}-{key}", reading, read, keeper(role)),
            )
    if not all(found.values()):
        return
    footage = draft.sequence().footage
    summary.caption(describe_footage(footage) + " · simulated" * draft.source.simulated)
    truth = None
    for role, imported in found.items():
        assert imported
        with places[role]:
            show_check(f"{role}-{key}", readings[role], imported, footage, truth, keeper(role))
            if role == "truth":
                truth = imported.boxes
                usual = usual_frames(truth, footage.frame_count)
                frames = ask_frames(key, truth, usual, draft.frames)
                made_from = ask_origin(key, draft.made_from)
                pending.change(key, frames=frames * (frames != str(usual)), made_from=made_from)
            else:
                label, said = "These detections are simulated", draft.simulated_detections
                pending.change(key, simulated_detections=st.checkbox(label, said, f"made-up-{key}"))
    _say_if_known(draft, footage)


def _say_what_is_unused(drafts: Sequence[Draft]) -> None:
    used = {r.path for draft in drafts for r in (draft.truth, draft.detections) if r}
    if unused := sorted({file for draft in drafts for file in draft.files} - used):
        names = ", ".join(file.name for file in unused[:10]) + ", and more" * (len(unused) > 10)
        st.warning(f"Not used: {plain(names)}. To use a file, choose it as truth or detections.")


def _say_if_known(draft: Draft, footage: Footage) -> None:
    name = (draft.name or draft.source.name).strip().casefold()
    known = (v for v in site().workspace.videos if v.name.casefold() == name)
    if any(video.frame_count == footage.frame_count for video in known):
        st.info(
            "The workspace has a video of this name and length. If the footage is the same, that "
            "video gets these files, as newer truth and more detections. If not, rename this one."
        )


def _add(pending: _Pending, uploads: Sequence[Path]) -> str:
    """Each is added whole or not at all, and those that fail stay to be put right."""
    workspace, added, bar = site().workspace, [], st.progress(0.0)
    drafts, pending.failures = dict(pending.drafts), {}
    for done, (key, draft) in enumerate(drafts.items()):
        bar.progress(done / len(drafts), f"Adding {plain(draft.source.name)}")
        try:
            added.append(add_draft(workspace, draft))
            del pending.drafts[key]
        except (InputError, OSError) as error:
            pending.failures[key] = error_text(error)
        pending.given = [path for path in pending.given if path.exists()]
    if not pending.drafts:
        for file in uploads:
            drop_upload(workspace, file)
        del st.session_state["pending-footage"]
        st.session_state["footage-added"] = st.session_state.get("footage-added", 0) + 1
        view.put(tab=None, video=added[0].id, section=None, added=[video.id for video in added])
    return f"Added {', '.join(video.name for video in added[:5])}." if added else ""
