"""Portraits of the fish pass's look-alike salmonids, and how a swimming body bends."""

from typing import NamedTuple

import cv2
import numpy as np

from uwdash.demo.cast import Random
from uwdash.demo.paint import Colour, Plane, Sprite, blurred, trimmed


class Livery(NamedTuple):
    back: Colour
    flank: Colour
    stripe: Colour
    spots: float
    """From 0, none, to 1, dense."""


_LIVERIES = {
    "Oncorhynchus nerka": Livery((52, 72, 76), (186, 176, 170), (176, 118, 108), 0),
    "Oncorhynchus kisutch": Livery((48, 66, 62), (190, 192, 184), (170, 146, 140), 0.45),
    "Oncorhynchus mykiss": Livery((66, 78, 54), (192, 196, 180), (204, 140, 146), 0.9),
    "Oncorhynchus clarkii": Livery((60, 64, 40), (196, 186, 140), (170, 150, 104), 1),
}
_BODY = [
    *[(98, 21), (98, 20), (91, 14.5), (76, 10), (56, 8.5), (34, 12.5), (17, 17.5), (9, 17)],
    *[(9, 24), (17, 23.5), (32, 28), (54, 32.5), (76, 31), (91, 26.5), (97, 23)],
]
_FINS: list[list[tuple[float, float]]] = [
    [(15, 18), (2, 9), (2, 9), (3, 14), (6.5, 20.5), (3, 27), (2, 32), (2, 32), (15, 23)],
    [(61, 11), (56, 1.5), (56, 1.5), (46, 6), (46, 6), (45, 13)],
    [(28, 16), (24, 11), (21, 12), (23, 17)],
    [(35, 27), (29, 36), (29, 36), (23, 30), (24, 24)],
    [(54, 30), (46, 38), (46, 38), (43, 34), (47, 29)],
]


def portrait(name: str, random: Random, width: int) -> Plane:
    """A side view, facing right."""
    sprite = Sprite(random, width, height=40)
    if name in _LIVERIES:
        _salmonid(sprite, _LIVERIES[name])
    else:
        blade = (4, 20), (4, 20), (34, 0), (70, 4), (92, 20), (92, 20), (66, 38), (30, 38)
        sprite.part(sprite.outline(*blade), (128, 104, 48), gloss=5)
        sprite.flat(sprite.limbs([(10, 20, 0.5), (60, 18, 1), (99, 22, 1)]), (70, 56, 30))
    sprite.pixels[..., :3] *= random.uniform(0.95, 1.05, 3) * random.uniform(0.82, 1.1)
    return trimmed(sprite.pixels)


def _salmonid(sprite: Sprite, livery: Livery) -> None:
    x, y, fin = sprite.x, sprite.y, np.add(livery.back, 14)
    for points in _FINS:
        sprite.flat(sprite.outline(*points), fin, 0.88)
    sprite.stain(0.14 * (1 + np.sin(34 * np.arctan2(y - 20.5, np.abs(x - 22)))), (150, 156, 140))
    height = y - 20.5
    back = (1 / (1 + np.exp((height + 3.2 * np.sin(x / 32)) / 1.7)))[..., None]
    stripe = (sprite.random.uniform(0.4, 1) * np.exp(-(((height - 1) / 3.6) ** 2)))[..., None]
    skin = (
        livery.flank
        + np.subtract(livery.stripe, livery.flank) * stripe
        + 5 * height.clip(0)[..., None]
    )
    sprite.part(sprite.outline(*_BODY), skin + (livery.back - skin) * back, gloss=26)
    sprite.stain(0.1 * sprite.specks(0.8, 0), (220, 226, 216))
    spotted = livery.spots * (1 - height / 4).clip(0, 1) * (x < 84)
    sprite.stain(0.8 * spotted * sprite.specks(1.1, 1.1), (24, 28, 24))
    sprite.stain(0.45 * ((x - 78) / 6).clip(0, 1), livery.back)
    gill, jaw = (
        [(82, 14, 0.2), (76.5, 21, 0.35), (83, 29, 0.2)],
        [(97.5, 21.5, 0.3), (89, 23.5, 0.2)],
    )
    lines = sprite.limbs(gill, jaw, [(76, 18.5, 0.1), (45, 19.5, 0.1), (14, 20.5, 0.1)])
    sprite.stain(0.5 * blurred(lines, 0.25 * sprite.unit) / 255, (30, 36, 32))
    sprite.flat(sprite.outline((78, 26), (66, 29), (66, 29), (69, 34), (77, 28)), fin, 0.8)
    sprite.flat(sprite.oval(90.5, 18.6, 2.8, 2.8), (196, 192, 150))
    sprite.flat(sprite.oval(90.6, 18.6, 1.7, 1.7), (10, 12, 12))


def posed(pixels: Plane, facing: float, slope: float, beat: float) -> Plane:
    """The portrait with a wave running down to its tail, tilted, and turned to its heading."""
    height, width = pixels.shape[:2]
    along = np.linspace(0, 1, width, dtype=np.float32)
    sweep = (1 - along) ** 2 * np.sin(beat + 5 * along)
    tilt = slope * np.sign(facing) * max(abs(facing), 0.3) * width
    margin = abs(tilt) / 2 + 0.1 * height
    rows = np.arange(-margin - height / 2, margin + height / 2, dtype=np.float32)[:, None]
    # A tail that swings towards the camera looks larger, and catches more light.
    source_y = (rows - tilt * (along - 0.5) - 0.05 * height * sweep) / (
        1 + 0.2 * sweep
    ) + height / 2
    source_x = np.broadcast_to((along + 0.025 * sweep * along) * (width - 1), source_y.shape)
    maps = source_x.astype(np.float32), source_y.astype(np.float32)
    bent = np.asarray(cv2.remap(pixels, *maps, cv2.INTER_LINEAR), np.float32)
    bent[..., :3] *= (1 + 0.3 * sweep)[:, None]
    return trimmed(bent if facing > 0 else bent[:, ::-1])
