"""Remora's parameters. Each idea has a switch, which the tuner and the ablation share."""

from typing import Any

from uwdash.detect.models import COLOUR_TEXTURE
from uwdash.trackers.core.tracker import TrackerParameters, parameter


def _switch(description: str) -> Any:
    return parameter(True, description, tune=True)


class RemoraParameters(TrackerParameters):
    min_confidence: float = parameter(
        0.0, "Detections below this score never reach the tracker.", ge=0, le=1
    )
    weak_score: float = parameter(
        0.22,
        "A score below this share of the detector's best counts against a track.",
        ge=0,
        lt=1,
        tune=(0.05, 0.7),
    )
    min_evidence: float = parameter(
        0.05,
        "Drop tracks with less than this share of a typical track's evidence.",
        ge=0,
        le=1,
        tune=(0.0, 0.2),
    )
    bridge_seconds: float = parameter(
        3.0, "Join pieces of a track across gaps of up to this long.", ge=0, le=60, tune=(0.0, 6.0)
    )
    fit_motion: bool = _switch("Fit speeds and box noise to the sequence.")
    borrow_velocity: bool = _switch("New tracks start with the velocity that most boxes share.")
    remove_sway: bool = _switch("Take out the camera's jolts, which all tracks share.")
    both_ways: bool = _switch("Link backwards too, with each box's future in view.")
    use_species: bool = _switch("Prefer links that keep the species.")
    discount_shadows: bool = _switch("A box that lies on a stronger track is no evidence.")
    drop_fixtures: bool = _switch(
        "Drop what stays in place, if it is brief or scores far below the moving animals."
    )
    extend_ends: bool = _switch("Extend each track to the image's edge, or by half a stride.")
    follow_image: bool = _switch("With video, follow the image between detection frames.")
    use_looks: bool = _switch("With video, prefer links between boxes that look alike.")
    appearance: str = parameter(
        COLOUR_TEXTURE, "The model that describes how a box looks.", min_length=1
    )

    def appearance_model(self) -> str | None:
        return self.appearance if self.use_looks else None
