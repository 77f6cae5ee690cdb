"""The velocity that a new track borrows: on a transect, everything moves together."""

from itertools import pairwise

import numpy as np

from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.sightings import Mask, Sightings

BLOCK = 4000
"""Sightings that share one vote, so that the flow can turn with the camera."""
VOTERS = 60
CANDIDATES = 50
"""The sightings of the next step, nearest in x, that each voter could have become."""
QUORUM = 3
"""Sightings in a step. Fewer have no neighbours to borrow from."""


def common_flow(seen: Sightings) -> Floats:
    """For each sighting, the velocity on which those around it in time agree, or zero.

    Each voter proposes every jump to a box of the next step. Wrong jumps scatter and the right
    ones pile up, so no link is needed, and animals may move further than they lie apart.
    """
    flow = np.zeros((len(seen), 2))
    blocks = np.linspace(0, len(seen), 2 + len(seen) // BLOCK).astype(np.int64)
    for begin, end in pairwise(blocks):
        if end - begin >= QUORUM * (1 + np.count_nonzero(np.diff(seen.step[begin:end]))):
            voters = np.arange(begin, end, 1 + (end - begin) // VOTERS)
            flow[begin:end] = _commonest_jump(seen, voters) / seen.stride
    return flow


def _commonest_jump(seen: Sightings, voters: Ints) -> Floats:
    step = seen.step[voters]
    own, begin, end = np.searchsorted(seen.step, [step, step + 1, step + 2])[..., None]
    level = begin + (voters[:, None] - own) * (end - begin) // (begin - own)
    targets = np.maximum(level - CANDIDATES // 2, begin) + np.arange(CANDIDATES)
    voter, place = np.nonzero(targets < end)
    size = np.sqrt(seen.area[voters].mean())
    jumps = (seen.box.take(targets[voter, place], 0) - seen.box.take(voters[voter], 0))[:, :2]
    # Only a jump of about a body's length can mislead the linking, so coarse cells will do.
    cells = np.rint(jumps / size).clip(-15, 15).astype(np.int64) + 15
    votes = np.bincount(cells[:, 0] * 31 + cells[:, 1], minlength=31 * 31).reshape(31, 31)[
        1:-1, 1:-1
    ]
    votes = votes[1:, 1:] + votes[1:, :-1] + votes[:-1, 1:] + votes[:-1, :-1]
    peak = (np.array(np.unravel_index(votes.argmax(), votes.shape)) - 13.5) * size
    near = jumps[_within(jumps - peak, size)]
    if len(near) < len(voters) / 2:
        return np.zeros(2)
    jump = np.median(near, axis=0)
    # In a crowd the jumps to neighbours pile up too, but never more than standing still does.
    agreed, standing = (_within(jumps - guess, size / 3).sum() for guess in (jump, 0))
    return jump if agreed > max(1.5 * standing, len(voters) / 4) else np.zeros(2)


def _within(offsets: Floats, reach: float) -> Mask:
    return (np.abs(offsets[:, 0]) <= reach) & (np.abs(offsets[:, 1]) <= reach)
