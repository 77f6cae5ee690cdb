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
TITLES = {
    "botsort": "BoT-SORT",
    "bytetrack": "ByteTrack",
    "deepocsort": "Deep OC-SORT",
    "fasttrack": "FastTracker",
    "ocsort": "OC-SORT",
    "tracktrack": "TrackTrack",
}
_SCORES = ("track_high_thresh", "track_low_thresh", "new_track_thresh")
_AGES = ("delta_t", "min_track_len", "occ_reappear_window", "active_occ_to_lost_thresh")
_TUNED = {"match_thresh": (0.5, 0.99), "inertia": (0, 0.5), "delta_t": (1, 7)}
_COMMENT = re.compile(r"^(\w+):.*?# (?:\(\w+\) )?(.+)$", re.MULTILINE)
CameraMethod = Literal["sparseOptFlow", "orb", "sift", "ecc", "none"]


class UltralyticsParameters(TrackerParameters):
    start_thresholds: ClassVar[tuple[str, ...]] = ("track_high_thresh", "new_track_thresh")

    def appearance_model(self) -> str | None:
        return vars(self)["appearance"] if vars(self).get("with_reid") else None


def run(kind: str, given: TrackerInput, parameters: UltralyticsParameters) -> Boxes:
    if parameters.appearance_model() and given.embeddings is None:
        raise InputError("with_reid needs the video, and there is none.")
    import_ultralytics()
    import_extra("lap")
    results = import_module("ultralytics.engine.results")
    # With the model "auto", they take embeddings from the caller and download nothing.
    settings = SimpleNamespace(**parameters.model_dump(), tracker_type=kind, model="auto")
    tracker = import_module("ultralytics.trackers.track").TRACKER_MAP[kind](args=settings)

    seen = given.detections
    starts, ends = (np.searchsorted(seen.frame, given.steps, side) for side in ("left", "right"))
    ids, boxes = np.full(len(seen), -1), np.empty((len(seen), 4))
    images = _images(given, getattr(settings, "gmc_method", "none"))
    for step, (first, end, image) in enumerate(zip(starts, ends, images, strict=False)):
        size = given.footage.size or (1, 1)
        zoom = np.ones(4) if image is None else np.tile(np.divide(image.shape[1::-1], size), 2)
        table = np.zeros((end - first, 6), np.float32)
        table[:, :4], table[:, 4] = seen.xyxy[first:end] * zoom, seen.confidence[first:end]
        looks = None if given.embeddings is None else given.embeddings[first:end].copy()
        for *box, track, _, _, row in tracker.update(
            results.Boxes(table, size[::-1]), image, feats=looks
        ):
            ids[first + int(row)], boxes[first + int(row)] = track, box / zoom
        given.progress((step + 1) / len(starts))
    return replace(seen, id=ids, xyxy=boxes)[ids >= 0]


def _images(given: TrackerInput, camera_method: str) -> Iterator[Any]:
    """The image of each step, decoded only if the tracker will measure the camera's motion."""
    if camera_method == "none" or given.footage.video is None:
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
    bounds = {"ge": 0, "le": 100_000 if isinstance(default, int) else 10}
    hints = {"tune": _TUNED.get(name, False), "steps": name in _AGES}
    return type(default), parameter(default, description, **hints, **bounds)


def _tracker(file: Path) -> Tracker:
    import yaml

    text = file.read_text("utf-8")
    defaults, comments = yaml.safe_load(text), dict(_COMMENT.findall(text))
    kind = defaults.pop("tracker_type")
    defaults.pop("model", None)
    fields: dict[str, Any] = {
        name: _field(name, default, comments.get(name, name)) for name, default in defaults.items()
    }
    if "with_reid" in fields:
        fields["appearance"] = str, parameter(COLOUR_TEXTURE, "The appearance model of with_reid.")
    title = TITLES.get(kind, kind)
    summary = f"{title} as ultralytics ships it."
    if can_see := bool({"gmc_method", "with_reid"} & fields.keys()):
        summary += " Camera compensation and appearance work only where there is a video."
    return Tracker(
        f"ultralytics-{file.stem}",
        f"{title} (ultralytics)",
        summary,
        create_model(f"Ultralytics{kind.title()}", __base__=UltralyticsParameters, **fields),
        partial(run, kind),
        video="optional" if can_see else "unused",
        libraries=("ultralytics",),
    )


def _shipped() -> list[Path]:
    package = find_spec("ultralytics")
    if package is None or package.origin is None:
        return []
    return sorted(Path(package.origin).parent.glob("cfg/trackers/*.yaml"))


TRACKERS = tuple(map(_tracker, _shipped()))
