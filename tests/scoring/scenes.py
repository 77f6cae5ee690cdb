"""Small simulated scenes for the scoring tests."""

import numpy as np

from uwdash.boxes import Boxes


def boxes(*rows, **details):
    """Rows of (frame, id, x[, species[, confidence]]): boxes of 10 by 10 along the top edge."""
    rows = [(*row, *("", 1.0)[len(row) - 3 :]) for row in rows]
    frame, ids, x, species, confidence = zip(*rows, strict=True) if rows else [()] * 5
    names = list(dict.fromkeys(species)) or [""]
    corners = [(left, 0, left + 10, 10) for left in x]
    codes = [names.index(name) for name in species]
    return Boxes.of(frame, corners, ids, confidence, codes, names, **details)


def random_scene(seed, ties=False, species=1):
    """A crowd with misses, switches, duplicates and empty frames. `ties` puts it on a grid."""
    random = np.random.default_rng(seed)
    frames, animals = random.integers(5, 30), random.integers(1, 10)
    names = [f"species {code}" for code in range(species)]
    place = random.uniform(0, 40, (animals, 2))
    holder = np.arange(animals)
    truth, tracks = [], []
    for frame in range(1, frames + 1):
        place += random.normal(0, 2, place.shape)
        annotated, tracked = random.random(2) > 0.1
        if random.random() < 0.3:
            pair = random.integers(animals, size=2)
            holder[pair] = holder[pair[::-1]]
        if random.random() < 0.2:
            holder[random.integers(animals)] = holder.max() + 1
        for animal in random.permutation(animals):
            if annotated and random.random() < 0.9:
                truth.append((frame, animal, *place[animal]))
            seen = place[animal] + random.normal(0, 2.5, 2)
            if tracked and random.random() < 0.8:
                tracks.append((frame, holder[animal], *seen))
            if tracked and random.random() < 0.15:
                tracks.append((frame, 1000 + animal, *(seen + random.normal(0, 1, 2))))

    def table(rows):
        rows = np.array(rows).reshape(-1, 4)
        corner = np.round(rows[:, 2:] / 5) * 5 if ties else rows[:, 2:]
        ids = rows[:, 1].astype(int)
        return Boxes.of(rows[:, 0], np.hstack([corner, corner + 20]), ids, 1, ids % species, names)

    return table(truth), table(tracks)


def passage(seed, frames, trackers=1):
    """Animals that pass through view, and the output of several equally good trackers.

    Errors come in runs and depend on the animal, so that neighbouring frames are far from
    independent.
    """
    random = np.random.default_rng(seed)
    animals = random.poisson(frames / 12)
    stay = random.integers(10, 50, animals)
    animal = np.repeat(np.arange(animals), stay)
    age = np.arange(len(animal)) - np.repeat(np.cumsum(stay) - stay, stay)
    frame = random.integers(1, frames - 48, animals)[animal] + age
    corners = np.array([0.0, 0, 20, 20]) + np.outer(animal * 100, [1, 0, 1, 0])
    progress = age / stay[animal]
    difficulty = random.random(animals)

    def tracker():
        lost_from = 1 - difficulty * random.random(animals)
        switch_at = random.uniform(0, 2, animals)
        shift = random.normal(0, 4 * difficulty)[animal] + random.normal(0, 1, len(animal))
        ids = 2 * animal + (progress > switch_at[animal])
        kept = progress < lost_from[animal]
        return Boxes.of(frame[kept], (corners + np.outer(shift, [1, 0, 1, 0]))[kept], ids[kept])

    return Boxes.of(frame, corners, animal), *(tracker() for _ in range(trackers))
