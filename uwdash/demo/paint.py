"""Drawing tools: noise, rounded and lit body parts, and pasting a sprite into its box."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from uwdash.demo.cast import Floats, Random

Plane = NDArray[np.float32]
Image = NDArray[np.uint8]
Colour = tuple[float, float, float]
"""Red, green and blue, from 0 to 255."""

_LIGHT = np.array([-0.25, -0.5, 0.83], np.float32)


def bgr(colour: ArrayLike) -> Plane:
    return np.asarray(colour, np.float32)[..., ::-1]


def to_bytes(values: NDArray[np.floating]) -> Image:
    return values.clip(0, 255).astype(np.uint8)


def blurred(plane: np.ndarray, radius: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), radius), np.float32)


def noise(random: Random, shape: tuple[int, ...], grain: float) -> Plane:
    """Blotches about `grain` pixels wide, with a deviation near 1. The plane tiles seamlessly."""
    cells = [max(2, round(side / grain)) for side in shape[:2]]
    coarse = np.pad(random.standard_normal(cells, np.float32), 2, "wrap")
    margins = [round(2 * side / count) for side, count in zip(shape, cells, strict=False)]
    size = shape[1] + 2 * margins[1], shape[0] + 2 * margins[0]
    fine = cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
    return np.asarray(fine[margins[0] : -margins[0], margins[1] : -margins[1]], np.float32)


def curve(points: ArrayLike, closed: bool = False) -> Floats:
    """A smooth line near these points, by cutting corners. A repeated point stays sharp."""
    line = np.asarray(points, float)
    for _ in range(3):
        following = np.roll(line, -1, axis=0)
        cut = np.stack([3 * line + following, line + 3 * following], axis=1) / 4
        cut = cut.reshape(-1, line.shape[1])
        line = cut if closed else np.vstack([line[:1], cut[:-2], line[-1:]])
    return line


class Sprite:
    """A canvas that runs from 0 to 100 across. Parts are added from back to front."""

    def __init__(self, random: Random, width: int, height: float = 100) -> None:
        self.random, self.unit = random, width / 100
        self.pixels = np.zeros((round(height * self.unit), width, 4), np.float32)
        """Blue, green and red, multiplied by opacity; and opacity."""
        self.y, self.x = np.indices(self.pixels.shape[:2], np.float32) / np.float32(self.unit)

    def outline(self, *points: tuple[float, float]) -> Image:
        mask = self._blank()
        cv2.fillPoly(mask, [self._fixed(curve(points, closed=True))], 255, cv2.LINE_AA, 4)
        return mask

    def oval(self, x: float, y: float, width: float, height: float) -> Image:
        left, right, top, bottom = x - width / 2, x + width / 2, y - height / 2, y + height / 2
        return self.outline((left, top), (right, top), (right, bottom), (left, bottom))

    def limbs(self, *limbs: ArrayLike) -> Image:
        """Tapering tubes, each through points of x, y and radius."""
        mask = self._blank()
        for limb in limbs:
            path = self._fixed(curve(limb)).tolist()
            for (x1, y1, radius), (x2, y2, _) in pairwise(path):
                cv2.line(mask, (x1, y1), (x2, y2), 255, max(1, round(radius / 8)), cv2.LINE_AA, 4)
        return mask

    def specks(self, grain: float, above: float) -> Plane:
        return ((noise(self.random, self.x.shape, grain * self.unit) - above) * 2).clip(0, 1)

    def part(self, mask: Image, colour: ArrayLike, opacity: float = 1, gloss: float = 40) -> None:
        """Inflate a shape and light it. A clear part shows most at its rim, as jelly does."""
        inside = cv2.distanceTransform((mask > 127).astype(np.uint8), cv2.DIST_L2, 5)
        radius = cv2.dilate(inside, np.ones((3, 3)), iterations=round(6 * self.unit))
        radius = np.maximum(blurred(radius, 2 * self.unit), inside)
        bulge = blurred(np.sqrt(inside * (2 * radius - inside)), 0.9 * self.unit)
        skin = noise(self.random, mask.shape, 3 * self.unit)
        down, right = np.gradient(bulge + 0.1 * self.unit * skin)
        facing = 1 / np.sqrt(1 + down**2 + right**2)
        lit = ((_LIGHT[2] - right * _LIGHT[0] - down * _LIGHT[1]) * facing).clip(0, 1)
        shade = (0.55 + 0.5 * lit + 0.025 * skin)[..., None]
        cover = mask / np.float32(255) * (opacity + (1 - opacity) * 0.75 * (1 - facing))
        self._add(bgr(colour) * shade + (gloss * lit**24)[..., None], cover)

    def flat(self, mask: np.ndarray, colour: ArrayLike, opacity: float = 1) -> None:
        self._add(bgr(colour), mask * np.float32(opacity / 255))

    def stain(self, amount: np.ndarray, colour: Colour) -> None:
        """Colour what is already drawn, by an amount from 0 to 1."""
        target = bgr(colour) * self.pixels[..., 3:]
        self.pixels[..., :3] += (target - self.pixels[..., :3]) * amount[..., None]

    def _add(self, colour: Plane, cover: np.ndarray) -> None:
        self.pixels *= 1 - cover[..., None]
        self.pixels[..., :3] += colour * cover[..., None]
        self.pixels[..., 3] += cover

    def _blank(self) -> Image:
        return np.zeros(self.x.shape, np.uint8)

    def _fixed(self, points: Floats) -> NDArray[np.int32]:
        return np.rint(points * self.unit * 16).astype(np.int32)


def trimmed(pixels: Plane) -> Plane:
    """Without its empty margins, so that the animal touches every side of its box."""
    x, y, width, height = cv2.boundingRect((pixels[..., 3] > 0.15).astype(np.uint8))
    return np.ascontiguousarray(pixels[y : y + height, x : x + width])


def paste(image: Image, pixels: Plane, box: Floats, softness: float = 0) -> None:
    """Stretch a sprite over a box, to a fraction of a pixel."""
    margin = 1 + 2 * softness
    left, top = np.maximum(box[:2] - margin, 0).astype(int)
    right, bottom = np.minimum(box[2:] + margin + 1, image.shape[1::-1]).astype(int)
    if right <= left or bottom <= top:
        return
    while pixels.shape[1] > 1.7 * (box[2] - box[0]) and min(pixels.shape[:2]) > 3:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5), np.float32)
    across, down = (box[2:] - box[:2]) / pixels.shape[1::-1]
    x, y = box[0] - left + (across - 1) / 2, box[1] - top + (down - 1) / 2
    warp = np.array([[across, 0, x], [0, down, y]])
    layer = np.asarray(cv2.warpAffine(pixels, warp, (right - left, bottom - top)), np.float32)
    if softness:
        layer = blurred(layer, softness)
    window = image[top:bottom, left:right]
    clear = cv2.cvtColor(1 - layer[..., 3], cv2.COLOR_GRAY2BGR)
    window[:] = cv2.convertScaleAbs(window * clear + cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR))
