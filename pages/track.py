"""From a video to its tracks and counts, with one button and no annotations."""

from pathlib import Path

import streamlit as st

from uwdash.analysis.labels import video_label
from uwdash.detect.detector import DetectorConfig
from uwdash.detect.models import MOTION
from uwdash.errors import InputError, NotFoundError
from uwdash.figures.frames import size_guide
from uwdash.footage import Footage
from uwdash.formats.sequence import Source
from uwdash.jobs import one_video
from uwdash.jobs.plan import plan_runs
from uwdash.jobs.requests import RunRequest
from uwdash.jobs.status import live_frame
from uwdash.sequences import stated_footage
from uwdash.trackers.core.config import TrackConfig
from uwdash.ui import run_form, view
from uwdash.ui.adding import describe_footage, folder_sources
from uwdash.ui.changes import begin_changes, change_button, show_error
from uwdash.ui.components.upload import upload
from uwdash.ui.jobs import show_job
from uwdash.ui.run_jobs import jobs_of, start_runs
from uwdash.ui.site import can_change, site
from uwdash.ui.text import plain
from uwdash.ui.tracked import show_tracked
from uwdash.workspace.allowed import allowed_source, check_models
from uwdash.workspace.drafts import Draft, add_draft
from uwdash.workspace.records import Basis, Job, Run, Video
from uwdash.workspace.uploads import drop_upload
from uwdash.workspace.video_files import checked_footage

EARLIER_SHOWN = 8
STRIDE_HELP = "Detect on every Nth frame. With a trained model, that saves most of the time."
MOVING_CAMERA = (
    "**For a moving camera,** such as an ROV's or a diver's, a detector has to know what your "
    "animals look like. Change the settings and choose a model under *Detector and tracker*, train "
    "one on the Train page, or add a file of detections on the Videos page."
)

workspace = site().workspace


def choose_source() -> Video | Source | None:
    """An upload, or else what is picked in the workspace or the allowed folders."""
    if files := upload("A video from a fixed camera", "video-to-track"):
        return Source(files[0].stem, files[0])
    videos = {video.id: video_label(video) for video in reversed(workspace.videos) if video.path}
    paths = {str(path): label for path, label in folder_sources().items()} if can_change() else {}
    if not (videos or paths):
        return None
    picked = view.choose("Or one that is already here", "video", {"": "None"} | videos | paths)
    if picked in paths:
        return allowed_source(site().video_folders, Path(picked))
    return workspace.video(picked) if picked else None


def footage_of(source: Video | Source) -> Footage:
    footage = (
        checked_footage(workspace, source) if isinstance(source, Video) else stated_footage(source)
    )
    if not (footage and footage.video):
        raise InputError(f"{source.name} has no video.")
    return footage


def start(
    source: Video | Source | None, detector: DetectorConfig | None, config: TrackConfig
) -> None:
    if source is None:
        raise InputError("Choose a video first.")
    check_models([config], detector)
    video = source if isinstance(source, Video) else add_draft(workspace, Draft(source))
    view.put(video=video.id)
    if isinstance(source, Source) and source.video:
        drop_upload(workspace, source.video)
    request = RunRequest(videos=(video.id,), configs=(config,), detector=detector, overlay=True)
    job, [planned] = start_runs(request), plan_runs(workspace, request)
    view.put(job=job.id, run=planned.run.id, basis=planned.basis.id)


def wants_detector(source: Video | Source | None) -> bool:
    if isinstance(source, Video):
        sets = len(workspace.detection_sets(source))
    else:
        sets = int(bool(source and source.detections))
    origins = {"files": "The video's own", "detector": "A detector"}
    return one_video.needs_detector(sets) or view.buttons("Detections", "from", origins) != "files"


def choose_min_size() -> int:
    help = (
        "Moving things that are shorter than this are ignored, such as weed and bubbles. "
        "At 0, it is a fortieth of the picture's longer side."
    )
    label = "Minimum animal size, in pixels"
    return view.number(label, "min_size", 0, 0, 100_000, step=10, help=help)


