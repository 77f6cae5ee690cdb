"""Keeps or drops each chain as a whole, by its summed evidence."""

import numpy as np

from uwdash.matching import Floats
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.sightings import Mask, Sightings

BAR_BY_OPEN_ENDS = np.array([1.0, 2.5, 5.0])
"""Animals come and go at the edges of the image and of the footage. Look-alikes do not."""
SHORT_TRACK, LONG_TRACK = 20.0, 200.0
"""In frames of the best score: what a typical track is assumed to hold, and the most it counts."""
BLINK = 3.0
"""The same measure: too brief to be an animal, even with no clutter to compare it with."""
CUT_SHARE = 0.6
"""What a box that the border cuts counts for: a sliver is often a piece of another track."""
SHADOW = 0.15, 0.5
"""Between these IoUs with a stronger track, a box's evidence fades to nothing."""
FIXTURE_DOUBT = 5
"""A still track is a fixture if 1 - score is this many times that of moving animals."""


def weights_of(seen: Sightings, weak_score: float) -> Floats:
    """What each sighting says for an animal: 1 at the best score, negative below `weak_score`."""
    return (np.sqrt(seen.score) - weak_score**0.5) / (1 - weak_score**0.5)


def animals_among(
    chains: Chains, weight: Floats, given: TrackerInput, options: RemoraParameters
) -> Mask:
    seen = chains.seen
    share = np.where(seen.cut.any(axis=0), CUT_SHARE, 1.0)
    if options.discount_shadows:
        share *= np.interp(seen.cover(chains.total(weight)[chains.label]), SHADOW, (1, 0))
    evidence = chains.total(np.minimum(weight, share * weight)) * seen.stride
    lasting = (evidence > 0) & chains.unlikely
    near = max(seen.stride, 3)
    arrives = seen.frame[chains.first] > given.steps[0] + near
    leaves = seen.frame[chains.last] < given.steps[-1] - near
    if options.drop_fixtures:
        # What comes and goes without moving is waving weed or a glint, unless it stays long.
        flickers = arrives & leaves & (evidence < (SHORT_TRACK if len(evidence) > 1 else BLINK))
        lasting &= ~(chains.still & (flickers | _doubted(chains, options.weak_score)))
    if not lasting.any():
        return lasting
    open_ends = np.add(
        arrives & ~seen.at_edge[chains.first], leaves & ~seen.at_edge[chains.last], dtype=np.int64
    )
    bar = options.min_evidence * BAR_BY_OPEN_ENDS[open_ends] * _typical(evidence[lasting])
    return lasting & (evidence > bar)


def _typical(evidence: Floats) -> float:
    """A middling track's evidence. Scraps count little, and a few tracks prove little."""
    assumed = min(SHORT_TRACK, evidence.max())
    ranked = np.sort(np.append(np.minimum(evidence, LONG_TRACK), assumed))
    say = np.cumsum(np.sqrt(ranked))
    middle = ranked[np.searchsorted(say, say[-1] / 2)]
    return float(middle * (assumed / middle) ** (2 / (len(evidence) + 2)))


def _doubted(chains: Chains, weak_score: float) -> Mask:
    """Chains that the detector doubts far more than the moving animals."""
    movers, confidence = chains.rows_of(chains.convincing & ~chains.still), chains.seen.confidence
    if not len(movers):
        # The best scores of such a clip may be those of clutter, so they are taken as they stand.
        return chains.mean(confidence) < weak_score
    doubt = np.clip(1 - confidence, 0.01, 1)
    return chains.mean(doubt) > FIXTURE_DOUBT * np.quantile(doubt[movers], 0.8)
