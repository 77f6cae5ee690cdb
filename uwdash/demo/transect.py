"""A benthic transect: a vehicle flies over abyssal sediment with its camera tilted down."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwdash.demo.cast import HEIGHT, WIDTH, Cast, Floats, Random, corners, deal, spans, wander


class Resident(NamedTuple):
    name: str
    share: float
    length: float
    """In metres."""
    aspect: float
    """Height over length, as the camera sees it."""
    contrast: float
    look_alike: str = ""


ANIMALS = (
    Resident("Peniagone sp. A", 0.25, 0.21, 0.62, 1.0, "Peniagone vitrea"),
    Resident("Peniagone vitrea", 0.16, 0.20, 0.66, 0.8, "Peniagone sp. A"),
    Resident("Scotoplanes globosa", 0.13, 0.23, 0.78, 1.0, "Elpidia"),
    Resident("Elpidia", 0.15, 0.12, 0.66, 0.9, "Scotoplanes globosa"),
    Resident("Cystechinus loveni", 0.08, 0.15, 1.0, 1.0, "Echinocrepis rostrata"),
    Resident("Echinocrepis rostrata", 0.06, 0.19, 0.8, 1.0, "Cystechinus loveni"),
    Resident("Benthocodon", 0.08, 0.10, 0.95, 1.0, "Fungiacyathus marenzelleri"),
    Resident("Tjalfiella", 0.04, 0.11, 1.05, 0.85, "Elpidia"),
    Resident("Fungiacyathus marenzelleri", 0.05, 0.13, 0.68, 0.9, "Tjalfiella"),
)
DECOYS = (Resident("sinker", 0.2, 0.17, 0.6, 0.8), Resident("stone", 0.08, 0.11, 0.65, 0.9))
RESIDENTS = ANIMALS + DECOYS
SWIMMER = [resident.name for resident in RESIDENTS].index("Benthocodon")

FOCAL_LENGTH, TILT = 830.0, np.radians(35)
_SPEED = 0.021  # metres a frame
_NEAREST, _FARTHEST, _HALF_SWATH = 0.45, 4.2, 1.05  # metres
_MEAN_STAY = 110  # frames


class Transect:
    def __init__(self, random: Random, frames: int, in_view: float) -> None:
        self.cameras, self.travelled = _flight(random, frames)
        self.cast = self._populate(random, frames, in_view)

    def _populate(self, random: Random, frames: int, in_view: float) -> Cast:
        shares, lengths, aspects, contrasts = np.array([r[1:5] for r in RESIDENTS], float).T
        reach = self.travelled[-1] + _FARTHEST - _NEAREST
        count = round(in_view * shares.sum() * reach / (_SPEED * _MEAN_STAY))
        kinds = deal(random, shares, count)
        # Animals gather in loose patches, and so pass in front of each other.
        along = _NEAREST + (np.arange(count) + random.normal(0, 1.2, count)) * reach / max(count, 1)
        across = _HALF_SWATH * np.sin(
            0.9 * wander(random, count, 1.7) + random.normal(0, 0.4, count)
        )
        first = np.searchsorted(self.travelled, along - _FARTHEST)
        actor, step = spans(first, np.searchsorted(self.travelled, along - _NEAREST) - first)
        kind = kinds[actor]

        swims, phase = kind == SWIMMER, step + random.uniform(0, 1000, count)[actor]
        x, y, depth = self._project(
            step, across[actor] + swims * 0.22 * np.sin(phase / 21), along[actor]
        )
        metre = FOCAL_LENGTH / depth
        lift = swims * (0.16 + 0.08 * np.sin(phase / 13)) * metre
        pulse = 1 + np.where(swims, 0.1 * np.sin(phase / 2.5), 0.02 * np.sin(phase / 9))
        size = (lengths[kinds] * random.lognormal(0.1, 0.16, count))[actor] * metre
        height = size * (aspects[kinds] * random.uniform(0.9, 1.1, count))[actor] / pulse
        xyxy = corners(x, y - lift - 0.3 * height, size * pulse, height)
        seen = (xyxy[:, 2:] > 0).all(axis=1) & (xyxy[:, 0] < WIDTH) & (xyxy[:, 1] < HEIGHT)
        clarity = np.minimum(1.25 * lamp_light(x, y), 1) * contrasts[kind]
        return Cast(
            frames,
            tuple(animal.name for animal in ANIMALS),
            {animal.name: animal.look_alike for animal in ANIMALS},
            kinds,
            actor[seen],
            step[seen] + 1,
            *(column[seen] for column in (xyxy, depth, clarity, lift)),
        )

    def _project(
        self, step: NDArray[np.int64], across: Floats, along: Floats
    ) -> tuple[Floats, ...]:
        u, v, depth = (
            row[step, 0] * across + row[step, 1] * along + row[step, 2]
            for row in self.cameras.swapaxes(0, 1)
        )
        return u / depth, v / depth, depth


def lamp_light(x: Floats, y: Floats) -> Floats:
    """How brightly the two lamps light the sea floor at these points of the image."""
    down = ((y / HEIGHT - 0.68) / 0.7) ** 2
    left, right = (np.exp(-(((x / WIDTH - lamp) / 0.37) ** 2) - down) for lamp in (0.33, 0.68))
    return 0.04 + 0.6 * (left + right)


def _flight(random: Random, frames: int) -> tuple[Floats, Floats]:
    """For each frame, the homography from sea floor (metres) to image, and the distance flown."""
    travelled = np.cumsum(_SPEED * (1 + 0.16 * wander(random, frames, 70).clip(-3, 3)))
    sway, altitude = 0.12 * wander(random, frames, 80), 1 + 0.025 * wander(random, frames, 55)
    tilt = TILT + 0.007 * wander(random, frames, 28)
    yaw = 0.022 * wander(random, frames, 42) + 0.003 * wander(random, frames, 9)
    right = np.column_stack([np.cos(yaw), -np.sin(yaw), 0 * yaw])
    ahead = np.column_stack([np.sin(yaw) * np.cos(tilt), np.cos(yaw) * np.cos(tilt), -np.sin(tilt)])
    pose = np.stack([right, np.cross(ahead, right), ahead], axis=1)
    pose[:, :, 2] = -np.einsum("fij,jf->fi", pose, np.array([sway, travelled, altitude]))
    lens = np.array([[FOCAL_LENGTH, 0, WIDTH / 2], [0, FOCAL_LENGTH, HEIGHT / 2], [0, 0, 1]])
    return lens @ pose, travelled
