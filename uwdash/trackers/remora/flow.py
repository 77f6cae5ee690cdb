"""The velocity that a new track borrows from its neighbours."""

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints
from uwdash.trackers.remora.chains import Chains

NEIGHBOURS = 8
"""How many sightings on either side, in the same frame, are asked."""


def borrowed_velocity(chains: Chains, rows: Ints) -> tuple[Floats, Floats]:
    """The velocity to expect of each centre, and the share of the speed that it leaves unexplained.

    How far neighbours are believed is fitted: wholly on a transect, not at all in a tank.
    """
    seen, box = chains.seen, chains.seen.box
    half = max(1, 6 // seen.stride)
    earlier, here, later = rows[: -2 * half], rows[half:-half], rows[2 * half :]
    whole = chains.label[earlier] == chains.label[later]
    earlier, here, later = earlier[whole], here[whole], later[whole]
    if len(np.unique(chains.label[here[:: 1 + len(here) // 100]])) < 3:
        return np.zeros((len(seen), 2)), np.ones(2)
    own = (box.take(later, 0) - box.take(earlier, 0))[:, :2] / (
        seen.frame[later] - seen.frame[earlier]
    )[:, None]
    velocity, known = np.zeros((len(seen), 2)), np.zeros(len(seen))
    velocity[here], known[here] = own, 1
    usual = np.median(own[:: 1 + len(own) // 500], axis=0)
    flow = _nearby_mean(
        seen.frame, box, velocity, known, usual, float(np.hypot(*(seen.view[2:] - seen.view[:2])))
    )
    unit = seen.unit.take(here, 0)[:, :2]
    own, guess = own / unit, flow.take(here, 0) / unit
    trust = np.clip((own * guess).sum() / ((guess**2).sum() + 1e-12), 0, 1)
    left = np.abs(own - trust * guess).mean(axis=0) / (np.abs(own).mean(axis=0) + 1e-12)
    return trust * flow, np.clip(1.2 * left, 0.3, 1)


@kernel
def _nearby_mean(
    frame: Ints, box: Floats, velocity: Floats, known: Floats, usual: Floats, diagonal: float
) -> Floats:
    flow = np.empty((len(frame), 2))
    for row in range(len(frame)):
        # The sequence's usual velocity counts as one distant neighbour.
        total = 1 / (diagonal / 3) ** 2
        x, y = usual[0] * total, usual[1] * total
        for other in range(max(row - NEIGHBOURS, 0), min(row + NEIGHBOURS + 1, len(frame))):
            apart = (box[row, 0] - box[other, 0]) ** 2 + (box[row, 1] - box[other, 1]) ** 2
            weight = (
                known[other]
                * (frame[other] == frame[row] and other != row)
                / (apart + (diagonal / 30) ** 2)
            )
            total, x, y = (
                total + weight,
                x + weight * velocity[other, 0],
                y + weight * velocity[other, 1],
            )
        flow[row, 0], flow[row, 1] = x / total, y / total
    return flow
