"""What a video file holds, frame by frame. Worked out once in a process."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.footage import DEFAULT_FPS
from uwdash.video.container import decoded, open_video

_FRAMES_CHECKED = 8


@dataclass(frozen=True)
class Timeline:
    stamps: NDArray[np.int64]
    """Each frame's timestamp, ascending."""
    keyframes: NDArray[np.int64]
    """Timestamps at which decoding can start. Empty when the file's own cannot be trusted."""
    time_base: Fraction
    packet_a_frame: bool = False

    @property
    def times(self) -> NDArray[np.float64]:
        return (self.stamps - self.stamps[0]) * float(self.time_base)


@dataclass(frozen=True)
class Index:
    timeline: Timeline
    rate: Fraction
    size: tuple[int, int]
    """Of the upright image, in stored pixels."""
    turns: int
    """Quarter turns anticlockwise that bring a stored frame upright."""
    pixel_aspect: Fraction
    """An upright pixel's width over its height."""


def index_of(path: Path) -> Index:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return _index(path.resolve(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=64)
def _index(path: Path, size_in_bytes: int, modified: int) -> Index:
    with open_video(path) as (container, stream):
        if any(entry.pos + entry.size > size_in_bytes for entry in stream.index_entries[-1:]):
            raise InputError(f"{path.name} is cut short: its last frames are missing.")
        frames = decoded(container, stream)
        first = next(frames, None)
        if first is None:
            raise InputError(f"{path.name} has no frame that can be decoded.")
        head = [first.pts, *(frame.pts for frame in islice(frames, _FRAMES_CHECKED - 1))]
        size, turns = (first.width, first.height), round(first.rotation / 90) % 4
        aspect = Fraction(stream.sample_aspect_ratio or 1)
        stated_rate = Fraction(stream.guessed_rate or stream.average_rate or DEFAULT_FPS)
    if turns % 2:
        size, aspect = (size[1], size[0]), 1 / aspect
    timeline = _from_packets(path, head) or _from_decoding(path, stated_rate)
    return Index(timeline, _mean_rate(timeline, stated_rate), size, turns, aspect)


def _from_packets(path: Path, head: list[int | None]) -> Timeline | None:
    """The timeline that the packets tell, if decoding both ends of the video bears it out."""
    with open_video(path) as (container, stream):
        stamps, keyframes = [], []
        for packet in container.demux(stream):
            if packet.size and (packet.pts is None or packet.is_corrupt):
                return None
            if packet.size and not packet.is_discard:
                stamps.append(packet.pts)
            if packet.is_keyframe:
                keyframes.append(packet.pts)
        ordered = np.sort(np.array(stamps, np.int64))
        if not keyframes or ordered[: len(head)].tolist() != head or not np.diff(ordered).all():
            return None
        if np.any(np.diff(keyframes) <= 0):
            return None
        return Timeline(ordered, np.array(keyframes), Fraction(stream.time_base or 1), True)


def _from_decoding(path: Path, stated_rate: Fraction) -> Timeline:
    with open_video(path, threads=0) as (container, stream):
        frames = [(frame.pts, frame.key_frame) for frame in decoded(container, stream)]
        time_base = Fraction(stream.time_base or 1)
    stamps = np.array([stamp for stamp, _ in frames if stamp is not None], np.int64)
    if len(stamps) < len(frames) or np.any(np.diff(stamps) <= 0):
        return Timeline(np.arange(len(frames)), np.empty(0, np.int64), 1 / stated_rate)
    return Timeline(stamps, stamps[[is_key for _, is_key in frames]], time_base)


def _mean_rate(timeline: Timeline, stated: Fraction) -> Fraction:
    """Frames a second: the stated rate, if the timestamps agree with it to their last digit."""
    steps = len(timeline.stamps) - 1
    duration = int(timeline.stamps[-1] - timeline.stamps[0]) * timeline.time_base
    if not steps or abs(steps / stated - duration) < min(timeline.time_base, 1 / stated / 2):
        return stated
    return (steps / duration).limit_denominator(1001) or stated
