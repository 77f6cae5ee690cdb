"""What lies behind the animals: abyssal sediment, and the wall and bed of a fish pass."""

import cv2
import numpy as np

from uwdash.demo.cast import HEIGHT, WIDTH, Random
from uwdash.demo.paint import Image, Plane, bgr, blurred, curve, noise, to_bytes

SEABED_METRES = (4.0, 7.0)


def seabed(random: Random, pixels_per_metre: float) -> Image:
    """A tile of sediment from above: lumps, mounds, burrows, trails and fallen plankton."""
    shape = tuple(round(side * pixels_per_metre) for side in SEABED_METRES[::-1])

    def patches(metres: float) -> Plane:
        return noise(random, shape, max(metres * pixels_per_metre, 1))

    relief = 0.011 * patches(0.45) + 0.0034 * patches(0.11) + 0.0011 * patches(0.035)
    relief += 0.0007 * (patches(0.014) - 0.7).clip(0) * (1 + patches(0.5)).clip(0, 2)
    relief += _trails(random, shape, pixels_per_metre)
    holes = _mounds_and_burrows(random, relief, pixels_per_metre)
    # The lamps are behind the camera, so slopes that rise away from it are the bright ones.
    rise = (np.roll(relief, -1, axis=0) - np.roll(relief, 1, axis=0)) * (pixels_per_metre / 2)
    light = (1 + 0.42 * np.tanh(2 * rise) + 0.03 * patches(0.006) + 0.025 * patches(0.8)) * holes
    fluff = (0.5 * patches(0.4) + 0.3 * patches(0.07) + 0.25 * patches(0.02) - 0.4).clip(0, 0.6)
    colours = zip(bgr((160, 150, 128)), bgr((-62, -48, -62)), strict=True)
    return np.dstack([to_bytes((mud + green * fluff) * light) for mud, green in colours])


def _trails(random: Random, shape: tuple[int, ...], metre: float) -> Plane:
    """The furrows that urchins plough, with a bank on either side."""
    ploughed = np.zeros(shape, np.uint8)
    for _ in range(22):
        heading = random.uniform(0, 2 * np.pi) + np.cumsum(random.normal(0, 0.6, 12))
        steps = 0.17 * metre * np.column_stack([np.cos(heading), np.sin(heading)])
        path = curve(random.uniform(0, shape[::-1]) + np.cumsum(steps, axis=0)).astype(np.int32)
        width, depth = random.uniform(0.03, 0.07) * metre, random.uniform(100, 255)
        cv2.polylines(ploughed, [path], False, depth, max(1, round(width)))
    furrows = ploughed.astype(np.float32) / 255
    banks = cv2.blur(furrows, (round(0.07 * metre) | 1,) * 2)
    return np.asarray(0.009 * (0.8 * banks - blurred(furrows, 0.006 * metre)), np.float32)


def _mounds_and_burrows(random: Random, relief: Plane, metre: float) -> Plane:
    """Heap mounds on the relief. Returns the darkness of their vents and of other burrows."""
    light = np.ones_like(relief)
    for radius in [*random.uniform(0.08, 0.24, 38), *random.uniform(0.015, 0.05, 420)]:
        reach = max(2, round(1.6 * radius * metre))
        row, column = (random.integers(side - 2 * reach) for side in relief.shape)
        window = np.s_[row : row + 2 * reach, column : column + 2 * reach]
        distance = np.hypot(*np.ogrid[-reach:reach, -reach:reach]) / (radius * metre)
        vent = np.exp(-((distance * radius / random.uniform(0.004, 0.014)) ** 2))
        heap = np.exp(-2.6 * distance**1.6)
        relief[window] += radius * random.uniform(-0.15, 0.6) * heap - 0.008 * vent
        light[window] *= (1 + 0.07 * heap) * (1 - random.uniform(0, 0.75) * vent)
    return light


def channel(random: Random) -> Plane:
    """The far wall, of stained concrete panels, above a bed of cobbles."""
    shape = HEIGHT, WIDTH
    y, x = np.indices(shape, np.float32)
    streaks = cv2.resize(noise(random, (HEIGHT // 10, WIDTH), 14), shape[::-1])
    shade = 1 + 0.06 * noise(random, shape, 90) + 0.05 * streaks + 0.06 * noise(random, shape, 5)
    for joint in (150, 480, 810):
        shade -= 0.45 * np.exp(-(((x - joint) / 3.5) ** 2))
        for side, height in ((-26, 90), (26, 90), (-26, 300), (26, 300)):
            shade -= 0.55 * np.exp(-((np.hypot(x - joint - side, y - height) / 6) ** 4))
    algae = (0.3 * noise(random, shape, 60) + 0.2 * noise(random, shape, 12) + y / 700 - 0.2).clip(
        0, 1
    )
    wall = (bgr((164, 168, 146)) + algae[..., None] * bgr((-104, -82, -104))) * shade[..., None]
    bed = 0.82 * HEIGHT
    wall[round(bed) :] = bgr((50, 50, 36))
    image = to_bytes(wall)
    for row in np.sort(bed + (HEIGHT + 10 - bed) * random.random(900) ** 1.6):
        radius = (5 + (row - bed) / 7) * random.lognormal(0, 0.35)
        colour = bgr((150, 140, 112)) * random.uniform(0.5, 1.25) * random.uniform(0.94, 1.06, 3)
        column, tilt = random.integers(WIDTH), random.normal(0, 14)
        for size, light in ((1.1, 0.3), (1, 0.7), (0.82, 0.88), (0.58, 1), (0.3, 1.08)):
            centre = int(column), round(row - (1 - size) * radius * 0.45)
            axes = round(radius * size), round(radius * size * 0.62)
            cv2.ellipse(
                image, centre, axes, tilt, 0, 360, (colour * light).tolist(), -1, cv2.LINE_AA
            )
    return blurred(image * (1 + 0.07 * noise(random, shape, 3))[..., None], 1.5)
