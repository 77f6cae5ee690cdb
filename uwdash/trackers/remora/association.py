"""Links sightings: step by step in either direction of time, and then across long gaps."""

import math

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, best_pairs
from uwdash.trackers.core.kalman import VALUE, VARIANCE
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.likelihood import (
    SCALE,
    ENDING,
    GATE,
    LEADER,
    RIVALRY,
    LOG_ENDING,
    MEASURED,
    NOISE,
    SUMMARY,
    WEIGHT,
    Model,
    absorb,
    gap_chance,
    log_likelihood,
    sides_along,
    within_gate,
)
from uwdash.trackers.remora.looks import looks_odds
from uwdash.trackers.remora.motion import drift

RIVALS = 8
"""The most links that one chain may offer at a time."""


@kernel
def offer(
    sources: Ints,
    targets: Ints,
    bounds: Ints,
    low: int,
    high: int,
    pasts: Floats,
    futures: Floats,
    direction: int,
    patience: int,
    model: Model,
) -> tuple[Ints, Ints, Floats]:
    """The links worth making from `sources` to the groups `low` to `high` of `targets`.

    A group is the targets of one step, from left to right; `bounds` says where each begins.
    With `patience`, a source that takes no link now may still take a later one.
    """
    step, axes, facts, transitions, miss = (
        model.step,
        model.axes,
        model.facts,
        model.transitions,
        model.miss,
    )
    rows, columns = (
        np.empty(RIVALS * len(sources), np.int64),
        np.empty(RIVALS * len(sources), np.int64),
    )
    gains, expected, count = np.empty(RIVALS * len(sources)), np.empty((1, 4, 5)), 0
    for source in sources:
        own = count
        while low < high and direction * (step[targets[bounds[low]]] - step[source]) < 1:
            low += 1
        for group in range(low, high):
            span = abs(step[targets[bounds[group]]] - step[source])
            if span >= len(transitions):
                break
            for axis in range(4):
                drift(
                    pasts, source, expected, 0, axis, transitions, span, axes[source, axis, SCALE]
                )
            odds = math.log(
                gap_chance(span, miss) / (pasts[source, SUMMARY, ENDING] + patience * miss / span)
            )
            reach = GATE * math.sqrt(expected[0, 0, VARIANCE] + axes[source, 0, NOISE])
            place, end = bounds[group], bounds[group + 1]
            while place < end:
                middle = (place + end) // 2
                if axes[targets[middle], 0, MEASURED] < expected[0, 0, VALUE] - reach:
                    place = middle + 1
                else:
                    end = middle
            for column in range(place, bounds[group + 1]):
                target = targets[column]
                if axes[target, 0, MEASURED] > expected[0, 0, VALUE] + reach:
                    break
                if not within_gate(expected, axes, target, 1):
                    continue
                gain = odds + log_likelihood(expected, futures, target, direction, axes)
                gain -= facts[target, RIVALRY] + futures[target, SUMMARY, LOG_ENDING]
                same = pasts[source, SUMMARY, LEADER] == futures[target, SUMMARY, LEADER]
                gain += model.same_species if same else model.other_species
                if model.looks_slope:
                    gain += looks_odds(
                        model.looks, source, target, model.neutral_looks, model.looks_slope
                    )
                slot = count
                if count - own == RIVALS:
                    slot = own
                    for other in range(own, count):
                        slot = other if gains[other] < gains[slot] else slot
                if gain > (0.0 if slot == count else gains[slot]):
                    rows[slot], columns[slot], gains[slot] = (
                        source,
                        column - bounds[low] * patience,
                        gain,
                    )
                    count += slot == count
    return rows[:count], columns[:count], gains[:count]


@kernel
def sweep(
    targets: Ints, bounds: Ints, futures: Floats, direction: int, longest: int, model: Model
) -> tuple[Ints, Floats]:
    """Go through the steps, and give each waiting chain the future that suits it best.

    Returns each sighting's link to the one before it in this direction, and its side.
    """
    step, axes, facts, transitions = model.step, model.axes, model.facts, model.transitions
    links, pasts = np.full(len(targets), -1, np.int64), np.empty((len(targets), 5, 5))
    waiting, taken, count = np.empty(len(targets), np.int64), np.zeros(len(targets), np.int64), 0
    for group in range(len(bounds) - 1):
        begin, end, kept = bounds[group], bounds[group + 1], 0
        now = step[targets[begin]]
        for place in range(count):
            if not taken[waiting[place]] and abs(now - step[waiting[place]]) <= longest:
                waiting[kept] = waiting[place]
                kept += 1
        rows, columns, gains = offer(
            waiting[:kept],
            targets,
            bounds,
            group,
            group + 1,
            pasts,
            futures,
            direction,
            np.int64(1),
            model,
        )
        chosen = best_pairs(rows, columns, gains, end - begin)
        for column in range(end - begin):
            row = targets[begin + column]
            if chosen[column] >= 0:
                links[row] = rows[chosen[column]]
                taken[links[row]] = 1
            absorb(
                pasts,
                row,
                links[row],
                abs(now - step[links[row]]),
                direction,
                axes,
                facts,
                transitions,
            )
            waiting[kept + column] = row
        count = kept + end - begin
    return links, pasts


def relink(chains: Chains, model: Model, patience: int, both_ways: bool) -> Chains:
    """Link every sighting afresh, forwards in time.

    With `both_ways` a backward sweep comes first. Each sweep then sees, behind every sighting,
    the rest of the chain that the sweep before it found.
    """
    step, count = model.step, len(model.step)
    if both_ways:
        backwards = np.argsort(-step, kind="stable")
        pasts = sides_along(chains.before, 1, model)
        _, futures = sweep(backwards, _groups(step[backwards]), pasts, -1, patience, model)
    else:
        futures = sides_along(np.full(count, -1), -1, model)
    before, _ = sweep(np.arange(count), _groups(step), futures, 1, patience, model)
    return Chains(chains.seen, before)


def bridge(chains: Chains, model: Model) -> Chains:
    """Join ends to later starts, with the best choice over the whole sequence."""
    worthy = chains.total(model.facts[:, WEIGHT]) > 0
    if not worthy.any():
        return chains
    ends, starts = np.sort(chains.last[worthy]), chains.first[worthy]
    pasts, futures = sides_along(chains.before, 1, model), sides_along(chains.after, -1, model)
    bounds = _groups(model.step[starts])
    rows, columns, gains = offer(
        ends, starts, bounds, 0, len(bounds) - 1, pasts, futures, 1, 0, model
    )
    chosen = best_pairs(rows, columns, gains, len(starts))
    before = chains.before.copy()
    before[starts[chosen >= 0]] = rows[chosen[chosen >= 0]]
    return Chains(chains.seen, before)


def _groups(step: Ints) -> Ints:
    """Where each run of equal steps begins, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(np.diff(step)) + 1, [len(step)]])
