"""Keeps or drops each chain as a whole, by its summed evidence."""

import numpy as np

from uwdash.matching import Floats, Ints
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.sightings import Mask, Sightings

BAR_BY_OPEN_ENDS = np.array([1.0, 2.5, 5.0])
"""Animals come and go at the edges of the image and of the footage. Look-alikes do not."""
SHORT_TRACK, LONG_TRACK = 20.0, 200.0
"""In frames of the best score: what a typical track is assumed to hold, and the most it counts."""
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
    if options.drop_fixtures:
        evidence[_fixtures(chains, given.detections.confidence[seen.source])] = 0
    lasting = (evidence > 0) & (chains.length >= min(_least_length(chains), len(given.steps)))
    bar = options.min_evidence * BAR_BY_OPEN_ENDS[_open_ends(chains, given)]
    return lasting & (evidence > bar * _typical(evidence[lasting]))


def _least_length(chains: Chains) -> int:
    """The sightings that chance does not line up: the more clutter, the more it takes."""
    clutter = min(np.count_nonzero(~chains.convincing), len(chains.first) - 1)
    return int(np.ceil(1 + 0.6 * np.log1p(clutter) / np.sqrt(chains.seen.stride)))


def _typical(evidence: Floats) -> float:
    """A middling track's evidence. Scraps count little, and a few tracks prove little."""
    ranked = np.sort(np.append(np.minimum(evidence, LONG_TRACK), SHORT_TRACK))
    say = np.cumsum(np.sqrt(ranked))
    middle = ranked[np.searchsorted(say, say[-1] / 2)]
    return float(middle * (SHORT_TRACK / middle) ** (2 / (len(evidence) + 2)))


def _open_ends(chains: Chains, given: TrackerInput) -> Ints:
    """How many of each chain's ends lie in open water, away from any edge of space or time."""
    seen, near = chains.seen, max(chains.seen.stride, 3)
    appears = ~seen.at_edge[chains.first] & (seen.frame[chains.first] > given.steps[0] + near)
    vanishes = ~seen.at_edge[chains.last] & (seen.frame[chains.last] < given.steps[-1] - near)
    return appears.astype(np.int64) + vanishes


def _fixtures(chains: Chains, confidence: Floats) -> Mask:
    """Chains that stay in place, and that the detector doubts far more than moving animals."""
    movers = chains.rows_of(chains.convincing & ~chains.still)
    if not len(movers):
        return np.zeros(len(chains.first), np.bool_)
    doubt = np.clip(1 - confidence, 0.01, 1)
    return chains.still & (chains.mean(doubt) > FIXTURE_DOUBT * np.quantile(doubt[movers], 0.8))
