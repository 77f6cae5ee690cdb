"""Remora's parameters. Each idea has a switch, which the tuner and the ablation share."""

from uwdash.trackers.core.tracker import TrackerParameters, parameter


class RemoraParameters(TrackerParameters):
    min_confidence: float = parameter(
        0.0, "Detections below this score never reach the tracker.", ge=0, le=1
    )
    weak_score: float = parameter(
        0.2,
        "A score below this share of the detector's best counts against a track.",
        ge=0,
        lt=1,
        tune=(0.05, 0.8),
    )
    min_evidence: float = parameter(
        0.05,
        "Drop tracks with less than this share of a typical track's evidence.",
        ge=0,
        le=1,
        tune=(0.0, 0.25),
    )
    bridge_seconds: float = parameter(
        3.0, "Join pieces of a track across gaps of up to this long.", ge=0, le=600, tune=(0.0, 6.0)
    )
    fit_motion: bool = parameter(True, "Fit speeds and box noise to the sequence.", tune=True)
    borrow_velocity: bool = parameter(True, "New tracks move as their neighbours do.", tune=True)
    both_ways: bool = parameter(
        True, "Link backwards too, with each box's future in view.", tune=True
    )
    use_species: bool = parameter(True, "Prefer links that keep the species.", tune=True)
    discount_shadows: bool = parameter(
        True, "A box that lies on a stronger track is no evidence.", tune=True
    )
    drop_fixtures: bool = parameter(
        True, "Drop what never moves and is unlike the animals.", tune=True
    )
    extend_ends: bool = parameter(True, "Extend each track by half a stride.", tune=True)
