"""OpenCV's single-object trackers as multi-object trackers, and sweeps that share their work."""
