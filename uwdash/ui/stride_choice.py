"""Which stride is enough? One tracker at several strides, and the longest within a chosen loss."""

from dataclasses import replace

import streamlit as st

from uwdash.analysis.findings import flattery_notes
from uwdash.analysis.leaderboard import Leaderboard, leaderboard
from uwdash.analysis.stride_study import SECONDS, stride_table
from uwdash.figures.tuning import stride_costs
from uwdash.jobs.grids import Grid, presets
from uwdash.jobs.plan import PlannedRun
from uwdash.jobs.requests import RunRequest
from uwdash.scoring.glossary import GLOSSARY
from uwdash.tuning import enough_stride
from uwdash.ui import run_form, view
from uwdash.ui.changes import change_button
from uwdash.ui.jobs import show_job
from uwdash.ui.learning import OBJECTIVES, choose_trackable
from uwdash.ui.rescoring import score_what_is_missing
from uwdash.ui.run_jobs import describe_plan, jobs_of, planned, start_runs
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import chart, table

_USUAL_STRIDES = (1, 2, 3, 5, 10, 20, 30)


def study_strides() -> None:
    if not (request := _choose_request()):
        st.markdown("Choose videos, and at least two strides.")
        return
    runs, asked = planned(request), request.model_dump(mode="json")
    job = next((job for job in jobs_of("run") if job.request == asked), None)
    board = _board(runs) if runs and not (job and job.active) else None
    if board and len(board.ranked) == len(request.configs):
        _show_answer(board)
    elif job and job.status != "done":
        show_job(job)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            change_button("Run these strides", lambda: _start(request), type="primary")
            st.markdown(describe_plan(runs))


def _choose_request() -> RunRequest | None:
    workspace = site().workspace
    videos = choose_trackable()
    kept = {
        f"preset {n}": grid for n, grid in presets(workspace).items() if len(grid.trackers) == 1
    }
    labels = run_form.tracker_labels() | {key: key.replace("preset", "Preset:", 1) for key in kept}
    with st.container(horizontal=True):
        name = view.choose("Tracker or preset", "studied", labels, "remora", width=300)
        strides = run_form.choose_strides(_USUAL_STRIDES, "studied_strides")
    detections, detector = run_form.choose_origin(videos)
    if not videos or len(strides) < 2:
        return None
    configs = replace(kept.get(name) or Grid([name]), strides=strides).configs()
    ids = tuple(video.id for video in videos)
    return RunRequest(videos=ids, configs=configs, detections=detections, detector=detector)


def _start(request: RunRequest) -> None:
    start_runs(request)


def _board(runs: list[PlannedRun]) -> Leaderboard:
    bases = list({one.basis.id: one.basis for one in runs}.values())
    ids = {one.run.id for one in runs}
    job = score_what_is_missing(leaderboard(site().workspace, bases, ids), running=None)
    if job and job.status != "done":
        show_job(job)
    return leaderboard(site().workspace, bases, ids)


def _show_answer(board: Leaderboard) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = view.buttons("Measure", "metric", {key: GLOSSARY[key].name for key in OBJECTIVES})
        name = GLOSSARY[metric].name
        label = f"The loss of {name} that you accept"
        loss = view.number(label, "loss", 0.02, 0.0, 10.0, step=0.01, format="%g", width=240)
        extra = None
        if view.toggle("Limit the count error too", "limit_counts"):
            extra = view.number("It may rise by", "extra_errors", 0, 0, 10**6, width=160)
    rows, cost = stride_table(board.ranked, [metric, "count_error"])
    known = rows[["Stride", metric, "count_error", cost]].itertuples(index=False, name=None)
    enough, first = enough_stride(known, loss, extra), rows.iloc[0]
    figures = f"{name} is {enough.score:.3f} and the count error {enough.count_error:,}"
    if enough.stride == first["Stride"]:
        answer = f"**Stay at stride {enough.stride}**, where {figures}. The next one loses more."
    else:
        answer = (
            f"**Stride {enough.stride} is enough:** {figures}, against {first[metric]:.3f} and "
            f"{first['count_error']:,.0f} at stride {first['Stride']:.0f}, for "
            f"{enough.detector_seconds / first[cost]:.0%} of the detector's work."
        )
    st.markdown(":orange-badge[Simulated data] " * board.simulated + answer)
    if flattered := flattery_notes(board.ranked[:1]):
        st.warning(plain(flattered))
    limits = {metric: first[metric] - loss}
    limits["count_error"] = None if extra is None else first["count_error"] + extra
    for column, (measure, limit) in zip(st.columns(2), limits.items(), strict=True):
        with column:
            chart(stride_costs(rows, cost, measure, enough.stride, limit), f"stride-{measure}")
    timed = "Enter the detector's rate on the Videos page to see its time. " * (cost != SECONDS)
    st.caption(f"{timed}A stride counts as enough only if every shorter one is too.")
    table(rows, "strides", static=True)
