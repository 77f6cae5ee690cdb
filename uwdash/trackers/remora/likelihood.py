"""How likely it is that a past and a future belong to one animal.

A *side* is what a chain says about one of its sightings from one direction of time: a Kalman
filter, the evidence summed so far and the leading species. A link joins one sighting's past to
another's future, and its gain is the log odds of that against an end and a fresh start.
"""

import math
from typing import NamedTuple

import numpy as np

from uwdash.compiled import inline_kernel, kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.kalman import (
    COVARIANCE,
    VALUE,
    VARIANCE,
    VELOCITY,
    VELOCITY_VARIANCE,
    correct,
    start,
)
from uwdash.trackers.remora.sightings import Looks
from uwdash.trackers.remora.motion import drift

# Columns of `Model.axes[sighting, axis]`.
MEASURED, NOISE, SCALE, FLOW, FLOW_VARIANCE = range(5)
# Columns of `Model.facts[sighting]`.
# RIVALRY is the log density of the box's other explanations.
WEIGHT, SPECIES, HAZARD, RIVALRY = range(4)
# A side has a fifth row beside its four filters, with these columns.
SUMMARY = 4
EVIDENCE, LEADER, LEAD, ENDING, LOG_ENDING = range(5)

TAILS = 8.0
"""Degrees of freedom of the Student distribution of surprises: animals dart, boxes slip."""
DART = 6.0
"""The squared standard deviations beyond which a surprise is taken for a change of course."""
GATE = 7.0
"""Standard deviations beyond which no link is considered."""


class Model(NamedTuple):
    """All that has been fitted, in the form that kernels take."""

    step: Ints
    """The number of each sighting's detection frame."""
    axes: Floats
    facts: Floats
    transitions: Floats
    """By the number of steps."""
    miss: float
    """The chance that an animal in view is not detected on the next step."""
    same_species: float
    other_species: float
    """What equal and different species add to a link's log odds."""
    looks: Looks
    neutral_looks: float
    looks_slope: float


@kernel
def absorb(
    sides: Floats,
    row: int,
    source: int,
    span: int,
    direction: int,
    axes: Floats,
    facts: Floats,
    transitions: Floats,
) -> None:
    """Make the side of sighting `row` from that of `source`, or from nothing if that is -1."""
    for axis in range(4):
        measured, noise = axes[row, axis, MEASURED], axes[row, axis, NOISE]
        if source < 0:
            start(sides, row, axis, measured, noise, axes[row, axis, FLOW_VARIANCE])
            sides[row, axis, VELOCITY] = direction * axes[row, axis, FLOW]
            continue
        drift(sides, source, sides, row, axis, transitions, span, axes[source, axis, SCALE])
        # After a dart the filter must doubt its past, or it would lag for many steps.
        spread = sides[row, axis, VARIANCE] + noise
        startle = max(1.0, (measured - sides[row, axis, VALUE]) ** 2 / (DART * spread))
        for term in range(VARIANCE, VELOCITY_VARIANCE + 1):
            sides[row, axis, term] *= startle
        correct(sides, row, axis, measured, noise)
    evidence, leader, lead = facts[row, WEIGHT], facts[row, SPECIES], 1.0
    if source >= 0:
        evidence += sides[source, SUMMARY, EVIDENCE]
        # A running majority vote, which a few confused frames do not turn.
        if sides[source, SUMMARY, LEADER] == leader:
            lead = min(sides[source, SUMMARY, LEAD] + 1, 10.0)
        elif sides[source, SUMMARY, LEAD] > 1:
            leader, lead = sides[source, SUMMARY, LEADER], sides[source, SUMMARY, LEAD] - 1
    evidence = min(max(evidence, -3.0), 12.0)
    # Clutter ends at once; an animal ends as seldom as the animals of this sequence do.
    ending = facts[row, HAZARD] + 1 / (1 + math.exp(evidence))
    sides[row, SUMMARY, EVIDENCE] = evidence
    sides[row, SUMMARY, LEADER], sides[row, SUMMARY, LEAD] = leader, lead
    sides[row, SUMMARY, ENDING], sides[row, SUMMARY, LOG_ENDING] = ending, math.log(ending)


@kernel
def sides_along(links: Ints, direction: int, model: Model) -> Floats:
    """Each sighting's past (direction 1, links to predecessors) or future (-1, successors)."""
    step, axes, facts, transitions = model.step, model.axes, model.facts, model.transitions
    sides = np.empty((len(links), 5, 5))
    for place in range(len(links)):
        row = place if direction > 0 else len(links) - 1 - place
        span = abs(step[row] - step[links[row]])
        absorb(sides, row, links[row], span, direction, axes, facts, transitions)
    return sides


@inline_kernel
def within_gate(expected: Floats, axes: Floats, row: int, axis: int) -> bool:
    offset = axes[row, axis, MEASURED] - expected[0, axis, VALUE]
    return offset * offset < GATE**2 * (expected[0, axis, VARIANCE] + axes[row, axis, NOISE])


@kernel
def log_likelihood(
    expected: Floats, others: Floats, row: int, direction: int, axes: Floats
) -> float:
    """The log density of the side `others[row]`, given the filters `expected[0]` from the other side.

    This is the two-filter formula. Both sides began from the same prior on velocity, so it is
    divided out once.
    """
    surprise, volume = 0.0, 1.0
    for axis in range(4):
        mine_pv, mine_vv = expected[0, axis, COVARIANCE], expected[0, axis, VELOCITY_VARIANCE]
        pp = expected[0, axis, VARIANCE] + others[row, axis, VARIANCE]
        pv = mine_pv - others[row, axis, COVARIANCE]
        vv = mine_vv + others[row, axis, VELOCITY_VARIANCE]
        offset = others[row, axis, VALUE] - expected[0, axis, VALUE]
        turn = -others[row, axis, VELOCITY] - expected[0, axis, VELOCITY]
        determinant = pp * vv - pv * pv
        inverse = 1 / determinant
        pull_p, pull_v = (vv * offset - pv * turn) * inverse, (pp * turn - pv * offset) * inverse
        velocity = expected[0, axis, VELOCITY] + mine_pv * pull_p + mine_vv * pull_v
        spread = (
            mine_vv - (mine_pv**2 * vv - 2 * mine_pv * mine_vv * pv + mine_vv**2 * pp) * inverse
        )
        prior = axes[row, axis, FLOW_VARIANCE]
        room = max(prior - spread, 0.3 * prior)
        rarity = (velocity - direction * axes[row, axis, FLOW]) ** 2 / room
        surprise += max(offset * pull_p + turn * pull_v - min(rarity, 4.0), -1.0)
        volume *= determinant * room / (prior * prior)
    tail = (TAILS + 4) * math.log1p(surprise / TAILS) if surprise > 0 else surprise
    return -0.5 * (tail + math.log(volume)) - 2 * math.log(2 * math.pi)


@inline_kernel
def gap_chance(span: int, miss: float) -> float:
    """The chance that an animal is next detected `span` steps on. Misses come in runs."""
    return 1 - miss if span == 1 else miss / (span * (span - 1))
