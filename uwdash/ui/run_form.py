"""The choices that make up a run: videos, trackers, their settings, and the detections."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from uwdash.analysis.labels import video_label
from uwdash.detect.detector import DetectorConfig
from uwdash.detect.models import COLOUR_TEXTURE, MOTION, local_models
from uwdash.errors import InputError
from uwdash.jobs.grids import Grid, presets
from uwdash.trackers.core.registry import all_trackers
from uwdash.trackers.core.tracker import PostProcessing, Tracker
from uwdash.ui import view
from uwdash.ui.forms import model_form, widget_key
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.workspace.records import Job, Video

_STRIDE_HELP = "The tracker gets detections on every Nth frame. Type any other whole number."
_SCALE_HELP = "The size at which a tracker sees the image. Type any other number up to 1."
_USUAL = Grid(("remora", "bytetrack", "ocsort"))


def choose_videos(videos: Sequence[Video], default: Sequence[Video]) -> list[Video]:
    labels = {video.id: video_label(video) for video in videos}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ids = view.choose_many("Videos", "on", labels, [video.id for video in default])
        tags = sorted({tag for video in videos for tag in video.tags})
        if tags and (tag := st.menu_button("By tag", tags, format_func=plain)):
            view.put(on=[video.id for video in videos if tag in video.tags])
            st.rerun()
    return list(map(site().workspace.video, ids))


def choose_preset() -> Grid:
    """What the other controls start from."""
    known = presets(site().workspace)
    name = view.choose(
        "Preset", "preset", {"": "None"} | {n: n for n in known}, resets=preset_keys()
    )
    if name:
        st.caption(known[name].summary)
    return known.get(name, _USUAL)


def preset_keys() -> list[str]:
    """The values of the view that a preset decides."""
    return ["with", "stride", "scale", "scored_by", "post", *(f"set.{n}" for n in all_trackers())]


def tracker_labels() -> dict[str, str]:
    return {name: tracker.title for name, tracker in all_trackers().items()}


def choose_trackers(preset: Grid) -> list[Tracker]:
    names = view.choose_many("Trackers", "with", tracker_labels(), preset.trackers)
    return [all_trackers()[name] for name in names]


def choose_strides(default: Sequence[int], key: str = "stride") -> list[int]:
    return _numbers("Strides", key, int, (1, 2, 3, 5, 10, 20, 30), default, _STRIDE_HELP)


def choose_scales(default: Sequence[float]) -> list[float]:
    return _numbers("Scales", "scale", float, (1, 0.5, 0.25, 0.125), default, _SCALE_HELP)


def tracker_settings(
    tracker: Tracker, preset: Grid, step_seconds: Sequence[float], note: str = ""
) -> dict[str, Any]:
    """The tracker's own parameters that were set, as `Grid` names them."""
    own = [
        name for name in tracker.parameters.model_fields if name not in PostProcessing.model_fields
    ]
    with st.expander(f"Parameters of {plain(tracker.title)}", key=f"parameters-{tracker.name}"):
        st.caption(f"{tracker.summary} {note}")
        models = {"appearance": [COLOUR_TEXTURE, *local_models("appearance")]}
        key, given = f"set.{tracker.name}", _given(preset, tracker.name)
        changed = model_form(tracker.parameters, key, own, given, models, step_seconds)
    return {f"{tracker.name}.{name}": value for name, value in changed.items()}


def post_processing(preset: Grid) -> dict[str, Any]:
    with st.expander("Post-processing, the same for all trackers", key="post-processing"):
        return model_form(PostProcessing, "post", given=_given(preset, preset.trackers[0]))


def choose_origin(videos: Sequence[Video]) -> tuple[str | None, DetectorConfig | None]:
    """The name of a set of detections, or a detector."""
    has_files = all(map(site().workspace.detection_sets, videos))
    usual = "detector" if not has_files and all(video.path for video in videos) else "files"
    origins = {"files": "Imported files", "detector": "A detector"}
    if view.buttons("Detections from", "from", origins, usual) == "files":
        return choose_detections(videos), None
    return None, choose_detector()


def origin_values(job: Job) -> dict[str, str | None]:
    """The values of the view with which `choose_origin` gives this job's detections."""
    if detector := job.request["detector"]:
        return {"from": "detector", "detector": json.dumps(detector)}
    return {"from": "files", "detections": job.request["detections"]}


def choose_detections(videos: Sequence[Video]) -> str | None:
    """A set that all of these videos have, or None for each video's only one."""
    names = [[found.name for found in site().workspace.detection_sets(v)] for v in videos]
    if all(len(own) <= 1 for own in names):
        return None
    shared = [name for name in names[0] if all(name in own for own in names)]
    if not shared:
        raise InputError("These videos have no set of detections of the same name. Choose fewer.")
    return view.choose("Set of detections", "detections", shared)


def choose_detector(names: Sequence[str] | None = None) -> DetectorConfig:
    models = {"model": [MOTION, *local_models("detector")]}
    return DetectorConfig.checked(**model_form(DetectorConfig, "detector", names, choices=models))


def _given(preset: Grid, tracker: str) -> dict[str, Any]:
    return {name.removeprefix(f"{tracker}."): value for name, value in preset.parameters.items()}


def _numbers[Number: (int, float)](
    label: str,
    key: str,
    kind: Callable[[str], Number],
    usual: Sequence[Number],
    default: Sequence[Number],
    help: str,
) -> list[Number]:
    stored = view.get_many(key)
    texts: list[str] = view.show(
        key, [f"{number:g}" for number in default] if stored is None else stored
    )
    widget = widget_key(f"numbers-{key}", texts)
    st.multiselect(
        label,
        dict.fromkeys([*(f"{number:g}" for number in usual), *texts]),
        texts,
        key=widget,
        help=help,
        on_change=lambda: view.put(**{key: st.session_state[widget]}),
        accept_new_options=True,
    )
    try:
        return sorted({kind(text) for text in texts})
    except ValueError:
        raise InputError(f"{label}: {', '.join(texts)} cannot be read. {help}") from None
