"""A tracker's best parameters for this footage, and the longest stride that is enough."""

from functools import partial

import pandas as pd
import streamlit as st

from uwdash.analysis.labels import setting_text
from uwdash.figures import tuning
from uwdash.jobs.grids import Grid, save_preset
from uwdash.jobs.learning import tuned_config
from uwdash.jobs.requests import TuneRequest
from uwdash.scoring.glossary import GLOSSARY
from uwdash.trackers.core.registry import get_tracker
from uwdash.tuning import TuneConfig, TuneResult
from uwdash.ui import run_form, view
from uwdash.ui.changes import begin_changes, change_button, save_button
from uwdash.ui.jobs import duration
from uwdash.ui.learning import OBJECTIVES, choose_trackable, finished_job, mark_simulated
from uwdash.ui.site import site
from uwdash.ui.stride_choice import study_strides
from uwdash.ui.text import plain
from uwdash.ui.widgets import chart, table
from uwdash.workspace.allowed import check_models
from uwdash.workspace.records import Job, Preset

workspace = site().workspace


def offer_search() -> None:
    videos = choose_trackable()
    detections, detector = run_form.choose_origin(videos)
    with st.container(horizontal=True):
        tracker = get_tracker(
            view.choose("Tracker", "tracker", run_form.tracker_labels(), "bytetrack")
        )
        objective = view.choose("Objective", "objective", {k: GLOSSARY[k].name for k in OBJECTIVES})
        stride = view.number("Stride", "stride", 1, 1, 100_000)
        scale = 1.0
        if tracker.video != "unused":
            scale = view.number("Scale", "scale", 1.0, 0.01, 1.0, step=0.125, format="%g")
        trials = view.number("Trials", "trials", 100, 2, 100_000, step=50)
        minutes = view.number("Minutes at most", "minutes", 10, 1, 100_000)
    step_seconds, note = [stride / video.fps for video in videos], "What you set here stays fixed."
    fixed = run_form.tracker_settings(tracker, Grid([tracker.name]), step_seconds, note)

    def start() -> None:
        [config] = Grid([tracker.name], [stride], [scale], fixed).configs()
        check_models([config], detector)
        budget = {"objective": objective, "trials": trials, "seconds": 60 * minutes}
        search = TuneConfig.checked(**config.model_dump(exclude={"span"}), **budget)
        ids = tuple(video.id for video in videos)
        request = TuneRequest(
            videos=ids, detections=detections, detector=detector, search=search.model_dump()
        )
        view.put(job=site().runner.submit(request).id)

    with st.container(horizontal=True, vertical_alignment="center"):
        change_button("Start the search", start, not videos, type="primary", icon=":material/tune:")
        st.caption("Some videos, or the end of a lone one, are held out to judge the result.")


def show_held_out(result: TuneResult) -> None:
    held, name = result.held_out, GLOSSARY[result.config.objective].name
    (st.success if result.helped else st.info)(plain(result.verdict))
    with st.container(horizontal=True):
        gain = f"{held.tuned - held.default:+.3f}"
        st.metric(f"Held-out {name}, tuned", f"{held.tuned:.3f}", gain, width=220)
        st.metric(f"Held-out {name}, defaults", f"{held.default:.3f}", width=220)
    sides = {"Held out": held, "Searched (flatters the tuned)": result.search}
    rows = [
        {"Footage": side, "Parameters": kind}
        | {m: metrics[m] for m in (*OBJECTIVES, "count_error")}
        for side, scores in sides.items()
        for kind, metrics in (("tuned", scores.tuned_metrics), ("defaults", scores.default_metrics))
    ]
    table(pd.DataFrame(rows), "tuning-scores", static=True)
    stretches = "; ".join(f"{s.video}, frames {s.frames[:60]}" for s in held.footage[:10])
    spent = f"{len(result.trials):,} trials in {duration(result.seconds)}."
    st.caption(plain(f"{result.split_note} Held out: {stretches}. {spent}"))


def show_parameters(result: TuneResult, job: Job) -> None:
    defaults = result.trials[0].parameters
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("The best trial", anchor=False)
        rows = [
            (
                name,
                setting_text(value),
                setting_text(defaults[name]) if name in defaults else "fixed",
            )
            for name, value in result.best_parameters.items()
        ]
        table(pd.DataFrame(rows, columns=["Parameter", "Tuned", "Default"]), "tuned", static=True)
        offer_preset(result, job)
    with right:
        st.subheader("Which parameters matter", anchor=False)
        if result.importances:
            chart(tuning.importances(result), "importances")
        else:
            st.caption("There were too few trials, or too little difference between them, to tell.")
    chart(tuning.search_history(result), "search-history")


def offer_preset(result: TuneResult, job: Job) -> None:
    config = tuned_config(result)
    wanted = config.model_dump(exclude={"span"})
    for preset in workspace.catalog.all(Preset).values():
        if preset.model_dump(include=set(wanted)) == wanted:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"Kept as the preset **{plain(preset.name)}**.")
                if st.button("Run it", icon=":material/rocket_launch:"):
                    fresh = dict.fromkeys(run_form.preset_keys()) | run_form.origin_values(job)
                    view.go("run", **fresh, preset=preset.name, on=job.request["videos"])
                change_button("Forget it", partial(workspace.catalog.commit, delete=[preset]))
            return
    with (
        st.form("preset", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("Name of the preset", f"{config.definition.title}, tuned", 200)
        save_button(
            "Keep as a preset", lambda: f"Kept {save_preset(workspace, name, config).name}."
        )


def search() -> None:
    with st.container(border=True):
        offer_search()
    if job := finished_job("tune", "Search"):
        result = TuneResult.model_validate(job.result)
        mark_simulated(job)
        show_held_out(result)
        show_parameters(result, job)


begin_changes()
view.sections(
    {"search": ("Best parameters", search), "stride": ("Which stride is enough?", study_strides)}
)