def choose_config(detector: DetectorConfig | None) -> TrackConfig:
    tracker = view.choose("Tracker", "tracker", run_form.tracker_labels(), one_video.TRACKER)
    stride = view.number("Stride", "stride", 1, 1, 1000, help=STRIDE_HELP)
    config = one_video.with_defaults(TrackConfig(tracker=tracker, stride=stride), detector)
    usual = config.typed_parameters.min_length
    help = "Anything that shows for fewer frames is taken for a flicker."
    shortest = view.number("Shortest track, in frames", "min_length", usual, 1, 10**6, help=help)
    return config.model_copy(update={"parameters": config.parameters | {"min_length": shortest}})


def ask() -> None:
    choices, picture = st.columns(2, gap="large")
    with choices:
        source, detector = choose_source(), None
        detecting = wants_detector(source)
        min_size = choose_min_size() if detecting else 0
        with st.expander("Detector and tracker"):
            if detecting:
                model = run_form.choose_detector(["model"]).model
                detector = DetectorConfig.checked(model=model, min_size=min_size)
            config = choose_config(detector)
        change_button(
            "Track the animals",
            lambda: start(source, detector, config),
            type="primary",
            icon=":material/play_arrow:",
        )
    if source:
        with picture:
            show_size(source, min_size, detector is not None and detector.model == MOTION)
    list_earlier()


def show_size(source: Video | Source, min_size: int, by_motion: bool) -> None:
    try:
        footage = footage_of(source)
        side = min_size or max(footage.size or [0]) / 40 * by_motion
        caption = "The square shows the minimum size. " * bool(side) + describe_footage(footage)
        st.image(size_guide(footage, side), caption, width="stretch", alt="A frame of the video")
    except InputError as error:
        show_error(error)


def list_earlier() -> None:
    jobs = [job for job in jobs_of("run") if job.request["overlay"]]
    if jobs:
        st.subheader("Tracked earlier", anchor=False)
    for job in jobs[:EARLIER_SHOWN]:
        size = (job.request["detector"] or {}).get("min_size", 0)
        facts = [
            f"{job.created:%d %b, %H:%M} UTC",
            *[f"from {size:g} pixels"] * bool(size),
            job.status,
        ]
        label = f"{plain(job.title)} :gray[{plain(' · '.join(facts))}]"
        st.button(label, job.id, type="tertiary", on_click=view.put, kwargs={"job": job.id})


def show_live_frame(job: Job) -> None:
    if picture := live_frame(workspace, job):
        st.image(picture, "What the detector finds", width=720, alt="The latest frame, with boxes")


def settings_of(job: Job | None, run: Run | None) -> dict[str, object]:
    if run:
        size = round((run.detector or {}).get("min_size", 0))
        origin = "detector" if run.detector else None
        return {"video": run.video_id, "min_size": size, "from": origin}
    return {"video": job.request["videos"][0]} if job else {}


def show_result(job: Job | None) -> None:
    """The link holds the run as well as the job, since old jobs are forgotten."""
    entry = (job.result.get("runs") or [{}])[0] if job else {}
    run_id, basis_id = (view.get(key, entry.get(f"{key}_id", "")) for key in ("run", "basis"))
    run = workspace.catalog.all(Run).get(run_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.container(width="stretch")
        leave = dict.fromkeys(("job", "run", "basis"))
        if same := settings_of(job, run):
            st.button("Change the settings", on_click=lambda: view.put(**leave, **same))
        st.button("Track another video", on_click=lambda: view.put(**leave, video=None))
    if job and job.status != "done":
        show_job(job, also=show_live_frame)
        if job.active:
            st.caption("You can close this tab. Its link leads back here.")
        elif "camera moves" in (job.error or ""):
            st.info(MOVING_CAMERA)
        return
    if run is None:
        raise NotFoundError("This workspace does not hold this result. It may have been deleted.")
    basis = workspace.catalog.get(Basis, basis_id)
    heading.subheader(plain(video_label(workspace.video(run.video_id))), anchor=False)
    show_tracked(run, basis)


begin_changes()
if view.get_many("job") or view.get_many("run"):
    show_result(workspace.catalog.all(Job).get(view.get("job")))
else:
    ask()
