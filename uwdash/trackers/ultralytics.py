"""The trackers that ultralytics ships, through one adapter.

Their parameters are read from the package's YAML files, so that listing them imports no PyTorch.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import create_model

from uwdash.boxes import Boxes
from uwdash.detect.models import COLOUR_TEXTURE
from uwdash.detect.safe_import import import_extra, import_ultralytics
from uwdash.errors import InputError
from uwdash.matching import Floats
from uwdash.trackers.core.tracker import (
    Tracker,
    TrackerInput,
    TrackerParameters,
    parameter,
    patience,
    threshold,
)

WHEN_MISSING = (
    "The ultralytics trackers are not installed. "
    "Install uwdash with its `detect` extra, as the README describes."
)
OWN = "ultralytics-tracker"
"""Their own design. It also weighs species and elapsed time, and reads colours from the image."""
TITLES = {
    OWN: "Ultralytics Tracker",
    "botsort": "BoT-SORT",
    "bytetrack": "ByteTrack",
    "deepocsort": "Deep OC-SORT",
    "fasttrack": "FastTracker",
    "ocsort": "OC-SORT",
    "tracktrack": "TrackTrack",
}
_SCORES = ("track_high_thresh", "track_low_thresh", "new_track_thresh")
_AGES = ("delta_t", "min_track_len", "occ_reappear_window", "active_occ_to_lost_thresh")
_TUNED = {"match_thresh": (0.5, 0.99), "inertia": (0, 0.5), "delta_t": (1, 7), "max_age": (0.5, 30)}
_COMMENT = re.compile(r"^(\w+):.*?# (?:\(\w+\) )?(.+)$", re.MULTILINE)
CameraMethod = Literal["sparseOptFlow", "orb", "sift", "ecc", "none"]


class UltralyticsParameters(TrackerParameters):
    start_thresholds: ClassVar[tuple[str, ...]] = ("track_high_thresh", "new_track_thresh")
    other_thresholds: ClassVar[tuple[str, ...]] = ("track_low_thresh",)

    def appearance_model(self) -> str | None:
        return vars(self)["appearance"] if vars(self).get("with_reid") else None


class OwnParameters(TrackerParameters):
    start_thresholds: ClassVar[tuple[str, ...]] = ("track_low_thresh",)


def run(kind: str, given: TrackerInput, parameters: TrackerParameters) -> Boxes:
    if parameters.appearance_model() and given.embeddings is None:
        raise InputError("with_reid needs the video, and there is none.")
    # With the model "auto", they take embeddings from the caller and download nothing.
    settings = SimpleNamespace(**parameters.model_dump(), tracker_type=kind, model="auto")
    tracker = _tracker_classes()[kind](args=settings)
    seen, results = given.detections, import_module("ultralytics.engine.results")
    starts = np.append(np.searchsorted(seen.frame, given.steps), len(seen))
    images = _images(given, kind == OWN or getattr(settings, "gmc_method", "none") != "none")
    size = given.footage.size or seen.xyxy[:, 2:].max(axis=0, initial=1)
    update = partial(_update_own if kind == OWN else _update, tracker, given)
    found = [np.empty((0, 7))]
    for step, (frame, image) in enumerate(zip(given.steps, images, strict=False)):
        shape = size[::-1] if image is None else image.shape[:2]
        zoom, rows = np.tile(np.divide(shape[::-1], size), 2), slice(starts[step], starts[step + 1])
        columns = [seen.xyxy[rows] * zoom, seen.confidence[rows], seen.species[rows]]
        boxes = results.Boxes(np.column_stack(columns).astype(np.float32), shape)
        tracks, sources = update(boxes, image, rows)
        frames = np.full(len(tracks), frame)
        found.append(np.column_stack([tracks[:, :4] / zoom, tracks[:, 4], sources, frames]))
        given.progress((step + 1) / len(given.steps))
    table = np.concatenate(found)
    ids, row, frames = table[:, 4:].astype(np.int64).T
    # FastTracker also reports hidden animals, with the detection that it last saw.
    confidence = np.where(seen.frame[row] == frames, seen.confidence[row], np.nan)
    return replace(
        seen[row],
        frame=frames.copy(),
        id=ids.copy(),
        xyxy=table[:, :4].copy(),
        confidence=confidence,
    )


def _tracker_classes() -> Any:
    import_ultralytics()
    import_extra("lap")
    return import_module("ultralytics.trackers.track").TRACKER_MAP


def _update(
    tracker: Any, given: TrackerInput, boxes: Any, image: Any, rows: slice
) -> tuple[Floats, Floats]:
    """Step once. Returns ultralytics' table of tracks, and the row of each one's last detection."""
    # The row travels in the class column, which matching ignores, and which is only a float32.
    boxes.data[:, -1] = np.arange(rows.start, rows.stop) % 2**24
    looks = None if given.embeddings is None else given.embeddings[rows].copy()
    tracks = np.asarray(tracker.update(boxes, image, feats=looks), np.float64).reshape(-1, 8)
    return tracks, rows.stop - (rows.stop - tracks[:, 6]) % 2**24


def _update_own(
    tracker: Any, given: TrackerInput, boxes: Any, image: Any, rows: slice
) -> tuple[Floats, Floats]:
    tracks = tracker.update(boxes, image, dt=given.stride / given.footage.fps).astype(np.float64)
    return tracks, rows.start + tracks[:, 7]


def _images(given: TrackerInput, wanted: bool) -> Iterator[Any]:
    """The image of each step, decoded only if the tracker will look at it."""
    if not wanted or given.footage.video is None:
        return repeat(None)
    from uwdash.video import read_frames

    return (image for _, image in read_frames(given.footage.video, given.steps, given.scale))


def _field(name: str, default: Any, description: str) -> tuple[Any, Any]:
    if name in _SCORES:
        return float, threshold(default, description)
    if name == "track_buffer":
        return int, patience(default)
    if name == "gmc_method":
        return CameraMethod, parameter(default, description)
    if isinstance(default, bool | str):
        return type(default), parameter(
            default, description, tune=name in ("fuse_score", "use_byte")
        )
    tune = _TUNED.get(name, False)
    most = 100_000 if isinstance(default, int) or name == "max_age" else 10
    return type(default), parameter(
        default, description, tune=tune, steps=name in _AGES, ge=0, le=most
    )


def _tracker(file: Path) -> Tracker:
    import yaml

    text = file.read_text("utf-8")
    defaults, comments = yaml.safe_load(text), dict(_COMMENT.findall(text))
    kind = defaults.pop("tracker_type")
    defaults.pop("model", None)
    fields: dict[str, Any] = {
        name: _field(name, default, comments.get(name, name)) for name, default in defaults.items()
    }
    if kind == OWN:
        fields["with_reid"] = bool, parameter(defaults["with_reid"], "Compare animals' colours.")
    elif "with_reid" in fields:
        fields["appearance"] = str, parameter(COLOUR_TEXTURE, "The appearance model of with_reid.")
    title = TITLES.get(kind, kind)
    summary = f"{title} as ultralytics ships it."
    if can_see := bool({"gmc_method", "with_reid"} & fields.keys()):
        summary += " Camera compensation and appearance work only where there is a video."
    base = OwnParameters if kind == OWN else UltralyticsParameters
    return Tracker(
        f"ultralytics-{file.stem.removeprefix('ultralytics-')}",
        title if kind == OWN else f"{title} (ultralytics)",
        summary,
        create_model(f"Ultralytics{kind.title()}", __base__=base, **fields),
        partial(run, kind),
        video="optional" if can_see else "unused",
        libraries=("ultralytics",),
        load=_tracker_classes,
    )


def _shipped() -> list[Path]:
    package = find_spec("ultralytics")
    if package is None or package.origin is None:
        return []
    return sorted(Path(package.origin).parent.glob("cfg/trackers/*.yaml"))


TRACKERS = tuple(map(_tracker, _shipped()))
