"""Decoding of videos and folders of images, with exact frame numbers."""

from uwdash.video.clock import decode_seconds
from uwdash.video.reading import frame_times, probe, read_frames

__all__ = ["decode_seconds", "frame_times", "probe", "read_frames"]
