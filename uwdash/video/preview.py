"""The copy of the footage that browsers play: frame n is shown from (n - 1) / rate seconds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from uwdash.footage import Footage
from uwdash.progress import Progress, silent
from uwdash.video.container import open_video
from uwdash.video.encode import VideoWriter, exact_rate
from uwdash.video.file import VideoFile
from uwdash.video.pixels import Image, Size
from uwdash.video.reading import Video, display_size, numbered_images, video_at, video_of

_LONGEST_SIDE = 1280
_KEYFRAME_DISTANCE = 15
_FARTHEST_KEYFRAMES = 300
"""In a file that plays as it is. Ordinary encoders leave up to 250 frames."""

_BROWSER_PROFILES = ("Constrained Baseline", "Baseline", "Main", "High")
_PROGRESSIVE = (0, 1)
"""FFmpeg's field orders "unknown" and "progressive"."""


def preview_rate(footage: Footage) -> float:
    """Frames a second of the preview, and of a source that plays as it is."""
    video = footage.video and video_of(footage)
    return float(exact_rate(video.rate if isinstance(video, VideoFile) else footage.fps))


def plays_as_is(path: str | Path) -> bool:
    """Whether a browser can be given this file in place of a preview."""
    video = video_at(path)
    return isinstance(video, VideoFile) and _is_browser_format(video) and _is_steady(video)


def write_preview(footage: Footage, out: str | Path, progress: Progress = silent) -> None:
    video = video_of(footage)
    width, height = display_size(video)
    scale = min(1.0, _LONGEST_SIDE / max(width, height))
    size = (2 * max(1, round(width * scale / 2)), 2 * max(1, round(height * scale / 2)))
    rate = preview_rate(footage)
    with VideoWriter(
        out, size, rate, quality=25, preset="superfast", keyframe_distance=_KEYFRAME_DISTANCE
    ) as writer:
        for _, image in all_frames(video, size, progress):
            writer.write(image)


def all_frames(video: Video, size: Size, progress: Progress) -> Iterator[tuple[int, Image]]:
    """Every frame at this size, decoded on all cores."""
    for number, image in numbered_images(video, np.arange(1, len(video) + 1), size, threads=0):
        yield number, image
        progress(number / len(video))


def _is_browser_format(video: VideoFile) -> bool:
    with open_video(video.path) as (container, stream):
        codec = stream.cctx
        return (
            "mp4" in container.format.name
            and container.metadata.get("major_brand", "qt").strip() != "qt"
            and len(container.streams.video) == 1
            and all(sound.cctx and sound.name == "aac" for sound in container.streams.audio)
            and codec.name == "h264"
            and codec.profile in _BROWSER_PROFILES
            and codec.pix_fmt in ("yuv420p", "yuvj420p")
            and codec.field_order in _PROGRESSIVE
            and (video.turns, video.pixel_aspect) == (0, 1)
            and len(stream.index_entries) == len(video)
        )


def _is_steady(video: VideoFile) -> bool:
    """From time 0 at a constant rate, and quick to seek in."""
    stamps, keyframes = video.timeline.stamps, video.timeline.keyframes
    if not video.timeline.packet_a_frame or stamps[0] != 0 or keyframes[0] != 0:
        return False
    frames_late = video.times * float(exact_rate(video.rate)) - np.arange(len(video))
    distances = np.diff(np.searchsorted(stamps, keyframes), append=len(video))
    return bool(np.abs(frames_late).max() < 0.1 and distances.max() <= _FARTHEST_KEYFRAMES)
