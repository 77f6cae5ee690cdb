"""Links sightings: step by step in either direction of time, and then across long gaps."""

import numpy as np

from uwdash.compiled import kernel
from uwdash.matching import Floats, Ints, best_pairs
from uwdash.trackers.remora.chains import Chains
from uwdash.trackers.remora.likelihood import WEIGHT, Model, absorb, sides_along
from uwdash.trackers.remora.offers import offers


class Linker:
    """Holds each sighting's two sides. They are large, so every pass writes into the same room."""

    def __init__(self, count: int) -> None:
        self._pasts, self._futures = np.empty((2, count, 5, 5))

    def relink(self, chains: Chains, model: Model, patience: int, both_ways: bool) -> Chains:
        """Link every sighting afresh, forwards in time.

        With `both_ways` a backward sweep comes first. Each sweep then sees, behind every sighting,
        the rest of the chain that the sweep before it found.
        """
        step, pasts, futures = model.step, self._pasts, self._futures
        if both_ways:
            order = np.argsort(-step, kind="stable")
            sides_along(chains.before, 1, model, pasts)
            _sweep(order, _groups(step[order]), -1, patience, model, futures, pasts)
        else:
            sides_along(np.full(len(step), -1), -1, model, futures)
        order = np.arange(len(step))
        before = _sweep(order, _groups(step), 1, patience, model, pasts, futures)
        return Chains(chains.seen, before)

    def bridge(self, chains: Chains, model: Model) -> Chains:
        """Join the ends of the latest `relink` to later starts, as is best for the whole."""
        worthy = chains.total(model.facts[:, WEIGHT]) > 0
        if not worthy.any():
            return chains
        ends, starts = np.sort(chains.last[worthy]), chains.first[worthy]
        sides_along(chains.after, -1, model, self._futures)
        bounds = _groups(model.step[starts])
        rows, columns, gains = offers(ends, self._pasts, starts, self._futures, bounds, 1, 0, model)
        chosen = best_pairs(rows, columns, gains, len(starts))
        before = chains.before.copy()
        before[starts[chosen >= 0]] = rows[chosen[chosen >= 0]]
        return Chains(chains.seen, before)


@kernel
def _sweep(
    order: Ints,
    bounds: Ints,
    direction: int,
    patience: int,
    model: Model,
    pasts: Floats,
    futures: Floats,
) -> Ints:
    """Go through the steps, and give each waiting chain the future that suits it best.

    Fills `pasts`, and returns each sighting's link to the one before it in this direction.
    """
    step, axes, facts, transitions = model.step, model.axes, model.facts, model.transitions
    links, taken = np.full(len(order), -1, np.int64), np.full(len(order), 0, np.int64)
    waiting, count, patient = np.empty(len(order), np.int64), 0, np.int64(1)
    for group in range(len(bounds) - 1):
        begin, end, kept = bounds[group], bounds[group + 1], 0
        now = step[order[begin]]
        for row in waiting[:count]:
            waiting[kept] = row
            kept += not taken[row] and abs(now - step[row]) <= patience
        this_step = bounds[group : group + 2]
        rows, columns, gains = offers(
            waiting[:kept], pasts, order, futures, this_step, direction, patient, model
        )
        chosen = best_pairs(rows, columns, gains, end - begin)
        for column in range(end - begin):
            row = waiting[kept + column] = order[begin + column]
            if chosen[column] >= 0:
                links[row] = rows[chosen[column]]
                taken[links[row]] = 1
            absorb(pasts, row, links[row], direction, step, axes, facts, transitions)
        count = kept + end - begin
    return links


def _groups(step: Ints) -> Ints:
    """Where each run of equal steps begins, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(np.diff(step)) + 1, [len(step)]])
