"""Films a scene: backdrop, shadows, animals, then the light and the water in front of them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from uwdash.demo import abyssal, salmonids
from uwdash.demo.backdrops import SEABED_METRES, channel, seabed
from uwdash.demo.cast import HEIGHT, WIDTH, Cast, Floats, Random
from uwdash.demo.fish_pass import SWIMMERS
from uwdash.demo.paint import Image, Plane, bgr, blurred, noise, paste, to_bytes
from uwdash.demo.transect import FOCAL_LENGTH, RESIDENTS, Transect, lamp_light

Size = tuple[int, int]

_BAND_BLURS = (4.0, 3.0, 2.2, 1.6, 1.1, 0.7)
"""From the top of the image down: far sediment is blurred, or it would shimmer."""


def film_transect(stage: Transect, size: Size, random: Random) -> Iterator[Image]:
    cast, stretch = stage.cast, np.divide(size, (WIDTH, HEIGHT))
    floor = _SeaFloor(random, size)
    names = [resident.name for resident in RESIDENTS]
    portrait = _portraits(cast, names, abyssal.portrait, random, 170 * stretch[0])
    x, y = _layout_grid(size)
    light = lamp_light(x, y)[..., None]
    # Water takes the red out of light that has travelled far, and glows faintly in the beams.
    lamps = to_bytes(128 * 1.08 * light * (1 - (1 - y / HEIGHT)[..., None] * bgr((0.3, 0.05, 0))))
    haze = to_bytes(bgr((5, 21, 29)) * (1.25 - y / HEIGHT)[..., None] * (0.7 + light))
    snow = random.uniform((-1.3, -0.8, 0), (1.3, 0.6, 2.2), (420, 3))
    shadow = np.zeros((32, 32, 4), np.float32)
    shadow[..., 3] = 0.62 * np.exp(-((np.hypot(*np.ogrid[-1:1:32j, -1:1:32j]) / 0.68) ** 4))

    for step, rows in enumerate(cast.rows_by_frame()):
        image = floor.seen_by(stage.cameras[step])
        boxes = cast.xyxy[rows] * np.tile(stretch, 2)
        for row, (x1, y1, x2, y2) in zip(rows, boxes, strict=True):
            ground, width, height = y2 + cast.pose[row] * stretch[1], x2 - x1, y2 - y1
            box = [x1, ground - 0.52 * height, x2 + 0.1 * width, ground + 0.2 * height]
            clear = "vitrea" in names[cast.kind[row]] or names[cast.kind[row]] == "sinker"
            paste(image, shadow * (0.4 if clear or cast.pose[row] else 1), np.array(box))
        for row, box in zip(rows, boxes, strict=True):
            paste(image, portrait(cast.actor[row]), box, 0.25 * cast.depth[row] * stretch[0])
        cv2.add(cv2.multiply(image, lamps, image, 1 / 128), haze, image)
        _marine_snow(image, snow, stage.travelled[step], step)
        yield image


class _SeaFloor:
    def __init__(self, random: Random, size: Size) -> None:
        self.size = size
        tile = seabed(random, float(np.clip(0.42 * size[0], 80, 520)))
        self.metres = np.diag([*np.divide(SEABED_METRES, tile.shape[1::-1]), 1])
        self.tiles = [
            cv2.GaussianBlur(tile, (3, 0), 0.2 * blur, sigmaY=0.6 * blur) for blur in _BAND_BLURS
        ]

    def seen_by(self, camera: Floats) -> Image:
        width, height = self.size
        to_tile = np.linalg.inv(np.diag([width / WIDTH, height / HEIGHT, 1]) @ camera @ self.metres)
        # Step back by whole tiles, or a long flight would lose its precision.
        to_tile[1] -= (
            to_tile[1, 2] / to_tile[2, 2] // len(self.tiles[0]) * len(self.tiles[0]) * to_tile[2]
        )
        to_tile[0] += self.tiles[0].shape[1] / 2 * to_tile[2]
        image = np.empty((height, width, 3), np.uint8)
        edges = np.linspace(0, height, len(self.tiles) + 1).astype(int)
        for tile, (top, bottom) in zip(self.tiles, pairwise(edges), strict=True):
            warp = to_tile @ np.array([[1, 0, 0.5], [0, 1, top + 0.5], [0, 0, 1]])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpPerspective(
                tile, warp, (width, bottom - top), image[top:bottom], flags, cv2.BORDER_WRAP
            )
        return image


def _marine_snow(image: Image, snow: Floats, travelled: float, step: int) -> None:
    """Flakes hang in the water, and stream outwards as the vehicle flies through them."""
    distance = 0.25 + (snow[:, 2] - 0.8 * travelled) % 2.2
    across = snow[:, 0] + 0.02 * np.sin(step / 30 + 40 * snow[:, 1])
    down = snow[:, 1] + 0.35 * (1.3 - distance)
    x, y = WIDTH / 2 + FOCAL_LENGTH * across / distance, HEIGHT / 2 + FOCAL_LENGTH * down / distance
    size = 0.7 + 1.7 * (snow[:, 0] * 1000 % 1) ** 3
    _specks(image, x, y, size / distance**0.8, 130 * (1 - distance / 2.5) * np.minimum(distance, 1))


def film_fish_pass(cast: Cast, size: Size, random: Random) -> Iterator[Image]:
    stretch = np.divide(size, (WIDTH, HEIGHT))
    _, y = _layout_grid(size)
    water = bgr((84, 124, 88))
    murk = np.interp(y, [0, 0.8 * HEIGHT, HEIGHT], [0.8, 0.74, 0.4])[..., None]
    backdrop = to_bytes(cv2.resize(channel(random), size) * (1 - murk) + water * murk)
    daylight = _Daylight(random, size)
    names = [swimmer.name for swimmer in SWIMMERS]
    portrait = _portraits(cast, names, salmonids.portrait, random, 280 * stretch[0])
    silt = random.random((260, 3))

    for step, rows in enumerate(cast.rows_by_frame()):
        image = backdrop.copy()
        for row in rows:
            depth = cast.depth[row]
            pixels = salmonids.posed(portrait(cast.actor[row]), *cast.pose[row])
            # The farther the fish, the more of the water's own colour lies in front of it.
            veil = 0.16 + 0.46 * depth
            through_water = np.diag([*(1 - veil) * bgr((0.9, 1, 0.82)), 1])
            through_water[:3, 3] = veil * water
            pixels = np.asarray(cv2.transform(pixels, through_water), np.float32)
            paste(
                image,
                pixels,
                cast.xyxy[row] * np.tile(stretch, 2),
                (0.5 + 1.2 * depth) * stretch[0],
            )
        cv2.multiply(image, daylight.at(step), image, 1 / 128)
        across = (silt[:, 0] * WIDTH - step * (3 + 6 * silt[:, 2])) % WIDTH
        down = silt[:, 1] * HEIGHT + 9 * np.sin(across / 70 + 50 * silt[:, 0])
        _specks(image, across, down, 0.8 + 1.8 * silt[:, 2] ** 6, 14 + 34 * silt[:, 2] ** 2)
        yield image


class _Daylight:
    """Light from above that fades with depth, in slanting shafts that the surface keeps moving."""

    def __init__(self, random: Random, size: Size) -> None:
        self.size = size
        x, y = _layout_grid((WIDTH // 6, HEIGHT // 6))
        self.steady = (1.42 - 0.68 * y / HEIGHT) * (1 - 1.15 * (x / WIDTH - 0.52) ** 2)
        self.reach = 0.045 * (1 - y / HEIGHT) ** 1.3
        self.shaft = ((x + 0.3 * y) / 6).astype(int)
        self.ripples = blurred(noise(random, (600, 200), 9), 1)

    def at(self, step: int) -> Image:
        shafts = self.ripples[step % len(self.ripples)][self.shaft]
        light = to_bytes(128 * self.steady * (1 + self.reach * shafts))
        return np.asarray(cv2.cvtColor(cv2.resize(light, self.size), cv2.COLOR_GRAY2BGR), np.uint8)


def _portraits(
    cast: Cast,
    names: list[str],
    paint: Callable[[str, Random, int], Plane],
    random: Random,
    width: float,
) -> Callable[[int], Plane]:
    """Paints an actor when it first appears, and forgets it some time after it has left."""
    seeds = random.integers(2**32, size=len(cast.kinds))

    @lru_cache(maxsize=4 + 2 * int(np.bincount(cast.frame, minlength=1).max()))
    def portrait(actor: int) -> Plane:
        own = np.random.default_rng(seeds[actor])
        return paint(names[cast.kinds[actor]], own, int(np.clip(width, 100, 400)))

    return portrait


def _layout_grid(size: Size) -> tuple[Floats, ...]:
    return np.meshgrid(np.linspace(0, WIDTH, size[0]), np.linspace(0, HEIGHT, size[1]))


def _specks(image: Image, x: Floats, y: Floats, radius: Floats, brightness: Floats) -> None:
    """Add soft points of light. Positions and radii are at the layout's size."""
    height, width = image.shape[:2]
    x, y, radius = x * width / WIDTH, y * height / HEIGHT, radius * width / WIDTH
    reaches = np.ceil(1.8 * radius).astype(int)
    inside = (np.minimum(x, width - 1 - x) > reaches) & (np.minimum(y, height - 1 - y) > reaches)
    for reach in np.unique(reaches[inside]):
        these = np.flatnonzero(inside & (reaches == reach))[:, None, None]
        rows = y[these].astype(int) + np.arange(-reach, reach + 2)[:, None]
        columns = x[these].astype(int) + np.arange(-reach, reach + 2)
        spread = ((rows - y[these]) ** 2 + (columns - x[these]) ** 2) / radius[these] ** 2
        glow = brightness[these] * np.exp(-spread)
        image[rows, columns] = to_bytes(image[rows, columns] + glow[..., None])
