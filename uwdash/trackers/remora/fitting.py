"""Fits the linking model to the chains found so far. No truth is used."""

import numpy as np

from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.flow import borrowed_velocity
from uwdash.trackers.remora.likelihood import (
    AGILITY,
    FLOW,
    FLOW_VARIANCE,
    MEASURED,
    NOISE,
    Model,
)
from uwdash.trackers.remora.motion import Motion, fit_motion
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.sightings import CUT, Sightings

SLIP = 0.05
"""Added to the fitted jitter: even a steady detector slips when animals cross."""
NS = 1.0
AG = 1.0
DENS = 1.0
CUTK = 1.0
EXP = 1.0


def examples_in(chains: Chains) -> Ints:
    """The sightings to learn from, chain by chain: convincing, and moving if enough are."""
    moving = chains.convincing & ~chains.still
    enough = chains.length[moving].sum() > 0.1 * chains.length[chains.convincing].sum()
    return chains.rows_of(moving if enough else chains.convincing)


def fit_model(chains: Chains, weight: Floats, longest: int, options: RemoraParameters) -> Model:
    """With no convincing chain to learn from, every part falls back on a broad guess."""
    seen, rows = chains.seen, examples_in(chains)
    motion = fit_motion(chains, seen.box, rows if options.fit_motion else rows[:0])
    flow, unexplained = borrowed_velocity(chains, rows if options.borrow_velocity else rows[:0])
    linked = rows[chains.before[rows] >= 0]
    skipped = seen.step[linked] - seen.step[chains.before[linked]] > 1
    same, other = _species_odds(chains, linked) if options.use_species else (0.0, 0.0)
    facts = [weight, seen.species, _hazard(chains, rows), _log_density(seen)]
    axes = axes_of(seen, seen.box, motion, SLIP, flow, unexplained)
    axes[..., AGILITY] *= AG
    return Model(
        step=seen.step,
        axes=axes,
        facts=np.column_stack(facts),
        transitions=motion.transitions(np.arange(longest + 1) * seen.stride),
        miss=float((skipped.sum() + 1) / (len(linked) + 10)),
        same_species=same,
        other_species=other,
    )


def axes_of(
    seen: Sightings, box: Floats, motion: Motion, slip: float, flow: Floats, unexplained: Floats
) -> Floats:
    """What the filters need to know of each sighting, in pixels."""
    square = seen.unit**2
    # A weak box is a loose box.
    noise = np.outer(np.maximum(seen.score, 0.2) ** -NS, motion.jitter**2 + slip**2)
    for axis in (0, 1):
        # The border eats into a box as fast as the animal crosses it.
        eaten = CUTK * (seen.margin[axis] < CUT) * min(motion.speed[axis] * seen.stride, 1) ** 2
        noise[:, axis] += eaten / 4
        noise[:, axis + 2] += eaten
    axes = np.zeros((len(seen), 4, 5))
    axes[..., MEASURED] = box
    axes[..., NOISE] = square * noise
    axes[..., AGILITY] = square
    axes[:, :2, FLOW] = flow
    axes[..., FLOW_VARIANCE] = square * (motion.speed * np.append(unexplained, [1, 1])) ** 2
    return axes


def _hazard(chains: Chains, rows: Ints) -> Floats:
    """The chance that an animal's track starts or ends at each sighting, at the edge or inside."""
    seen = chains.seen
    rows = rows[(seen.step[rows] > seen.step[0]) & (seen.step[rows] < seen.step[-1])]
    ends = (chains.before[rows] < 0) / 2 + (chains.after[rows] < 0) / 2
    place = seen.at_edge.astype(np.int64)
    rates = (np.bincount(place[rows], ends, 2) + 0.5) / (np.bincount(place[rows], None, 2) + 10)
    return rates[place] ** EXP


def _log_density(seen: Sightings) -> Floats:
    """How densely boxes of each one's size lie, over all positions, widths and heights."""
    crowd = len(seen) / (np.count_nonzero(np.diff(seen.step)) + 1)
    return np.log(DENS * crowd / np.prod(seen.view[2:] - seen.view[:2]) / seen.area)


def _species_odds(chains: Chains, linked: Ints) -> tuple[float, float]:
    """Log odds of a link for equal and for different species. Zero if names are random."""
    species = chains.seen.species
    chance = ((np.bincount(species) / len(species)) ** 2).sum()
    kept = ((species[linked] == species[chains.before[linked]]).sum() + 1) / (len(linked) + 2)
    kept = min(kept, 0.97)
    if kept <= chance:
        return 0.0, 0.0
    return float(np.log(kept / chance)), float(np.log((1 - kept) / (1 - chance)))
