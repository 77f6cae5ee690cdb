"""Simulated underwater scenes, with exact truth and a detector that errs as real ones do."""

from uwdash.demo.scene import Scene, make_scene

__all__ = ["Scene", "make_scene"]
