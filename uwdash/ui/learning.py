"""What the Tune and Train pages share: annotated videos, and the jobs that learn from them."""

from collections.abc import Callable

import streamlit as st

from uwdash.analysis.scopes import default_videos
from uwdash.ui import run_form, view
from uwdash.ui.jobs import show_job
from uwdash.ui.run_jobs import jobs_of
from uwdash.ui.site import site
from uwdash.ui.widgets import empty_state, end_page
from uwdash.workspace.records import Job, Video

OBJECTIVES = ("hota", "idf1", "mota", "count_f1")


def choose_annotated(usable: Callable[[Video], object], needed: str) -> list[Video]:
    """Videos that have truth and whatever else is `needed`. With none, the page ends."""
    workspace = site().workspace
    videos = [video for video in workspace.videos if workspace.basis(video).truth and usable(video)]
    if not videos:
        empty_state(f"This needs a video with truth and {needed}.", "videos", "Add them")
        end_page()
    usual = [video for video in default_videos(workspace) if video in videos]
    return run_form.choose_videos(videos, usual or videos[-1:])


def choose_trackable() -> list[Video]:
    sets = site().workspace.detection_sets
    return choose_annotated(lambda video: video.path or sets(video), "footage or detections")


def finished_job(kind: str, label: str) -> Job | None:
    """Show the job that the link names, or the newest. It is returned once it is done."""
    jobs = {job.id: job for job in jobs_of(kind)}
    if not (jobs or view.get_many("job")):
        return None
    labels = {id: f"{job.title}, {job.created:%d %b %Y, %H:%M:%S} UTC" for id, job in jobs.items()}
    job = jobs.get(view.choose(label, "job", labels or {"": "None"}))
    if job is None or job.status == "done":
        return job
    show_job(job)
    if job.active:
        st.caption("It goes on when you leave this page or close the tab.")
    return None


def mark_simulated(job: Job) -> None:
    workspace = site().workspace
    videos = [video for video in workspace.videos if video.id in job.request["videos"]]
    sets = [found for video in videos for found in workspace.detection_sets(video)]
    used = [s for s in sets if job.request.get("detections", "") in (None, s.name)]
    imported = not job.request.get("detector") and any(found.simulated for found in used)
    if imported or any(video.simulated for video in videos):
        st.badge("Simulated data", color="orange")
