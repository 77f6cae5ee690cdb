"""Train a detector or an appearance model on this workspace's truth."""

import json
from typing import Any

import streamlit as st

from uwdash.detect.models import local_models
from uwdash.detect.training import AppearanceTraining, DetectorTraining
from uwdash.errors import InputError
from uwdash.jobs.learning import can_train
from uwdash.jobs.requests import TrainRequest
from uwdash.ui import view
from uwdash.ui.changes import begin_changes, change_button
from uwdash.ui.forms import model_form
from uwdash.ui.learning import choose_annotated, finished_job, mark_simulated
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import empty_state
from uwdash.workspace.allowed import check_model_name
from uwdash.workspace.records import Job

KINDS: dict[Any, str] = {"detector": "A detector", "appearance": "An appearance model"}
PURPOSES = {
    "detector": "A YOLO model that finds your species, also where the camera moves.",
    "appearance": "It tells one animal from another, for trackers such as DeepSORT and StrongSORT.",
}
METRICS = {
    "map50": ("mAP50", "Mean average precision, counting a box as right from IoU 0.5."),
    "map50_95": ("mAP50-95", "The same, averaged over IoU 0.5 to 0.95."),
    "precision": ("Precision", "The share of its boxes that are on an animal."),
    "recall": ("Recall", "The share of the true boxes that it finds."),
    "rank1": ("Rank-1", "How often the likest late crop shows the same animal as an early one."),
    "map": ("mAP", "Mean average precision of finding an animal's late crops from an early one."),
}
WITHOUT_EXTRA = """Training needs PyTorch, which is large and so is not installed by default.
Stop the dashboard, run this in uwdash's folder and Python environment, and start it again:

```text
pip install ".[detect]"
pip install --force-reinstall --no-deps opencv-contrib-python-headless
```

The second line restores the visual trackers, which ultralytics' own OpenCV overwrites."""


def offer_training() -> None:
    kind = view.buttons("What to train", "model", KINDS)
    st.caption(PURPOSES[kind])
    videos = choose_annotated(lambda video: video.path, "footage")
    name = view.text("Name of the new model", "name", placeholder="Such as reef-2024")
    with st.expander("Settings"):
        model = DetectorTraining if kind == "detector" else AppearanceTraining
        bases = [name for name in local_models(kind) if not name.lower().endswith(".onnx")]
        settings = model_form(model, f"set.{kind}", choices={"base": bases})

    def start() -> None:
        check_model_name(settings.get("base"))
        ids = [video.id for video in videos]
        try:
            request = TrainRequest.checked(
                model=kind, name=name.strip(), videos=ids, settings=settings
            )
        except InputError:
            raise InputError(
                "Give the model a name of letters, digits, spaces, dots and dashes."
            ) from None
        view.put(job=site().runner.submit(request).id)

    with st.container(horizontal=True, vertical_alignment="center"):
        change_button("Train", start, not videos, type="primary", icon=":material/school:")
        st.caption(
            "Whole videos or animals are held out to judge it. Without a GPU it can take hours."
        )


def show_report(job: Job) -> None:
    report, metrics = job.result, job.result["metrics"]
    mark_simulated(job)
    st.markdown(f"**{plain(report['model'])}** is in the model folder. On held-out images:")
    with st.container(horizontal=True):
        for key, (title, help) in METRICS.items():
            if key in metrics:
                before = metrics.get(f"{key}_before")
                gain = None if before is None else f"{metrics[key] - before:+.3f} by training"
                st.metric(title, f"{metrics[key]:.3f}", gain, help=help, width=200)
    sides = [
        f"{report[f'{side}_images']:,} images of {', '.join(report[f'{side}_videos'])}"
        for side in ("training", "validation")
    ]
    st.caption(
        plain(
            f"Split by {report['split']}: it learnt from {sides[0]}, and was judged on {sides[1]}."
        )
        + " Runs on footage that it learnt from are marked on the leaderboard."
    )
    if st.button("Use it in a run", icon=":material/rocket_launch:"):
        if job.request["model"] == "detector":
            view.go("run", detector=json.dumps({"model": report["model"]}), **{"from": "detector"})
        chosen = json.dumps({"appearance": report["model"]})
        view.go("run", **{"with": ["strongsort"], "set.strongsort": chosen})


begin_changes()
if can_train():
    with st.container(border=True):
        offer_training()
else:
    empty_state(WITHOUT_EXTRA)
if job := finished_job("train", "Training"):
    show_report(job)
