"""The CLEAR matching (Bernardin and Stiefelhagen), and what became of each animal."""

from dataclasses import dataclass

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.scoring.assignment import frame_bounds, match_frame, settle_tie
from uwdash.scoring.individuals import Mask
from uwdash.scoring.overlaps import Overlaps

_CONTINUITY = 1000.0
"""TrackEval's bonus for keeping the last frame's match, which outweighs any overlap."""


@dataclass(frozen=True, eq=False)
class Clear:
    matches: Overlaps
    switched_from: Ints
    """For each match, the track that held its animal before, or -1 if it is no switch."""
    matched: Ints
    """This and the rest have one value an animal."""
    switches: Ints
    fragments: Ints
    times_lost: Ints
    status: Ints
    """Indexes into `glossary.COVERAGE`."""


def clear(candidates: Overlaps, protocol: str, by_species: bool) -> Clear:
    """Match the pairs that reach the threshold. With `by_species`, each species is on its own."""
    truth = candidates.truth
    if protocol == "motmetrics":
        from uwdash.scoring.motmetrics_protocol import match_by_motmetrics

        matches = candidates.where(match_by_motmetrics(candidates))
    else:
        step = _steps(candidates, by_species)
        matches = candidates.where(_match_as_trackeval(candidates, step[candidates.truth_row]))

    animal = matches.link_animal[matches.link]
    holder = np.full(len(truth.owner), -1)
    holder[matches.truth_row] = matches.link_track[matches.link]
    switched_from, times_lost, spells = _follow(truth.owner, holder, len(truth))
    switched_from = switched_from[matches.truth_row]
    matched = np.bincount(animal, minlength=len(truth))
    coverage = matched / truth.lengths
    if protocol == "motmetrics":
        not_mostly_tracked = coverage < 0.8
    else:
        not_mostly_tracked = coverage <= 0.8
        spells = _spells(animal, step[matches.truth_row], len(truth))
    return Clear(
        matches,
        switched_from,
        matched,
        np.bincount(animal[switched_from >= 0], minlength=len(truth)),
        np.maximum(spells - 1, 0),
        times_lost,
        not_mostly_tracked.astype(np.int64) + (coverage < 0.2),
    )


def _steps(pairs: Overlaps, by_species: bool) -> Ints:
    """TrackEval's time for each true box: it stands still while truth or tracks are absent."""
    truth, tracks = pairs.truth.boxes, pairs.tracks.boxes
    return _count_steps(
        truth.frame,
        truth.species * np.int32(by_species),
        tracks.frame,
        tracks.species * np.int32(by_species),
        len(truth.species_names),
    )


def _match_as_trackeval(pairs: Overlaps, step: Ints) -> Mask:
    bounds = frame_bounds(pairs)
    gains, chosen = np.empty(len(step)), np.zeros(len(step), np.bool_)
    matched_at = np.full(len(pairs.link_animal), -1)
    columns = pairs.truth_row, pairs.track_row, pairs.iou, pairs.link, step
    done = 0
    while (tied := _match_until_tie(done, bounds, *columns, matched_at, gains, chosen)) >= 0:
        rows = slice(bounds[tied], bounds[tied + 1])
        settle_tie(pairs, rows, gains, chosen)
        matched_at[pairs.link[rows][chosen[rows]]] = step[rows][chosen[rows]]
        done = tied + 1
    return chosen


@kernel
def _count_steps(
    truth_frame: Ints, truth_group: Ints, track_frame: Ints, track_group: Ints, groups: int
) -> Ints:
    step = np.empty(len(truth_frame), np.int64)
    clock, tracked_in = np.full(groups, 1, np.int64), np.full(groups, -1, np.int64)
    j = 0
    for i in range(len(truth_frame)):
        while j < len(track_frame) and track_frame[j] <= truth_frame[i]:
            tracked_in[track_group[j]] = track_frame[j]
            j += 1
        group = truth_group[i]
        if tracked_in[group] == truth_frame[i]:
            clock[group] += 1
            tracked_in[group] = -1
        step[i] = clock[group]
    return step


@kernel
def _match_until_tie(
    done: int,
    bounds: Ints,
    truth_row: Ints,
    track_row: Ints,
    overlap: Floats,
    link: Ints,
    step: Ints,
    matched_at: Ints,
    gains: Floats,
    chosen: Mask,
) -> int:
    """Match frame after frame. Returns the first that ends in a tie, or -1."""
    for n in range(done, len(bounds) - 1):
        for k in range(bounds[n], bounds[n + 1]):
            gains[k] = overlap[k] + _CONTINUITY * (matched_at[link[k]] == step[k] - 1)
        if match_frame(bounds[n], bounds[n + 1], truth_row, track_row, gains, chosen):
            return n
        for k in range(bounds[n], bounds[n + 1]):
            if chosen[k]:
                matched_at[link[k]] = step[k]
    return -1


@kernel
def _follow(animal: Ints, holder: Ints, animals: int) -> tuple[Ints, Ints, Ints]:
    """The track that each true box switched from; each animal's losses, and its tracked spells."""
    switched_from = np.full(len(animal), -1, np.int64)
    last_holder, holder_now = np.full(animals, -1, np.int64), np.full(animals, -1, np.int64)
    losses, spells = np.full(animals, 0, np.int64), np.full(animals, 0, np.int64)
    for i in range(len(animal)):
        a = animal[i]
        if holder[i] >= 0:
            spells[a] += holder_now[a] < 0
            if holder[i] != last_holder[a]:
                switched_from[i], last_holder[a] = last_holder[a], holder[i]
        else:
            losses[a] += holder_now[a] >= 0
        holder_now[a] = holder[i]
    return switched_from, losses, spells


@kernel
def _spells(animal: Ints, step: Ints, animals: int) -> Ints:
    """How many runs of consecutive steps each animal was matched in."""
    spells, last_step = np.full(animals, 0, np.int64), np.full(animals, -1, np.int64)
    for k in range(len(animal)):
        spells[animal[k]] += last_step[animal[k]] != step[k] - 1
        last_step[animal[k]] = step[k]
    return spells
