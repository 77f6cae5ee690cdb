"""Choose what is scored: the annotated frames and taxa, less what the truth says to ignore."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uwdash.boxes import Boxes, require_boxes
from uwdash.frames import FrameRanges
from uwdash.scoring.agreement import check_agreement
from uwdash.scoring.assignment import match_frames
from uwdash.scoring.individuals import Individuals, Mask, scored_frames, with_shared_names
from uwdash.scoring.overlaps import EPSILON, Overlaps, find_overlaps


@dataclass(frozen=True, eq=False)
class Selection:
    overlaps: Overlaps
    frames: FrameRanges


def select(
    truth: Boxes, tracks: Boxes, iou: float, frames: FrameRanges | str | None, taxa: Sequence[str]
) -> Selection:
    require_boxes(truth, "truth")
    require_boxes(tracks, "tracks")
    check_agreement(truth, tracks)
    scored = scored_frames(frames, truth, tracks)
    truth, tracks = with_shared_names(truth, tracks)
    animals = Individuals.of(truth, "truth", exempt=truth.ignored).within(scored)
    overlaps = find_overlaps(animals, Individuals.of(tracks, "tracks").within(scored))

    taxa = [taxa] if isinstance(taxa, str) else taxa
    if taxa or animals.boxes.ignored.any():
        annotated = ~animals.boxes.ignored & animals.possibly_among(taxa)
        judged = _judged(overlaps, annotated, iou, taxa)
        overlaps = find_overlaps(animals.kept(annotated), overlaps.tracks.kept(judged))
    return Selection(overlaps, scored)


def _judged(overlaps: Overlaps, annotated: Mask, iou: float, taxa: Sequence[str]) -> Mask:
    """The track boxes that the annotation can call right or wrong."""
    close = overlaps.where(overlaps.iou >= iou - EPSILON)
    matched = close.where(match_frames(close, close.iou))
    on_annotated = annotated[matched.truth_row]
    judged = overlaps.tracks.possibly_among(taxa)
    if on_annotated.any() and not overlaps.tracks.among(taxa).any():
        # The detector finds these animals and never names one: it says "fish" to everything.
        judged = np.ones_like(judged)
    judged[matched.track_row] = on_annotated
    return judged
