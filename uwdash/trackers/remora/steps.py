"""Remora from start to end."""

from dataclasses import replace

import numpy as np

from uwdash.boxes import Boxes
from uwdash.matching import Floats
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.association import Linker
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.fitting import fit_model, fixed_facts
from uwdash.trackers.remora.flow import common_flow
from uwdash.trackers.remora.leads import leads_of
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.paths import tracks_of
from uwdash.trackers.remora.selection import animals_among, weights_of
from uwdash.trackers.remora.sightings import Sightings, sightings_of
from uwdash.trackers.remora.sway import sway_of
from uwdash.trackers.remora.trails import Trails

FOLLOWED_STRIDES = range(5, 301)
"""Shorter ones leave too little to find out to be worth the decoding. One stride's images are held
in memory, and no trail stays true for longer."""
LINK_BY_IMAGE = 15
"""From this stride on the image guides the links. Below it, motion alone does as well."""
MOST_REFITS = 2
SETTLED = 0.02
"""Once a round changes less than this share of the links, another would fit the same model."""
PATIENCE = 12
"""Frames, or two steps if that is more, that a chain waits before it is left to the bridging."""
FIRST_PATIENCE = 4
"""The most steps that it waits under the broad guess, which soon reaches across the whole image."""


def run(given: TrackerInput, options: RemoraParameters) -> Boxes:
    seen = sightings_of(given)
    if seen is None:
        return given.detections[:0]
    weight = weights_of(seen, options.weak_score)
    trails = _trails(seen, given, options)
    leads = leads_of(seen, trails if seen.stride >= LINK_BY_IMAGE else None)
    chains = _link(seen, fixed_facts(seen, weight, leads), given.footage.fps, options)
    rows = chains.rows_of(animals_among(chains, weight, given, options))
    return tracks_of(chains, rows, trails, given, options) if len(rows) else given.detections[:0]


def _trails(seen: Sightings, given: TrackerInput, options: RemoraParameters) -> Trails | None:
    if not (options.follow_image and given.footage.video and seen.stride in FOLLOWED_STRIDES):
        return None
    from uwdash.trackers.remora.following import trails_of

    return trails_of(seen, given)


def _link(seen: Sightings, facts: Floats, fps: float, options: RemoraParameters) -> Chains:
    """Link with a broad guess, then fit the model to the result and link again."""
    patience = max(2, PATIENCE // seen.stride)
    longest = min(round(options.bridge_seconds * fps / seen.stride), int(np.ptp(seen.step)))
    longest = max(longest, patience)
    flow = common_flow(seen) if options.borrow_velocity else np.zeros((len(seen), 2))
    linker, chains = Linker(len(seen)), Chains(seen, np.full(len(seen), -1))
    model = fit_model(chains, facts, flow, longest, options)
    chains = linker.relink(chains, model, min(patience, FIRST_PATIENCE), both_ways=False)
    if options.remove_sway:
        chains = Chains(replace(seen, sway=sway_of(chains)), chains.before)
    for _ in range(MOST_REFITS):
        model, before = fit_model(chains, facts, flow, longest, options), chains.before
        chains = linker.relink(chains, model, patience, options.both_ways)
        if np.mean(chains.before != before) < SETTLED:
            break
    return linker.bridge(chains, model) if options.bridge_seconds else chains
