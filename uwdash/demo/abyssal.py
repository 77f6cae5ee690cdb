"""Portraits of the transect's animals and debris. No two individuals are quite alike."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from uwdash.demo.cast import Floats, Random
from uwdash.demo.paint import Image, Plane, Sprite, blurred, trimmed


def portrait(name: str, random: Random, width: int) -> Plane:
    sprite = Sprite(random, width)
    _PAINTERS[name](sprite)
    sprite.pixels[..., :3] *= random.uniform(0.95, 1.05, 3) * random.uniform(1.1, 1.3)
    return trimmed(sprite.pixels[:, :: random.choice([-1, 1])])


def _varied(sprite: Sprite, points: ArrayLike, amount: float = 2) -> Floats:
    """A limb whose root stays put, and whose tip is bent its own way."""
    limb = np.array(points, float)
    limb[1:, :2] += sprite.random.normal(0, amount, (len(limb) - 1, 2))
    return limb


def _tube_feet(sprite: Sprite, roots: ArrayLike, y: float, length: float, radius: float) -> Image:
    feet = [[(x, y, radius), (x + (x - 50) / 9, y + length, radius / 2)] for x in np.array(roots)]
    return sprite.limbs(*(_varied(sprite, foot, 1) for foot in feet))


def _peniagone(sprite: Sprite, colour: ArrayLike, opacity: float, veil: float) -> None:
    """A long sea cucumber, with a sail of fused papillae over its down-turned mouth."""
    sprite.part(_tube_feet(sprite, [13, 21, 30, 40, 51], 68, 12, 3.2), colour, opacity)
    mouth = [[(82, 70, 2), (x, 83, 1.6)] for x in (74, 80, 86, 92)]
    sprite.part(sprite.limbs(*mouth), np.multiply(colour, (0.95, 0.7, 0.75)), opacity)
    tips = [(50, 30 - veil), (60, 22 - veil), (73, 22 - veil), (83, 32 - veil)]
    rays = [
        [(68 + 2 * n, 54, 4), ((x + 76) / 2, 38, 3), (x, y, 0.6)] for n, (x, y) in enumerate(tips)
    ]
    sail = sprite.limbs(*(_varied(sprite, ray) for ray in rays))
    sprite.part(
        sail | sprite.outline((64, 58), (56, 30), (80, 28), (78, 58)), colour, opacity * 0.8
    )
    gut = [(80, 62, 2), (55, 58, 3), (36, 60, 3), (52, 67, 2.5), (28, 68, 2.5), (12, 66, 1.5)]
    sprite.part(sprite.limbs(_varied(sprite, gut, 1.2)), (128, 104, 72))
    body = (3, 66), (16, 54), (48, 47), (76, 47), (91, 60), (87, 76), (72, 72), (40, 77), (12, 76)
    sprite.part(sprite.outline(*body), colour, opacity, 60)


def _sea_pig(sprite: Sprite, colour: ArrayLike, papillae: float) -> None:
    """A plump sea cucumber that walks on swollen tube feet."""
    shaded = np.multiply(colour, 0.88)
    for x, lean in ((66, 13), (38, -12), (73, 17), (44, -8)):
        tip = (x + 1.3 * lean * papillae, 44 - 33 * papillae, 0.6)
        whip = [(x, 48, 3.2), (x + lean * papillae / 4, 42 - 20 * papillae, 2), tip]
        sprite.part(sprite.limbs(_varied(sprite, whip, 2.5)), shaded, 0.85)
    sprite.part(_tube_feet(sprite, [20, 31, 43, 55, 67], 68, 15, 4.4), shaded, 0.9)
    mouth = [[(82, 64, 2.4), (x, y, 1.8)] for x, y in ((80, 80), (87, 80), (93, 76), (95, 69))]
    sprite.part(sprite.limbs(*mouth), np.multiply(colour, (0.95, 0.74, 0.76)))
    sprite.part(
        sprite.outline((6, 62), (20, 40), (62, 36), (90, 52), (84, 75), (22, 79)), colour, 0.9
    )
    sprite.stain(0.22 * blurred(sprite.oval(46, 61, 42, 11), 3 * sprite.unit) / 255, (110, 84, 84))


def _urchin(sprite: Sprite, test: Image, apex: tuple[float, float], colour: ArrayLike) -> None:
    """A thin shell with five rows of plates and a fur of short spines."""
    rows, columns = np.nonzero(test)
    picks = sprite.random.integers(len(rows), size=260)
    roots = np.column_stack([columns[picks], rows[picks]]) / sprite.unit
    tips = roots + (roots - (50, 60)) * 0.17
    spines = sprite.limbs(*([(*a, 0.2), (*b, 0.2)] for a, b in zip(roots, tips, strict=True)))
    sprite.part(test, colour, gloss=22)
    seams = [[(*apex, 0.5), (x, 48, 1), (1.25 * x - 12, 84, 1.2)] for x in (26, 42, 60, 76)]
    sprite.stain(0.3 * blurred(sprite.limbs(*seams), sprite.unit) / 255, (40, 28, 36))
    sprite.flat(spines, np.add(colour, 45), 0.42)


def _cystechinus(sprite: Sprite) -> None:
    test = sprite.outline((50, 6), (74, 24), (90, 74), (68, 91), (32, 91), (10, 74), (26, 24))
    _urchin(sprite, test, (50, 14), (150, 126, 112))


def _echinocrepis(sprite: Sprite) -> None:
    test = sprite.outline((62, 14), (64, 14), (92, 76), (70, 88), (30, 86), (4, 74), (8, 70))
    _urchin(sprite, test, (62, 18), (80, 56, 72))


def _benthocodon(sprite: Sprite) -> None:
    """A dark red medusa with a fringe of very many fine tentacles."""
    fringe = [
        [(50 + 30 * s, 54, 0.3), (50 + 41 * s, 66, 0.3), (50 + 43 * s, 84, 0.2)]
        for s in np.linspace(-1, 1, 34)
    ]
    sprite.flat(sprite.limbs(*(_varied(sprite, one) for one in fringe)), (196, 120, 110), 0.7)
    bell = sprite.outline((14, 62), (18, 22), (50, 8), (82, 22), (86, 62), (50, 68))
    sprite.part(bell, (140, 34, 40), 0.95, 80)
    canals = [[(50, 14, 0.4), (x, 28, 0.6), (1.2 * x - 10, 62, 0.6)] for x in (25, 41, 59, 75)]
    sprite.stain(0.4 * sprite.limbs(*canals) / 255, (220, 130, 120))


def _tjalfiella(sprite: Sprite) -> None:
    """A sitting comb jelly with two chimneys, each trailing a tentacle."""
    threads = [[(x, 34, 0.4), (x - 4, 14, 0.4), (x + 14, 8, 0.3)] for x in (26, 74)]
    sprite.flat(sprite.limbs(*(_varied(sprite, one) for one in threads)), (240, 236, 220), 0.7)
    body = [(25, 32, 6), (26, 72, 12), (50, 82, 13), (74, 72, 12), (75, 32, 6)]
    sprite.part(sprite.limbs(_varied(sprite, body)), (240, 226, 186), 0.7, 60)
    sprite.part(sprite.oval(41, 78, 11, 10) | sprite.oval(59, 78, 11, 10), (232, 176, 104), 0.8)


def _fungiacyathus(sprite: Sprite) -> None:
    """A solitary coral: a flat disc of ribs under a crown of tentacles."""

    def spokes(count: int, inner: float, outer: float, rise: float, radius: float) -> Image:
        turns = np.exp(2j * np.pi * (np.arange(count) + 0.3) / count)
        ends = [
            [
                (50 + r * t.real, 56 + 0.6 * r * t.imag - up, w)
                for r, up, w in ((inner, 0, radius), (outer, rise, 0.6))
            ]
            for t in turns
        ]
        return sprite.limbs(*(_varied(sprite, end, 0.8) for end in ends))

    sprite.part(sprite.oval(50, 58, 76, 46), (206, 160, 136))
    sprite.flat(spokes(36, 8, 36, -1, 0.4), (240, 222, 204), 0.7)
    sprite.part(spokes(18, 20, 45, 9, 2.4), (238, 206, 186), 0.75)
    sprite.part(sprite.oval(50, 55, 17, 10), (168, 90, 76))


def _sinker(sprite: Sprite) -> None:
    """The discarded mucus house of a larvacean, as pale and clear as a Peniagone vitrea."""
    sprite.part(
        sprite.limbs(_varied(sprite, [(30, 60, 3), (50, 56, 4), (68, 60, 2)], 4)), (132, 122, 84)
    )
    for _ in range(3):
        fold = _varied(sprite, [(22, 62, 7), (44, 52, 13), (62, 56, 10), (78, 56, 4)], 6)
        sprite.part(sprite.limbs(fold), (214, 218, 204), 0.16, 25)
    sprite.stain(0.5 * sprite.specks(3, 1.0), (150, 146, 104))


def _stone(sprite: Sprite) -> None:
    corners = np.array([(10, 66), (24, 30), (60, 24), (90, 50), (82, 78), (36, 82)])
    sprite.part(
        sprite.outline(*corners + sprite.random.normal(0, 5, (6, 2))), (92, 86, 78), gloss=5
    )
    sprite.stain(0.7 * sprite.specks(9, -0.2) * (1 - sprite.y / 90).clip(0, 1), (176, 166, 142))


_PAINTERS: dict[str, Callable[[Sprite], None]] = {
    "Peniagone sp. A": lambda sprite: _peniagone(sprite, (172, 126, 152), 0.8, 0),
    "Peniagone vitrea": lambda sprite: _peniagone(sprite, (210, 208, 210), 0.27, 7),
    "Scotoplanes globosa": lambda sprite: _sea_pig(sprite, (236, 190, 186), 1),
    "Elpidia": lambda sprite: _sea_pig(sprite, (212, 196, 186), 0.45),
    "Cystechinus loveni": _cystechinus,
    "Echinocrepis rostrata": _echinocrepis,
    "Benthocodon": _benthocodon,
    "Tjalfiella": _tjalfiella,
    "Fungiacyathus marenzelleri": _fungiacyathus,
    "sinker": _sinker,
    "stone": _stone,
}
