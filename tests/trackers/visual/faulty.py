"""Trackers that go wrong, installed as a plug-in."""

import ctypes
import os
import time

from uwdash.trackers.mosse import MOSSE
from uwdash.trackers.visual.definition import visual_tracker


class Crashing(MOSSE):
    def update(self, image):
        os.abort()


class Hanging(MOSSE):
    def update(self, image):
        time.sleep(600)


class Freezing(MOSSE):
    """Hangs while it holds Python's lock, so that its process falls silent."""

    def update(self, image):
        ctypes.PyDLL(None).sleep(600)


class Raising(MOSSE):
    def update(self, image):
        raise KeyError("gone")


class Printing(MOSSE):
    def update(self, image):
        os.write(1, b"chatter\n")
        return super().update(image)


TRACKERS = tuple(
    visual_tracker(kind.__name__.lower(), kind.__name__, "", kind)
    for kind in (Crashing, Hanging, Freezing, Raising, Printing)
)
