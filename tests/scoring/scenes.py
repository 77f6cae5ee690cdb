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
