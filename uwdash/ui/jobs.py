"""A job's progress, time left, cancel and retry."""

from collections.abc import Callable
from datetime import timedelta

import streamlit as st

from uwdash.errors import InputError
from uwdash.jobs.status import cancel_job, job_progress
from uwdash.ui.site import can_change, site
from uwdash.ui.text import plain
from uwdash.workspace.records import Job, now

REFRESH_SECONDS = 1.0
YOUNG, YOUNG_REFRESH_SECONDS = timedelta(seconds=2), 0.2
"""Most jobs end within a moment, so a young one's end is looked for more often."""


def show_job(job: Job, also: Callable[[Job], object] | None = None) -> None:
    """Show a job, once on a page. It refreshes itself, and the page reruns when it ends.

    `also` draws more at each refresh, such as a live frame.
    """
    if job.active:
        _watch(job.id, also)
    elif job.status == "done":
        st.markdown(f":green[:material/check_circle:] {plain(job.title)}: done.")
    else:
        _show_stopped(job)


def rerun_on_news(news: Callable[[], object], known: object, seconds: float) -> None:
    """Rerun the page once `news` differs from what is `known`, as when results arrive."""
    drawing = [True]

    @st.fragment(run_every=seconds)
    def look() -> None:
        # Not while the page is being drawn, or quick arrivals would keep it from ever finishing.
        if not drawing and news() != known:
            st.rerun()

    look()
    drawing.clear()


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@st.fragment(run_every=REFRESH_SECONDS)
def _watch(job_id: str, also: Callable[[Job], object] | None) -> None:
    if not (job := _active_job(job_id)):
        st.rerun()
    progress = job_progress(site().workspace, job)
    doing = progress.label if job.status == "running" else job.status
    parts = [job.title, *[doing] * (doing not in job.title)]
    if progress.seconds_left is not None:
        parts.append(f"about {duration(progress.seconds_left)} left")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(progress.fraction, plain(" · ".join(filter(None, parts))))
        # The page needs those scores, and would at once ask for them again.
        if can_change() and job.request["kind"] != "rescore":
            stopping = job.status == "cancelling"
            st.button("Cancel", f"cancel-{job.id}", disabled=stopping, on_click=_cancel, args=[job])
    if also:
        also(job)
    if now() - job.created < YOUNG:
        rerun_on_news(lambda: _active_job(job_id) is None, False, YOUNG_REFRESH_SECONDS)


def _active_job(job_id: str) -> Job | None:
    job = site().workspace.catalog.all(Job).get(job_id)
    return job if job and job.active else None


def _show_stopped(job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.status == "failed":
            st.error(f"{plain(job.title)} failed. {plain(job.error or '')}")
        else:
            st.info(f"{plain(job.title)} was cancelled. What had finished is kept.")
        if can_change():
            st.button("Retry", f"retry-{job.id}", on_click=_retry, args=[job])


def _cancel(job: Job) -> None:
    if can_change():
        cancel_job(site().workspace, job.id)


def _retry(job: Job) -> None:
    try:
        if can_change():
            site().runner.retry(job.id)
    except InputError as error:
        st.toast(plain(error))
