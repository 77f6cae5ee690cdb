"""How likely it is that a past and a future belong to one animal.

A *side* is what a chain says about one of its sightings from one direction of time: a Kalman
filter, the evidence summed so far and the leading species. A link joins one sighting's past to
another's future, and its gain is the log odds of that against an end and a fresh start.
"""

import math
from typing import NamedTuple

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
from uwdash.trackers.remora.motion import drift
from uwdash.trackers.remora.sightings import Looks

# Columns of `Model.axes[sighting, axis]`. FLOW is the velocity to expect before any is seen.
MEASURED, NOISE, SCALE, FLOW, FLOW_VARIANCE = range(5)
# Columns of `Model.facts[sighting]`. RIVALRY is the log density of the box's other explanations.
# LED_TO and LED_FROM are the later and the earlier sighting that following the image arrived at.
WEIGHT, SPECIES, HAZARD, RIVALRY, LED_TO, LED_FROM, LED_ODDS = range(7)
# A side has a fifth row beside its four filters, with these columns.
SUMMARY = 4
EVIDENCE, LEADER, LEAD, ENDING = range(4)

TAILS = 8
"""Degrees of freedom of the Student distribution of surprises: animals dart, boxes slip."""
DART = 6.0
"""The squared standard deviations beyond which a surprise is taken for a change of course."""


class Model(NamedTuple):
    """All that has been fitted, in the form that kernels take."""

    step: Ints
    """The number of each sighting's detection frame."""
    axes: Floats
    facts: Floats
    transitions: Floats
    """By the number of steps."""
    looks: Looks
    miss: float
    """The chance that an animal in view is not detected on the next step."""
    same_species: float
    other_species: float
    """What equal and different species add to a link's log odds."""
    neutral_looks: float
    looks_slope: float


@kernel
def sides_along(links: Ints, direction: int, model: Model, sides: Floats) -> None:
    """Fill in each past (direction 1, links to predecessors) or future (-1, to successors)."""
    step, axes, facts, transitions = model.step, model.axes, model.facts, model.transitions
    for place in range(len(links)):
        row = place if direction > 0 else len(links) - 1 - place
        absorb(sides, row, links[row], direction, step, axes, facts, transitions)


@inline_kernel
def absorb(
    sides: Floats,
    row: int,
    source: int,
    direction: int,
    step: Ints,
    axes: Floats,
    facts: Floats,
    transitions: Floats,
) -> None:
    """Make the side of sighting `row` from that of `source`, or from nothing if that is -1."""
    evidence, leader, lead = facts[row, WEIGHT], facts[row, SPECIES], 1.0
    if source < 0:
        for axis in range(4):
            measured, noise = axes[row, axis, MEASURED], axes[row, axis, NOISE]
            start(sides, row, axis, measured, noise, axes[row, axis, FLOW_VARIANCE])
            sides[row, axis, VELOCITY] = direction * axes[row, axis, FLOW]
    else:
        span = abs(step[row] - step[source])
        for axis in range(4):
            drift(sides, source, sides, row, axis, transitions, span, axes[source, axis, SCALE])
            _measure(sides, row, axis, axes[row, axis, MEASURED], axes[row, axis, NOISE])
        evidence += sides[source, SUMMARY, EVIDENCE]
        # A running majority vote, which a few confused frames do not turn.
        if sides[source, SUMMARY, LEADER] == leader:
            lead = min(sides[source, SUMMARY, LEAD] + 1, 10.0)
        elif sides[source, SUMMARY, LEAD] > 1:
            leader, lead = sides[source, SUMMARY, LEADER], sides[source, SUMMARY, LEAD] - 1
    evidence = min(max(evidence, -3.0), 12.0)
    sides[row, SUMMARY, EVIDENCE] = evidence
    sides[row, SUMMARY, LEADER], sides[row, SUMMARY, LEAD] = leader, lead
    # Clutter ends at once; an animal ends as seldom as the animals of this sequence do.
    clutter = 1 / (1 + math.exp(evidence)) if evidence < 12 else 0.0
    sides[row, SUMMARY, ENDING] = facts[row, HAZARD] + clutter


@inline_kernel
def _measure(sides: Floats, row: int, axis: int, measured: float, noise: float) -> None:
    # After a dart the filter must doubt its past, or it would lag for many steps.
    surprise = (measured - sides[row, axis, VALUE]) ** 2
    usual = DART * (sides[row, axis, VARIANCE] + noise)
    if surprise > usual:
        for term in range(VARIANCE, VELOCITY_VARIANCE + 1):
            sides[row, axis, term] *= surprise / usual
    correct(sides, row, axis, measured, noise)


@inline_kernel
def log_likelihood(
    expected: Floats, others: Floats, row: int, direction: int, axes: Floats, odds: float
) -> float:
    """The log of `odds` times the density of the side `others[row]`, given `expected[0]`.

    This is the two-filter formula: the sides must agree in value and velocity. Both began from
    the same prior on velocity, so that is divided out once, and a rare shared velocity counts more.
    """
    surprise, volume = 0.0, 1.0
    for axis in range(4):
        own_pv, own_vv = expected[0, axis, COVARIANCE], expected[0, axis, VELOCITY_VARIANCE]
        # The other side's time runs the other way.
        pp = expected[0, axis, VARIANCE] + others[row, axis, VARIANCE]
        pv = own_pv - others[row, axis, COVARIANCE]
        vv = own_vv + others[row, axis, VELOCITY_VARIANCE]
        offset = others[row, axis, VALUE] - expected[0, axis, VALUE]
        turn = -others[row, axis, VELOCITY] - expected[0, axis, VELOCITY]
        determinant = pp * vv - pv * pv
        inverse = 1 / determinant
        pull, push = (vv * offset - pv * turn) * inverse, (pp * turn - pv * offset) * inverse
        velocity = expected[0, axis, VELOCITY] + own_pv * pull + own_vv * push
        spread = own_vv - (own_pv**2 * vv - 2 * own_pv * own_vv * pv + own_vv**2 * pp) * inverse
        prior = axes[row, axis, FLOW_VARIANCE]
        room = max(prior - spread, 0.3 * prior)
        rarity = (velocity - direction * axes[row, axis, FLOW]) ** 2 / room
        surprise += max(offset * pull + turn * push - min(rarity, 4.0), -1.0)
        volume *= determinant * room / (prior * prior)
    tail = (1 + max(surprise, 0.0) / TAILS) ** (TAILS + 4)
    return -0.5 * (math.log(tail * volume * (2 * math.pi) ** 4 / odds**2) + min(surprise, 0.0))


@inline_kernel
def gap_chance(span: int, miss: float) -> float:
    """The chance that an animal is next detected `span` steps on. Misses come in runs."""
    return 1 - miss if span == 1 else miss / (span * (span - 1))
