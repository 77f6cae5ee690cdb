"""Turns the chains that were kept into tracks with a box on every frame."""

from dataclasses import replace

import numpy as np

from uwdash.boxes import Boxes
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.fitting import axes_of
from uwdash.trackers.remora.guiding import guided
from uwdash.trackers.remora.motion import fit_motion
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.smoothing import smooth
from uwdash.trackers.remora.timetable import Timetable, timetable

LIVELINESS = 1.5
"""Smoothing allows for animals this much faster than the fit, since it follows the calm ones."""
FOLLOW_FROM_STRIDE = 5
"""At shorter strides the detections leave too little to find out to be worth the decoding."""


def tracks_of(
    chains: Chains,
    rows: Ints,
    given: TrackerInput,
    options: RemoraParameters,
) -> Boxes:
    """The tracks of the sightings in `rows`, which are whole chains, one after another."""
    seen, found = chains.seen, given.detections
    times = timetable(chains, rows, given, options.extend_ends)
    frame = seen.frame[times.nearest] + times.away
    box = _smoothed(chains, seen.box, times, options)
    for axis, sway in enumerate(seen.sway.T):
        box[:, axis] += np.interp(frame, seen.frame, sway)
    if options.follow_image and given.footage.video and seen.stride >= FOLLOW_FROM_STRIDE:
        box[:, :2] = _along_image(chains, box[:, :2], times, given, options)
    source = seen.source[times.nearest]
    return Boxes.of(
        frame,
        _corners(box, seen.box.take(times.nearest, axis=0)),
        chains.label[times.nearest],
        np.where(times.away == 0, found.confidence[source], np.nan),
        found.species[source],
        found.species_names,
        stated=found.stated,
    )


def _smoothed(chains: Chains, box: Floats, times: Timetable, options: RemoraParameters) -> Floats:
    motion = fit_motion(chains, box, options.fit_motion)
    motion = replace(motion, speed=LIVELINESS * motion.speed)
    axes, step = axes_of(chains.seen, box, motion), motion.transitions(np.array([1]))
    return smooth(times.bounds, times.nearest, times.away, axes, step)


def _along_image(
    chains: Chains, centre: Floats, times: Timetable, given: TrackerInput, options: RemoraParameters
) -> Floats:
    """Centres that move from frame to frame as the image does, and still meet the detections."""
    from uwdash.trackers.remora.following import trails_of

    seen = chains.seen
    guide = guided(chains, centre, times, trails_of(seen, given))
    detected = np.flatnonzero(times.away == 0)
    rows = times.nearest[detected]
    # What the image does not explain is small and slow, and so it is smoothed hard.
    rest = np.zeros_like(seen.box)
    rest[rows, :2] = seen.centre[rows] - guide[detected]
    return guide + _smoothed(chains, rest, times, options)[:, :2]


def _corners(box: Floats, detected: Floats) -> Floats:
    x, y, width, height = box.T
    # A shrinking box must not be extended until it turns inside out.
    across = np.maximum(width, detected[:, 2] / 2) / 2
    down = np.maximum(height, detected[:, 3] / 2) / 2
    return np.column_stack([x - across, y - down, x + across, y + down])
