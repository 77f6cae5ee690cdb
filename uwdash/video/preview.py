"""The copy of the footage that browsers play: frame n is shown from (n - 1) / rate seconds."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.progress import Progress, silent
from uwdash.video.container import open_video
from uwdash.video.encode import VideoWriter, exact_rate
from uwdash.video.index import index_of
from uwdash.video.pixels import Size
from uwdash.video.reading import display_size, read_frames

_LONGEST_SIDE = 1280
_KEYFRAME_DISTANCE = 15
_FARTHEST_KEYFRAMES = 300
"""In a file that plays as it is. Ordinary encoders leave up to 250 frames."""

_BROWSER_PROFILES = ("Constrained Baseline", "Baseline", "Main", "High")
_PROGRESSIVE = (0, 1)
"""FFmpeg's field orders "unknown" and "progressive"."""


def preview_rate(footage: Footage) -> float:
    """Frames a second of the preview, and of a source that plays as it is."""
    return float(_rate(footage))


def _rate(footage: Footage) -> Fraction:
    is_file = footage.video is not None and footage.video.is_file()
    return exact_rate(index_of(video_of(footage)).rate if is_file else footage.fps)


def video_of(footage: Footage) -> Path:
    if footage.video is None:
        raise InputError("This sequence has no video.")
    return footage.video


def plays_as_is(path: str | Path) -> bool:
    """Whether a browser can be given this file in place of a preview."""
    path = Path(path)
    return path.is_file() and _is_browser_format(path) and _is_steady(path)


def _is_browser_format(path: Path) -> bool:
    index = index_of(path)
    with open_video(path) as (container, stream):
        codec = stream.codec_context
        return (
            "mp4" in container.format.name
            and container.metadata.get("major_brand", "qt").strip() != "qt"
            and len(container.streams.video) == 1
            and all(sound.name in ("aac", "mp3") for sound in container.streams.audio)
            and codec.name == "h264"
            and codec.profile in _BROWSER_PROFILES
            and codec.pix_fmt in ("yuv420p", "yuvj420p")
            and codec.field_order in _PROGRESSIVE
            and (index.turns, index.pixel_aspect) == (0, 1)
        )


def _is_steady(path: Path) -> bool:
    """From time 0 at a constant rate, with nothing trimmed away, and quick to seek in."""
    index = index_of(path)
    stamps, keyframes = index.timeline.stamps, index.timeline.keyframes
    if not index.timeline.packet_a_frame or stamps[0] != 0 or keyframes[0] != 0:
        return False
    frames_late = index.timeline.times * float(exact_rate(index.rate)) - np.arange(len(stamps))
    distances = np.diff(np.searchsorted(stamps, keyframes), append=len(stamps))
    return bool(np.abs(frames_late).max() < 0.1 and distances.max() <= _FARTHEST_KEYFRAMES)


def write_preview(footage: Footage, out: str | Path, progress: Progress = silent) -> None:
    video = video_of(footage)
    width, height = display_size(video)
    scale = min(1.0, _LONGEST_SIDE / max(width, height))
    size: Size = (2 * max(1, round(width * scale / 2)), 2 * max(1, round(height * scale / 2)))
    with VideoWriter(
        out,
        size,
        _rate(footage),
        quality=25,
        preset="superfast",
        keyframe_distance=_KEYFRAME_DISTANCE,
    ) as writer:
        for number, image in read_frames(video, threads=0):
            writer.write(image)
            progress(min(1.0, number / footage.frame_count))
