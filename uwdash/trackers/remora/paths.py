"""Turns the chains that were kept into tracks with a box on every frame."""

from dataclasses import replace

import numpy as np

from uwdash.boxes import Boxes
from uwdash.matching import Floats, Ints
from uwdash.trackers.core.tracker import TrackerInput
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.ends import cut_as_detected, likely_present
from uwdash.trackers.remora.fitting import axes_of
from uwdash.trackers.remora.guiding import guided
from uwdash.trackers.remora.likelihood import NOISE
from uwdash.trackers.remora.motion import fit_motion
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.remora.smoothing import smooth
from uwdash.trackers.remora.timetable import Timetable, timetable
from uwdash.trackers.remora.trails import Trails

LIVELINESS = 1.5
"""Smoothing allows for animals this much faster than the fit, since it follows the calm ones."""
CUT_DOUBT = 5
"""Trails follow the whole animal. Beside them, a box that the border cuts counts this much less."""


def tracks_of(
    chains: Chains,
    rows: Ints,
    trails: Trails | None,
    given: TrackerInput,
    options: RemoraParameters,
) -> Boxes:
    """The tracks of the sightings in `rows`, which are whole chains, one after another."""
    seen, found = chains.seen, given.detections
    times = timetable(chains, rows, given, options.extend_ends)
    frame = seen.frame[times.nearest] + times.away
    box = _smoothed(chains, seen.box, times, options)
    one_a_frame = np.flatnonzero(np.diff(seen.frame, prepend=0))
    for axis, sway in enumerate(seen.sway[one_a_frame].T):
        box[:, axis] += np.interp(frame, seen.frame[one_a_frame], sway)
    if trails is not None:
        box = _along_image(chains, box, times, trails, options)
    corners = _corners(box, seen.box.take(times.nearest, axis=0))
    nearest, away = times.nearest, times.away
    if seen.stride > 1:
        kept = np.flatnonzero(likely_present(seen, corners, times, given.last_frame))
        frame, nearest, away = frame[kept], nearest[kept], away[kept]
        corners = cut_as_detected(seen, corners.take(kept, axis=0))
    source = seen.source[nearest]
    return Boxes.of(
        frame,
        corners,
        chains.label[nearest],
        np.where(away == 0, found.confidence[source], np.nan),
        found.species[source],
        found.species_names,
        stated=found.stated,
    )


def _smoothed(
    chains: Chains, box: Floats, times: Timetable, options: RemoraParameters, doubt: float = 1
) -> Floats:
    """`doubt` multiplies the noise of boxes that the border cuts."""
    motion = fit_motion(chains, box, options.fit_motion)
    motion = replace(motion, speed=LIVELINESS * motion.speed)
    axes, step = axes_of(chains.seen, box, motion), motion.transitions(np.array([1]))
    if doubt != 1:
        axes[np.tile(chains.seen.cut.T, 2), NOISE] *= doubt
    return smooth(times.bounds, times.nearest, times.away, axes, step)


def _along_image(
    chains: Chains, box: Floats, times: Timetable, trails: Trails, options: RemoraParameters
) -> Floats:
    """Boxes that change from frame to frame as the image does, and still meet the detections."""
    seen = chains.seen
    guide = guided(chains, box, times, trails)
    detected = np.flatnonzero(times.away == 0)
    rows = times.nearest[detected]
    # What the image does not explain is small and slow, and so it is smoothed hard.
    rest = np.zeros_like(seen.box)
    rest[rows] = np.column_stack([seen.centre, seen.box[:, 2:]])[rows] - guide[detected]
    return guide + _smoothed(chains, rest, times, options, CUT_DOUBT)


def _corners(box: Floats, detected: Floats) -> Floats:
    x, y, width, height = box.T
    # A shrinking box must not be extended until it turns inside out.
    across = np.maximum(width, detected[:, 2] / 2) / 2
    down = np.maximum(height, detected[:, 3] / 2) / 2
    return np.column_stack([x - across, y - down, x + across, y + down])
