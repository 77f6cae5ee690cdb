"""Boxes, ids and species, drawn on frames and written as a video."""

import colorsys
from pathlib import Path

import cv2
import numpy as np

from uwdash.boxes import NO_ID, Boxes
from uwdash.footage import Footage
from uwdash.progress import Progress, silent
from uwdash.species import UNLABELLED
from uwdash.video.encode import VideoWriter
from uwdash.video.pixels import Image
from uwdash.video.preview import all_frames, preview_rate
from uwdash.video.reading import display_size, video_of

Colour = tuple[int, ...]

_FONT = cv2.FontFace("sans")
_BLACK = (0, 0, 0)
_LONGEST_LABEL = 48


def draw_boxes(image: Image, boxes: Boxes, scale: float | tuple[float, float] = 1.0) -> Image:
    """A copy of the image with these boxes on it. `scale` is the image's, if not full size."""
    image = image.copy()
    _draw(image, boxes, scale)
    return image


def write_overlay(
    footage: Footage, tracks: Boxes, out: str | Path, progress: Progress = silent
) -> None:
    video = video_of(footage)
    size = display_size(video)
    stretch = (size[0] / video.size[0], size[1] / video.size[1])
    with VideoWriter(out, size, preview_rate(footage), quality=23, preset="superfast") as writer:
        for number, image in all_frames(video, size, progress):
            _draw(image, tracks.between(number, number), stretch)
            writer.write(image)


def outline(image: Image, corners: list[int], colour: Colour, thickness: int) -> None:
    """A rectangle with a dark edge, so that it shows on sand and in black water alike."""
    left, top, right, bottom = corners
    for out, paint in enumerate([colour] * thickness + [_BLACK]):
        cv2.rectangle(image, (left - out, top - out), (right + out, bottom + out), paint)


def _draw(image: Image, boxes: Boxes, scale: float | tuple[float, float]) -> None:
    height, width = image.shape[:2]
    text_size = max(12, round(min(width, height) / 45))
    xyxy = boxes.xyxy * np.resize(scale, 4)
    seen = (xyxy[:, 2:] > 0).all(1) & (xyxy[:, :2] < (width, height)).all(1)
    corners = xyxy.clip(0, (width - 1, height - 1) * 2)[seen].round().astype(int).tolist()
    ids, species = boxes.id[seen].tolist(), boxes.species[seen].tolist()
    colours = [_colour(kind if id == NO_ID else id) for id, kind in zip(ids, species, strict=True)]
    for box, colour in zip(corners, colours, strict=True):
        outline(image, box, colour, max(2, text_size // 10))
    for box, colour, id, kind in zip(corners, colours, ids, species, strict=True):
        name = boxes.species_names[kind]
        words = [boxes.id_name(id)] * (id != NO_ID) + [name] * (name != UNLABELLED)
        if text := " ".join(" ".join(words).split())[:_LONGEST_LABEL]:
            _label(image, text, box, colour, text_size)


def _label(image: Image, text: str, box: list[int], colour: Colour, size: int) -> None:
    """Dark text on the track's colour, above the box and never off the image."""
    width = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size)[2] + size // 2
    height = round(size * 1.3)
    left, top = max(0, min(box[0], image.shape[1] - width)), max(0, box[1] - height)
    cv2.rectangle(image, (left, top), (left + width, top + height), colour, cv2.FILLED)
    cv2.putText(image, text, (left + size // 4, top + size), _BLACK, _FONT, size)


def _colour(number: int) -> Colour:
    """Light colours. Steps of the golden ratio keep neighbouring ids far apart in hue."""
    hue = number % 1000 * 0.618034 % 1
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.55, 1))
