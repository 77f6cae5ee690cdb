"""A small sequence in which every error was put by hand, so that each answer is known."""

from dataclasses import replace

from tests.dashboard.boards import add_boxes
from uwdash.boxes import Boxes
from uwdash.workspace.library import add_results

HUGE = 2**53 + 1
"""A browser's numbers cannot tell it from the id before it."""
FRAMES = 300


def stays(*rows):
    """Each row is an id, a species, a first and a last frame, and where its box is."""
    names = list(dict.fromkeys(row[1] for row in rows))
    boxes = [
        (frame, (x, y, x + 60, y + 60), id, 1.0, names.index(name))
        for id, name, first, last, x, y in rows
        for frame in range(first, last + 1)
    ]
    return Boxes.of(*zip(*boxes, strict=True), species_names=names)


TRUTH = stays(
    (1, "Eel", 1, 100, 100, 100),
    (2, "Eel", 1, 100, 300, 100),
    (3, "Cod", 201, 220, 500, 100),
)
TRACKS = stays(
    (11, "Eel", 6, 40, 100, 100),
    (12, "Eel", 51, 60, 100, 100),
    (11, "Eel", 61, 70, 100, 100),
    (13, "Cod", 1, 70, 300, 100),
    (13, "Cod", 71, 100, 100, 100),
    (HUGE, "Cod", 21, 50, 700, 400),
    (HUGE, "Cod", 251, 260, 700, 400),
    (HUGE - 1, "Eel", 31, 33, 325, 100),
)


def add_planted(workspace, name="planted", truth=TRUTH, tracks=TRACKS, run="ours"):
    video = add_boxes(workspace, name, truth, frames=FRAMES)
    add_results(workspace, video, run, tracks)
    return workspace.video(video.id)


def all_named(boxes, name):
    return replace(boxes, species=boxes.species * 0, species_names=(name,))
