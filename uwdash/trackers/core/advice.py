"""What to tell the user about a run: whether it looks ahead, and why it found nothing."""

from uwdash.boxes import Boxes
from uwdash.trackers.core.config import TrackConfig

_CONFIRMING = ("min_hits", "n_init", "min_track_len")


def uses_future(config: TrackConfig) -> bool:
    """Whether a box can depend on later frames. The species vote moves no box, and is left out."""
    tracker, options = config.definition, config.typed_parameters
    # A visual tracker has a box on every frame, and so leaves no gaps to fill.
    fills = options.gaps_filled(config.stride) > 0 and not tracker.visual
    edits = options.smooth or options.link_gap > 0 or options.min_length > 1
    return tracker.uses_future or fills or edits


def explain_empty(detections: Boxes, config: TrackConfig) -> str:
    """Why a run on these detections gave no tracks, and what to change."""
    if not len(detections):
        return "There are no detections, so there is nothing to track."
    seen = detections.between(*config.span) if config.span else detections
    if not len(seen):
        return "There are no detections in the chosen frames."
    scores = seen.confidence[(seen.frame - 1) % config.stride == 0]
    if not len(scores):
        return f"No detection is on a frame that stride {config.stride} reads. Lower the stride."

    parameters = config.typed_parameters
    values, best = parameters.model_dump(), scores.max()
    if best < 0:
        return f"The best detection scores {best:.3g}. Trackers need scores from 0 to 1."
    limits = dict.fromkeys(("min_confidence", *parameters.start_thresholds))
    if too_high := [name for name in limits if values[name] > best]:
        return (
            f"No detection can start a track: the best scores {best:.3g}. "
            f"Lower {_listed(too_high, values)} below that."
        )
    usable = int((scores >= max(values[name] for name in limits)).sum())
    levers = [*limits, *(name for name in _CONFIRMING if name in values)]
    levers += ["min_length"] if parameters.min_length > 1 else []
    levers += ["stride"] if config.stride > 1 else []
    # Fusing multiplies IoU by the score, which stops weak detections from matching at all.
    unfuse = ", or turning off fuse_score" if values.get("fuse_score") else ""
    values["stride"] = config.stride
    return (
        f"{usable:,} of {len(scores):,} detections could start a track, but no track lasted long "
        f"enough to be kept. Try lowering {_listed(levers, values)}{unfuse}."
    )


def _listed(names: list[str], values: dict[str, float]) -> str:
    *others, last = (f"{name} (now {values[name]:g})" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
