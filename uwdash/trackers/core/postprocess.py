"""Post-processing for any tracker, so that comparisons are fair."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.limits import BOXES_IN_FILE
from uwdash.trackers.core.tracker import PostProcessing

VERSION = 1
"""Raise it whenever the output of `finish` changes. It belongs in every run's hash."""
LOWEST_CONFIDENCE = 0.001
"""Tracks are often corrected into truth, where a confidence of 0 would hide the box."""


def finish(tracks: Boxes, options: PostProcessing) -> Boxes:
    """A tracker's raw output as it is scored and stored, with ids from 1 in order of appearance.

    In `tracks`, NaN confidence marks a box that no detection gave. Such boxes do not vote, and
    get their track's mean confidence.
    """
    if not len(tracks):
        return tracks
    tracks = numbered(tracks)
    if options.link_gap:
        from uwdash.trackers.core.linking import link_tracks

        tracks = numbered(link_tracks(tracks, options.link_gap))
    if options.fill_gaps:
        tracks = fill_gaps(tracks, options.fill_gaps)
    if options.min_length > 1:
        tracks = tracks[np.bincount(tracks.id)[tracks.id] >= options.min_length]
        if not len(tracks):
            return tracks
        tracks = numbered(tracks)
    if options.smooth:
        from uwdash.trackers.core.smoothing import smooth_tracks

        tracks = smooth_tracks(tracks)
    if options.species_vote and len(tracks.species_names) > 1:
        tracks = vote_species(tracks)
    return replace(tracks, confidence=_known_confidence(tracks), id_names={})


def numbered(tracks: Boxes) -> Boxes:
    """The same tracks with ids from 1, in order of appearance."""
    ids, position = _distinct(tracks.id)
    first_row = np.full(len(ids), len(tracks))
    np.minimum.at(first_row, position, np.arange(len(tracks)))
    new_ids = np.empty(len(ids), np.int64)
    new_ids[np.argsort(first_row)] = np.arange(1, len(ids) + 1)
    return replace(tracks, id=new_ids[position])


def fill_gaps(tracks: Boxes, longest: int) -> Boxes:
    """Interpolate linearly wherever a track skips up to `longest` frames."""
    order = np.argsort(tracks.id, kind="stable")
    missing = np.diff(tracks.frame[order]) - 1
    gaps = np.flatnonzero((np.diff(tracks.id[order]) == 0) & (missing > 0) & (missing <= longest))
    lengths = missing[gaps]
    if (total := int(lengths.sum())) > BOXES_IN_FILE:
        raise InputError(
            f"Filling gaps of up to {longest:,} frames would add {total:,} boxes, and the limit "
            f"is {BOXES_IN_FILE:,}. Lower fill_gaps."
        )
    if not total:
        return tracks
    before, after = np.repeat(order[gaps], lengths), np.repeat(order[gaps + 1], lengths)
    ahead = np.arange(1, total + 1) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    start, end = tracks.xyxy.take(before, axis=0), tracks.xyxy.take(after, axis=0)
    share = ahead / np.repeat(lengths + 1, lengths)
    return Boxes.of(
        np.concatenate([tracks.frame, tracks.frame[before] + ahead]),
        np.concatenate([tracks.xyxy, start + (end - start) * share[:, None]]),
        np.concatenate([tracks.id, tracks.id[before]]),
        np.concatenate([tracks.confidence, np.full(total, np.nan)]),
        np.concatenate([tracks.species, tracks.species[before]]),
        tracks.species_names,
        stated=tracks.stated,
    )


def vote_species(tracks: Boxes) -> Boxes:
    """Name each track (ids from 1) by the summed confidence of its detections."""
    kinds = len(tracks.species_names)
    ballots, ballot_of_box = _distinct(tracks.id * kinds + tracks.species)
    weights = np.maximum(tracks.confidence, LOWEST_CONFIDENCE)
    votes = np.bincount(ballot_of_box, np.where(np.isnan(weights), 0, weights))
    track, species = np.divmod(ballots, kinds)
    ranking = np.lexsort((-votes, track))
    winners = species[ranking[np.flatnonzero(np.diff(track, prepend=0))]].astype(np.int32)
    return replace(tracks, species=winners[tracks.id - 1])


def _known_confidence(tracks: Boxes) -> NDArray[np.float64]:
    confidence = tracks.confidence
    if (unknown := np.isnan(confidence)).any():
        sums = np.bincount(tracks.id, np.where(unknown, 0, confidence))
        means = sums / np.maximum(np.bincount(tracks.id, ~unknown), 1)
        confidence = np.where(unknown, means[tracks.id], confidence)
    return np.maximum(confidence, LOWEST_CONFIDENCE)


def _distinct(values: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The sorted distinct values, and each value's place among them."""
    if values.min() < 0 or values.max() > 4 * len(values):
        return np.unique(values, return_inverse=True)
    # Small values need no sort, which would take as long as the tracking did.
    present = np.zeros(values.max() + 1, np.bool_)
    present[values] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[values]
