"""Tells chains from specks that happen to line up, without trusting the fitted motion.

In a clip of marine snow the fit learns that animals dart about, and then links every speck.
"""

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.sightings import Mask, Sightings

FALSE_ALARMS = 0.1
"""The chains that clutter may be expected to get through, in a whole sequence."""
CHOICE = 20
"""The linker picks the best of many arrangements, so a link is this much easier than it looks."""
BENEFIT = 9.0
"""Log odds for a link to a large or confident box. At long strides animals are hardly orderly."""
ALONE = 10, 30
"""Between these strides, a box comes to earn that without a link: animals are seen only once."""
CLOSEST = 0.25
"""Coming nearer to the expected place than this share of a box's size earns nothing more."""


def beyond_chance(seen: Sightings, before: Ints, label: Ints, length: Ints) -> Mask:
    """The chains that evenly scattered clutter would seldom give."""
    if len(length) == 1 or seen.step[0] == seen.step[-1]:
        return np.ones(len(length), np.bool_)
    room = np.prod(seen.view[2:] - seen.view[:2]) * (seen.step[-1] - seen.step[0] + 1)
    alone = np.interp(seen.stride, ALONE, (0, 1))
    credit = BENEFIT * _unlike_a_speck(seen) * np.where(before >= 0, 1, alone)
    searched = np.bincount(
        label, np.log(_searched(before, seen.step, seen.box, seen.area)) - credit
    )
    passed = np.zeros(len(length), np.bool_)
    # At first every sighting may be clutter; then only those of the chains that failed.
    for _ in range(2):
        clutter = max(int(length[~passed].sum()), 1)
        density = CHOICE * np.maximum(clutter - length * ~passed, 0.5) / room
        passed |= np.log(clutter) + searched + (length - 1) * np.log(density) < np.log(FALSE_ALARMS)
    return passed


def _unlike_a_speck(seen: Sightings) -> Floats:
    """From 0 for a small box that the detector doubts, to 1."""
    sure = (seen.confidence - 0.55) / 0.25
    large = (np.sqrt(seen.area) / seen.diagonal - 0.04) / 0.03
    return np.clip(np.maximum(sure, large), 0, 1)


@kernel
def _searched(before: Ints, step: Ints, box: Floats, area: Floats) -> Floats:
    """The area, times the steps, within which each sighting lies of where its chain pointed."""
    volume = np.ones(len(before))
    for row in range(len(before)):
        last = before[row]
        if last < 0:
            continue
        span, earlier = step[row] - step[last], before[last]
        x, y = box[row, 0] - box[last, 0], box[row, 1] - box[last, 1]
        miss = x * x + y * y
        if earlier >= 0:
            onwards = span / (step[last] - step[earlier])
            x -= onwards * (box[last, 0] - box[earlier, 0])
            y -= onwards * (box[last, 1] - box[earlier, 1])
            miss = min(miss, x * x + y * y)
        volume[row] = np.pi * span * max(miss, CLOSEST**2 * area[row])
    return volume
