"""A fish pass: a fixed camera looks across a channel of turbid water that flows to the left."""

from typing import NamedTuple

import numpy as np

from uwdash.demo.cast import HEIGHT, WIDTH, Cast, Floats, Random, corners, deal, wander


class Swimmer(NamedTuple):
    name: str
    share: float
    length: float
    """In pixels, at middle distance."""
    aspect: float
    """Height with fins over length."""
    look_alike: str = ""


FISH = (
    Swimmer("Oncorhynchus nerka", 0.42, 185, 0.36, "Oncorhynchus kisutch"),
    Swimmer("Oncorhynchus kisutch", 0.24, 200, 0.35, "Oncorhynchus nerka"),
    Swimmer("Oncorhynchus mykiss", 0.12, 215, 0.32, "Oncorhynchus kisutch"),
    Swimmer("Oncorhynchus clarkii", 0.22, 72, 0.32, "Oncorhynchus mykiss"),
)
SWIMMERS = (*FISH, Swimmer("leaf", 0.16, 46, 0.5))

_LONGEST_STAY, _MEAN_STAY = 280, 112  # frames


class FishPass:
    def __init__(self, random: Random, frames: int, in_view: float) -> None:
        shares, lengths, aspects = np.array([swimmer[1:4] for swimmer in SWIMMERS], float).T
        period = frames + _LONGEST_STAY
        count = round(in_view * shares.sum() * period / _MEAN_STAY)
        kinds = deal(random, shares, count)
        # Fish arrive in small schools.
        arrival = (np.arange(count) + 1.5 * wander(random, count, 2)) * period / max(count, 1)
        frame = np.ceil(arrival).astype(np.int64)[:, None] + np.arange(-_LONGEST_STAY, 0)
        distance = random.uniform(0, 1, (count, 1))
        length = (lengths[kinds] * random.lognormal(0, 0.1, count))[:, None] * (1.25 - distance / 2)

        x, y, facing, slope = _swim(random, kinds >= len(FISH), length)
        beat = np.arange(_LONGEST_STAY) * 7.5 / np.sqrt(length) + 100 * distance
        # A turning fish is bent, and so never as narrow as its body.
        width = length * np.hypot(0.96 * facing, 0.28) * (0.985 + 0.015 * np.cos(2 * beat))
        height = np.hypot(length * aspects[kinds, None], 0.85 * width * slope)
        seen = (np.abs(x - WIDTH / 2) < (WIDTH + width) / 2) & (frame >= 1) & (frame <= frames)
        actor = np.nonzero(seen)[0]
        depth = distance[actor, 0]
        self.cast = Cast(
            frames,
            tuple(fish.name for fish in FISH),
            {fish.name: fish.look_alike for fish in FISH},
            kinds,
            actor,
            frame[seen],
            corners(x[seen], y[seen], width[seen], height[seen]),
            depth,
            (1 - 0.5 * depth**2) * (0.65 + 0.35 * np.abs(facing[seen])),
            np.column_stack([facing[seen], slope[seen], beat[seen]]),
        )


def _swim(random: Random, drifts: np.ndarray, length: Floats) -> tuple[Floats, ...]:
    """Each swimmer's centre, heading (1 is upstream) and slope, from just outside the image."""
    count = len(drifts)

    def each(low: float, high: float) -> Floats:
        return random.uniform(low, high, (count, 1))

    def noise(period: float) -> Floats:
        return wander(random, count * _LONGEST_STAY, period).reshape(count, _LONGEST_STAY)

    age = np.arange(_LONGEST_STAY)
    direction = np.where(drifts[:, None] | (each(0, 1) < 0.25), -1.0, 1.0)
    turns = ~drifts[:, None] & (each(0, 1) < 0.3)
    facing = direction * np.cos(np.pi * turns * ((age - each(35, 70)) / each(16, 26)).clip(0, 1))
    speed = (each(4.6, 6.6) + length / 36) * np.exp(0.27 * noise(22))
    start = WIDTH / 2 - direction * (WIDTH + length) / 2
    x = start + np.cumsum(speed * facing, axis=1)
    y = HEIGHT * (0.47 + 0.32 * np.sin(each(-1.3, 1.3) + 0.42 * noise(55)))
    slope = 0.4 * np.tanh(np.gradient(y, axis=1) / speed / 0.5) * facing
    return x, y, facing, slope
