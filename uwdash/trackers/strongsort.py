"""StrongSORT (Du et al., 2023): DeepSORT with camera compensation and one global assignment."""

from uwdash.boxes import Boxes
from uwdash.trackers.core.appearance import (
    AppearanceParameters,
    Rules,
    cosine_limit,
    iou_limit,
    track_by_appearance,
)
from uwdash.trackers.core.tracker import Tracker, TrackerInput, parameter, patience


class StrongSortParameters(AppearanceParameters):
    max_dist: float = cosine_limit()
    max_iou_dist: float = iou_limit()
    max_age: int = patience(70)
    max_unmatched_preds: int = parameter(
        7,
        "On this many misses in its life, a track takes its own prediction as a measurement, "
        "which keeps its search narrow.",
        ge=0,
        le=100_000,
        tune=(0, 15),
        steps=True,
    )
    mc_lambda: float = parameter(
        0.995, "The weight of appearance in a match; the rest is motion.", ge=0, le=1, tune=(0.9, 1)
    )
    ema_alpha: float = parameter(
        0.9,
        "How much of its old appearance a track keeps at a match.",
        ge=0,
        le=1,
        tune=(0.5, 0.99),
    )
    ecc: bool = parameter(True, "Compensate for the camera's motion, found by ECC.", tune=True)

    def wants_camera_motion(self) -> bool:
        return self.ecc


def run(given: TrackerInput, parameters: StrongSortParameters) -> Boxes:
    rules = Rules(
        max_distance=parameters.max_dist,
        least_iou=1 - parameters.max_iou_dist,
        max_age=parameters.max_age,
        n_init=parameters.n_init,
        gallery=parameters.nn_budget,
        gate=parameters.gating_threshold,
        cascade=False,
        motion_weight=1 - parameters.mc_lambda,
        memory=parameters.ema_alpha,
        trust_scores=True,
        self_updates=parameters.max_unmatched_preds,
    )
    return track_by_appearance(given, rules)


TRACKERS = (
    Tracker(
        "strongsort",
        "StrongSORT",
        "DeepSORT with steadier appearance and compensation for a moving camera. Needs the video.",
        StrongSortParameters,
        run,
        video="required",
    ),
)
