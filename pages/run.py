"""Choose videos, trackers and settings; start the runs and watch them."""

import streamlit as st

from uwdash.analysis.scopes import default_videos
from uwdash.errors import InputError
from uwdash.jobs.grids import Grid
from uwdash.jobs.requests import RunRequest
from uwdash.scoring.config import ScoreConfig
from uwdash.ui import run_form, view
from uwdash.ui.changes import begin_changes, change_button, show_error
from uwdash.ui.run_jobs import describe_plan, jobs_of, planned, show_jobs, show_runs_of, start_runs
from uwdash.ui.scope import PROTOCOLS
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import empty_state, end_page
from uwdash.workspace.records import Video

workspace = site().workspace


def usual_videos() -> list[Video]:
    """Those that were just added, or else those that were run last."""

    def kind(video: Video) -> tuple[object, ...]:
        return bool(workspace.runs(video)), len(workspace.detection_sets(video)), video.simulated

    newest = workspace.videos[-1]
    alike = [video for video in workspace.videos if kind(video) == kind(newest)]
    return default_videos(workspace) if workspace.runs(newest) else alike


def choose_request() -> RunRequest | None:
    videos = run_form.choose_videos(workspace.videos, usual_videos())
    preset = run_form.choose_preset()
    trackers = run_form.choose_trackers(preset)
    with st.container(horizontal=True):
        strides = run_form.choose_strides(preset.strides)
        sees_images = any(tracker.video != "unused" for tracker in trackers)
        scales = run_form.choose_scales(preset.scales) if sees_images else [1.0]
    detections, detector = run_form.choose_origin(videos)
    step_seconds = [stride / video.fps for stride in strides for video in videos]
    parameters: dict[str, object] = {}
    with st.container(gap="xsmall"):
        for tracker in trackers:
            parameters |= run_form.tracker_settings(tracker, preset, step_seconds)
        parameters |= run_form.post_processing(preset)
    with st.container(horizontal=True):
        frames = view.text("Frames", "frames", placeholder="All, or such as 1-600, 901-1200")
        protocol = view.choose("Protocol", "scored_by", PROTOCOLS, preset.protocol)
    if not (videos and trackers and strides and scales):
        return None
    if unscored := [video.name for video in videos if not workspace.basis(video).truth]:
        st.caption(f"Tracked but not scored, for lack of truth: {plain(', '.join(unscored))}.")
    return RunRequest.checked(
        videos=[video.id for video in videos],
        configs=Grid([tracker.name for tracker in trackers], strides, scales, parameters).configs(),
        detections=detections,
        detector=detector,
        frames=frames.strip() or None,
        scoring=ScoreConfig.checked(protocol=protocol),
    )


def offer_run() -> None:
    try:
        request = choose_request()
        plan = (
            describe_plan(planned(request))
            if request
            else "Choose videos, trackers, strides and scales."
        )
    except InputError as error:
        show_error(error)
        request, plan = None, ""

    def start() -> str:
        assert request
        view.put(on=request.videos)
        job = start_runs(request)
        return f"{'Started' if job.active else 'All in the cache'}: {job.title}."

    with st.container(horizontal=True, vertical_alignment="center"):
        change_button("Run", start, not request, type="primary", icon=":material/play_arrow:")
        st.markdown(plan)


begin_changes()
if not workspace.videos:
    empty_state("There is no video to run a tracker on yet.", "videos", "Add a video")
    end_page()
# Read before the plan, so that a job which ends in between still refreshes the cached count.
jobs = jobs_of("run")
choices, queue = st.columns([3, 2], gap="large")
with choices:
    offer_run()
with queue:
    st.subheader("Jobs", anchor=False)
    st.caption("They go on when you leave this page or close the tab.")
    show_jobs(jobs, show_runs_of)
