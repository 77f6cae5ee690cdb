"""What a run can be made of, and how its tracks can be saved."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter

from uwdash.detect.detector import DetectorConfig
from uwdash.detect.models import COLOUR_TEXTURE, MOTION, local_models
from uwdash.errors import NotFoundError
from uwdash.formats import writable_formats
from uwdash.jobs.grids import presets
from uwdash.trackers.core.registry import all_trackers
from uwdash.ui.site import site

router = APIRouter(tags=["Trackers"])


@router.get("/trackers")
def list_trackers() -> list[dict[str, Any]]:
    """Every tracker, with the JSON Schema of its parameters."""
    return list(map(get_tracker, all_trackers()))


@router.get("/trackers/{name}")
def get_tracker(name: str) -> dict[str, Any]:
    """One tracker. `video` says whether it needs the footage."""
    if not (tracker := all_trackers().get(name)):
        raise NotFoundError(
            f"No tracker is named {name!r}. There are: {', '.join(all_trackers())}."
        )
    facts = ("name", "title", "summary", "video", "uses_future")
    schema = tracker.parameters.model_json_schema()
    return {fact: getattr(tracker, fact) for fact in facts} | {"parameters": schema}


@router.get("/presets")
def list_presets() -> list[dict[str, Any]]:
    """The standard studies, and the settings that were kept in this workspace."""
    return [{"name": name, **asdict(grid)} for name, grid in presets(site().workspace).items()]


@router.get("/models")
def list_models() -> dict[str, Any]:
    """The detectors and appearance models on the server. A Hugging Face name also works."""
    return {
        "detectors": [MOTION, *local_models("detector")],
        "detector_parameters": DetectorConfig.model_json_schema(),
        "appearance": [COLOUR_TEXTURE, *local_models("appearance")],
    }


@router.get("/formats")
def list_formats() -> list[dict[str, str]]:
    """The formats in which tracks and truth can be downloaded."""
    found = writable_formats().values()
    return [{"name": one.name, "title": one.title, "suffix": one.suffix} for one in found]
