"""What the workspace holds, and adding to it."""

import pandas as pd
import streamlit as st

from uwdash.analysis.labels import video_label
from uwdash.plurals import counted
from uwdash.ui import annotating, scored, upkeep, view
from uwdash.ui.adding import add_footage, describe_footage
from uwdash.ui.changes import begin_changes
from uwdash.ui.components.zone_canvas import edit_zones
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import table
from uwdash.workspace.records import Video

workspace = site().workspace


def library() -> None:
    videos = workspace.videos
    if not videos:
        st.markdown("This workspace has no videos yet.")
        st.button("Add footage", type="primary", on_click=lambda: view.put(tab="add"))
        return
    offer_run([video for video in videos if video.id in (view.get_many("added") or ())])
    table(pd.DataFrame(map(overview, videos)), "videos", static=len(videos) <= 12)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        video = workspace.video(
            view.choose("Video", "video", {v.id: video_label(v) for v in videos}, videos[-1].id)
        )
        if st.button("Run trackers on it", icon=":material/rocket_launch:"):
            view.go("run", on=[video.id])
    st.caption(describe_footage(workspace.footage(video)))
    upkeep.find_moved_file(video)
    parts = {
        "annotations": ("Truth and detections", annotations),
        "scope": ("Frames and taxa", scored.edit_scope),
        "species": ("Species names", scored.edit_species),
        "zones": ("Zones", edit_zones),
        "runs": ("Runs", upkeep.show_runs),
        "details": ("Name, tags and deleting", upkeep.edit_details),
    }
    titles = {key: title for key, (title, _) in parts.items()}
    parts[view.buttons("Part", "section", titles, label_visibility="collapsed")][1](video)


def offer_run(added: list[Video]) -> None:
    if waiting := [video for video in added if not workspace.runs(video)]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(plain(f"Added {counted(len(waiting), 'video')}."))
            if st.button("Next: run trackers", type="primary", icon=":material/rocket_launch:"):
                view.go("run", on=[video.id for video in waiting])


def overview(video: Video) -> dict[str, object]:
    basis, footage = workspace.basis(video), workspace.footage(video)
    sets = [s.name + " (simulated)" * s.simulated for s in workspace.detection_sets(video)]
    return {
        "Video": video_label(video),
        "Tags": ", ".join(video.tags),
        "Footage": "none" if not footage.video else "yes" if footage.video.exists() else "missing",
        "Frames": video.frame_count,
        "Truth": f"version {basis.truth_version}" if basis.truth else "none",
        "Annotated frames": len(basis.scored_frames) if basis.truth else 0,
        "Detections": ", ".join(sets) or "none",
        "Runs": sum(run.done for run in workspace.runs(video)),
    }


def annotations(video: Video) -> None:
    truth, detections = st.columns(2, border=True)
    with truth:
        st.markdown("**Truth**")
        annotating.show_truth(video)
    with detections:
        st.markdown("**Detections**")
        annotating.show_detections(video)
    annotating.add_annotations(video)


begin_changes()
view.sections(
    {
        "library": ("In this workspace", library),
        "add": ("Add footage", add_footage),
        "bundle": ("Import a bundle", upkeep.add_bundle),
        "disk": ("Disk use", upkeep.show_disk_use),
    }
)
