"""Fits the linking model to the chains found so far. No truth is used."""

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.likelihood import (
    FLOW,
    FLOW_VARIANCE,
    HAZARD,
    MEASURED,
    NOISE,
    SCALE,
    Model,
)
from uwdash.trackers.remora.looks import fit_looks
from uwdash.trackers.remora.motion import Motion, fit_motion
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.sightings import Mask, Sightings

SLIP = 0.065
"""Added to the fitted jitter when linking: even a steady detector slips when animals cross."""
CERTAINTY = 3.0
"""The log odds of an animal that one sighting with the best score adds to its chain."""
DOUBLE = 6.0
"""The log odds against linking a worthless box that lies exactly on a stronger one."""
COMPANY = 0.04
"""The density, in boxes for each of its own areas, that one similar neighbour adds."""


def fixed_facts(seen: Sightings, weight: Floats, leads: Floats) -> Floats:
    """`Model.facts`, less the hazard, which is fitted anew in each round."""
    crowd = len(seen) / (np.count_nonzero(np.diff(seen.step)) + 1)
    spread = crowd / np.prod(seen.view[2:] - seen.view[:2])
    density = spread + COMPANY * _company(seen.frame, seen.box) / seen.area
    rivalry = np.log(density / seen.area) + DOUBLE * seen.cover(seen.score) * (1 - seen.score)
    return np.column_stack([CERTAINTY * weight, seen.species, np.zeros(len(seen)), rivalry, leads])


def fit_model(
    chains: Chains, facts: Floats, flow: Floats, longest: int, options: RemoraParameters
) -> Model:
    """With no convincing chain to learn from, every part falls back on a broad guess."""
    seen, rows = chains.seen, chains.examples
    motion = fit_motion(chains, seen.box, options.fit_motion)
    linked = rows[chains.before[rows] >= 0]
    skipped = seen.step[linked] - seen.step[chains.before[linked]] > 1
    same, other = _species_odds(chains, linked) if options.use_species else (0.0, 0.0)
    neutral, slope = fit_looks(chains, seen.looks)
    facts[:, HAZARD] = _hazard(chains)
    return Model(
        step=seen.step,
        axes=axes_of(seen, seen.box, motion, flow),
        facts=facts,
        transitions=motion.transitions(np.arange(longest + 1) * seen.stride),
        miss=float((skipped.sum() + 1) / (len(linked) + 10)),
        same_species=same,
        other_species=other,
        looks=seen.looks,
        neutral_looks=neutral,
        looks_slope=slope,
    )


def axes_of(seen: Sightings, box: Floats, motion: Motion, flow: Floats | None = None) -> Floats:
    """What the filters need to know of each sighting, in pixels. Linking gives a `flow`."""
    linking = flow is not None
    jitter = motion.jitter**2 + linking * SLIP**2
    # The border eats into a box as fast as its animal crosses it.
    bite = linking * 0.3 * np.minimum(motion.speed[:2] * seen.stride, 1) ** 2
    axes = _axes(box, seen.unit, seen.score, seen.cut, jitter, bite, motion.speed**2)
    if flow is not None and flow.any():
        axes[:, :2, FLOW] = flow
    return axes


@kernel
def _axes(
    box: Floats, unit: Floats, score: Floats, cut: Mask, jitter: Floats, bite: Floats, speed: Floats
) -> Floats:
    axes = np.empty((len(box), 4, 5))
    for row in range(len(box)):
        looseness = 1 / max(score[row], 0.2)  # A weak box is a loose box.
        for axis in range(4):
            scale = unit[row, axis] ** 2
            eaten = cut[axis % 2, row] * bite[axis % 2] * (0.25 if axis < 2 else 1.0)
            axes[row, axis, MEASURED], axes[row, axis, SCALE] = box[row, axis], scale
            axes[row, axis, NOISE] = scale * (jitter[axis] + eaten) * looseness
            axes[row, axis, FLOW], axes[row, axis, FLOW_VARIANCE] = 0.0, scale * speed[axis]
    return axes


def _hazard(chains: Chains) -> Floats:
    """The chance that an animal's track starts or ends at each sighting, at the edge or inside."""
    seen, rows = chains.seen, chains.examples
    rows = rows[(seen.step[rows] > seen.step[0]) & (seen.step[rows] < seen.step[-1])]
    ends = (chains.before[rows] < 0) / 2 + (chains.after[rows] < 0) / 2
    place = seen.at_edge.astype(np.int64)
    rates = (np.bincount(place[rows], ends, 2) + 0.5) / (np.bincount(place[rows], None, 2) + 10)
    return rates[place]


def _species_odds(chains: Chains, linked: Ints) -> tuple[float, float]:
    """Log odds of a link for equal and for different species. Zero if names are random."""
    species = chains.seen.species
    chance = ((np.bincount(species) / len(species)) ** 2).sum()
    kept = ((species[linked] == species[chains.before[linked]]).sum() + 1) / (len(linked) + 2)
    kept = min(kept, 0.97)
    if kept <= chance:
        return 0.0, 0.0
    return float(np.log(kept / chance)), float(np.log((1 - kept) / (1 - chance)))


@kernel
def _company(frame: Ints, box: Floats) -> Floats:
    """About how many boxes of a like size lie within a few lengths of each, in its frame."""
    company = np.zeros(len(frame))
    for row in range(len(frame)):
        for other in range(row + 1, min(row + 12, len(frame))):
            if frame[other] != frame[row] or box[other, 0] - box[row, 0] > 3 * box[row, 2]:
                break
            apart = 0.0
            for axis in range(2):
                offset = box[row, axis] - box[other, axis]
                growth = 3 * (box[row, axis + 2] - box[other, axis + 2])
                apart += (offset**2 + growth**2) / (box[row, axis + 2] + box[other, axis + 2]) ** 2
            company[row] += max(0.0, 1 - apart / 2)
            company[other] += max(0.0, 1 - apart / 2)
    return company
