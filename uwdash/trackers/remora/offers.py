"""Finds the links that are worth making, and their gains."""

import math

import numpy as np

from uwdash.compiled import inline_kernel, kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.kalman import VALUE, VARIANCE
from uwdash.trackers.remora.likelihood import (
    ENDING,
    LEADER,
    LED_FROM,
    LED_ODDS,
    LED_TO,
    MEASURED,
    NOISE,
    RIVALRY,
    SCALE,
    SUMMARY,
    Model,
    gap_chance,
    log_likelihood,
)
from uwdash.trackers.remora.looks import looks_odds
from uwdash.trackers.remora.motion import drift

GATE = 7.0
"""Standard deviations beyond which no link is considered."""
LED = -1.0
"""The least log odds that motion gives a link along which the image was followed."""
MOST_OFFERS = 8
"""The links that one chain may offer at a time."""


@kernel
def offers(
    sources: Ints,
    pasts: Floats,
    targets: Ints,
    futures: Floats,
    bounds: Ints,
    direction: int,
    patient: int | np.int64,
    model: Model,
) -> tuple[Ints, Ints, Floats]:
    """Each source, place among the targets and gain of the links whose gain is positive.

    Both lists are in order of time. The targets of one step form a group, from left to right, and
    `bounds` says which groups to try. A `patient` source that takes no link may take a later one.
    """
    step, axes, facts, transitions, looks, miss, same, other, neutral, slope = model
    room = MOST_OFFERS * len(sources)
    rows, columns, gains = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    expected, count, soonest, first = np.empty((1, 4, 5)), 0, 0, 0
    for source in sources:
        own, led = count, int(facts[source, LED_TO if direction > 0 else LED_FROM])
        for group in range(soonest, len(bounds) - 1):
            span = direction * (step[targets[bounds[group]]] - step[source])
            if span < 1:
                soonest = group + 1
                continue
            if span >= len(transitions):
                break
            for axis in range(4):
                scale = axes[source, axis, SCALE]
                drift(pasts, source, expected, 0, axis, transitions, span, scale)
            odds = gap_chance(span, miss) / (pasts[source, SUMMARY, ENDING] + patient * miss / span)
            x, begin, end = expected[0, 0, VALUE], bounds[group], bounds[group + 1]
            reach = GATE * math.sqrt(expected[0, 0, VARIANCE] + axes[source, 0, NOISE])
            if led >= 0 and step[led] == step[targets[begin]]:
                reach = max(reach, abs(axes[led, 0, MEASURED] - x) + 1)
            # Sources also come mostly from left to right, so the last window is close to this one.
            first = min(max(first, begin), end)
            while first > begin and axes[targets[first - 1], 0, MEASURED] >= x - reach:
                first -= 1
            while first < end and axes[targets[first], 0, MEASURED] < x - reach:
                first += 1
            for place in range(first, end):
                target = targets[place]
                if axes[target, 0, MEASURED] > x + reach:
                    break
                rise = axes[target, 1, MEASURED] - expected[0, 1, VALUE]
                allowed = GATE**2 * (expected[0, 1, VARIANCE] + axes[target, 1, NOISE])
                if rise**2 > allowed and target != led:
                    continue
                links_to_start = odds / futures[target, SUMMARY, ENDING]
                gain = log_likelihood(expected, futures, target, direction, axes, links_to_start)
                kept = pasts[source, SUMMARY, LEADER] == futures[target, SUMMARY, LEADER]
                gain -= facts[target, RIVALRY]
                if target == led:
                    gain = max(gain, LED) + facts[min(source, target), LED_ODDS]
                gain += same if kept else other
                if slope:
                    gain += looks_odds(looks, source, target, neutral, slope)
                slot = count if count - own < MOST_OFFERS else _weakest(gains, own, count)
                if gain > (0.0 if slot == count else gains[slot]):
                    rows[slot], columns[slot], gains[slot] = source, place - bounds[0], gain
                    count += slot == count
    return rows[:count], columns[:count], gains[:count]


@inline_kernel
def _weakest(gains: Floats, begin: int, end: int) -> int:
    weakest = begin
    for slot in range(begin, end):
        weakest = slot if gains[slot] < gains[weakest] else weakest
    return weakest
