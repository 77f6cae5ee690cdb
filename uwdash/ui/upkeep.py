"""Looking after a workspace: names, moved files, deleting, bundles and disk space."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from uwdash.analysis.labels import name_runs
from uwdash.errors import InputError
from uwdash.plurals import counted
from uwdash.ui import view
from uwdash.ui.adding import folder_sources
from uwdash.ui.changes import change_button, delete_button, save_button
from uwdash.ui.components.upload import upload
from uwdash.ui.site import can_change, site
from uwdash.ui.text import plain
from uwdash.ui.widgets import empty_state, table
from uwdash.workspace import cleanup
from uwdash.workspace.allowed import allowed_source
from uwdash.workspace.bundle import import_bundle
from uwdash.workspace.library import change_video
from uwdash.workspace.records import Run, Video
from uwdash.workspace.uploads import drop_upload
from uwdash.workspace.video_files import checked_footage, relink

_CONTENTS = {
    "trainings": "Left by trainings that were stopped",
    "videos": "Uploaded footage",
    "inputs": "Truth and imported detections",
    "detections": "Detectors' output",
    "tracks": "Tracks",
    "scores": "Scores and events",
    "cues": "Appearance and camera motion",
    "previews": "Copies for playback",
    "overlays": "Videos with tracks drawn",
    "catalog": "Catalog",
}


def edit_details(video: Video) -> None:
    workspace = site().workspace
    known = sorted({tag for other in workspace.videos for tag in other.tags})
    with st.form(f"details-{video.id}", border=False):
        name = st.text_input("Name", video.name, 200, help="Links keep working after a rename.")
        tags = st.multiselect(
            "Tags",
            known,
            video.tags,
            accept_new_options=True,
            placeholder="Such as a site or a year",
        )

        def save() -> str:
            return f"Saved {change_video(workspace, video, name, tags).name}."

        save_button("Save", save, type="primary")
    st.divider()
    delete_button("Delete this video", partial(cleanup.video_deletion, workspace, video))


def find_moved_file(video: Video) -> None:
    """If the video's file is missing or has changed, say so and offer to point to it again."""
    try:
        if video.content_hash:
            checked_footage(site().workspace, video)
        return
    except InputError as error:
        missing = "This workspace does not hold this footage."
        problem = str(error).partition(" Point to")[0] if video.path and can_change() else missing
    with st.container(border=True):
        st.warning(
            f"{plain(problem)} Scores and charts still work.", icon=":material/videocam_off:"
        )
        if not can_change():
            return
        if sources := folder_sources():
            path = st.selectbox("Where it is now", list(sources), None, sources.__getitem__)
            if path:
                change_button("Point to it", partial(_relink_in_folder, video, path))
        for file in upload("Upload the same file again", f"moved-{video.id}"):
            change_button("Use this file", partial(_relink, video, file))


def show_runs(video: Video) -> None:
    workspace = site().workspace
    if not (runs := workspace.runs(video)):
        empty_state("No tracker has run on this video yet.")
        return
    several = len({run.detections for run in runs if not run.imported}) > 1
    names = name_runs({run.id: run for run in runs}, several)
    rows = pd.DataFrame(
        (names[run.id].label, run.box_count, f"{run.created:%d %b %Y, %H:%M}", _remark(video, run))
        for run in runs
    ).set_axis(["Run", "Boxes", "Made (UTC)", "Remark"], axis=1)
    table(rows, "runs-of-video", static=len(runs) <= 40)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {id: name.label for id, name in names.items()}
        ids = st.multiselect("Runs to delete", list(labels), format_func=labels.__getitem__)
        deletion = partial(cleanup.run_deletion, workspace, [r for r in runs if r.id in ids])
        delete_button(f"Delete {counted(len(ids), 'run')}", deletion, disabled=not ids)


def add_bundle() -> None:
    st.markdown(
        "A bundle holds the truth, detections, runs and scores of a colleague's comparison, but "
        "no footage. Once it is in, their links work here. Nothing that you have is changed."
    )
    for file in upload("A bundle from the Compare page", "bundle", [".zip"]):
        change_button("Import it", partial(_import, file), type="primary")


def show_disk_use() -> None:
    workspace = site().workspace
    use = cleanup.disk_use(workspace)
    with st.container(horizontal=True):
        st.metric("In use", size_text(sum(use.values()) - use["freeable"]), width=200)
        st.metric("Can be freed", size_text(use["freeable"]), width=200)
    rows = [
        (_CONTENTS.get(kind, kind), size / 1e6) for kind, size in use.items() if kind != "freeable"
    ]
    table(pd.DataFrame(rows, columns=["Content", "MB"]), "disk-use", static=True)
    st.caption(
        "Freeing space removes what is made again when it is needed, and uploads that were "
        "abandoned a day ago. No result changes. While jobs run, their files are left alone."
    )
    slow = st.checkbox(
        f"Also the detectors' output ({size_text(use['detections'])}), which is slow to make"
    )

    def free() -> str:
        return f"Freed {size_text(cleanup.free_space(workspace, detector_output=slow))}."

    change_button("Free space", free, icon=":material/mop:")


def size_text(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def _remark(video: Video, run: Run) -> str:
    if not run.done:
        return f"Failed. {run.error}"
    if not run.box_count:
        return f"No tracks. {run.note or ''}"
    return "" if run.imported or run.zones == site().workspace.basis(video).zones else "Other zones"


def _relink_in_folder(video: Video, path: Path) -> str:
    return _relink(video, allowed_source(site().video_folders, path).video or path)


def _relink(video: Video, file: Path) -> str:
    return f"Found the footage of {relink(site().workspace, video, file).name}."


def _import(file: Path) -> str:
    manifest = import_bundle(site().workspace, file)
    drop_upload(site().workspace, file)
    view.put(tab=None, video=manifest.videos[0].id if manifest.videos else None)
    runs, videos = counted(len(manifest.runs), "run"), counted(len(manifest.videos), "video")
    return f"Imported {runs} on {videos}."
