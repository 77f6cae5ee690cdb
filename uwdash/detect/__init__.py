"""Detectors, appearance models, camera motion and training."""
