"""Which frames a video file holds, found the quickest way that agrees with decoding it."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.video.container import decoded, fraction, open_video

_PREDICTED_CODECS = ("h264", "hevc", "av1", "vp9", "mpeg2video")
_LARGEST_PLACEHOLDER = 19
"""Bytes of an MPEG-4 packet that stands in for a frame and shows nothing."""


@dataclass(frozen=True)
class Timeline:
    stamps: NDArray[np.int64]
    """Each frame's timestamp, ascending."""
    keyframes: NDArray[np.int64]
    """Timestamps at or just before those where decoding can start. Empty if seeking is unsafe."""
    time_base: Fraction
    packet_a_frame: bool = False

    @property
    def times(self) -> NDArray[np.float64]:
        return (self.stamps - self.stamps[0]) * float(self.time_base)

    def mean_rate(self, stated: Fraction) -> Fraction:
        """Frames a second: the stated rate, if the timestamps agree with it to their last digit."""
        steps = len(self.stamps) - 1
        duration = int(self.stamps[-1] - self.stamps[0]) * self.time_base
        if not steps or abs(steps / stated - duration) < min(self.time_base, 1 / stated / 2):
            return stated
        return (steps / duration).limit_denominator(1001) or stated


def read_timeline(path: Path, head: list[int | None], stated_rate: Fraction) -> Timeline:
    """`head` holds the timestamps of the first decoded frames, which a short cut must predict."""
    for short_cut in (_from_table, _from_packets):
        with open_video(path) as (container, stream):
            timeline = short_cut(container, stream, path)
            trusted = _each_packet_shows(stream) and not _times_are_guessed(container, stream)
        if timeline and trusted and timeline.stamps[: len(head)].tolist() == head:
            return timeline
    return _from_decoding(path, stated_rate)


def _times_are_guessed(container: InputContainer, stream: av.VideoStream) -> bool:
    """Some formats do not say when reordered frames show. FFmpeg guesses, anew after each seek."""
    is_untimed = container.format.name in ("avi", "mpeg", "mpegvideo", "h264", "hevc", "m4v")
    return is_untimed and stream.cctx.has_b_frames


def _each_packet_shows(stream: av.VideoStream) -> bool:
    """Some codecs have packets that give no frame, such as VP8's hidden ones."""
    codec = stream.cctx.codec
    if codec.canonical_name == "mpeg4":
        sizes = [entry.size for entry in stream.index_entries]
        return min(sizes, default=0) > _LARGEST_PLACEHOLDER
    return codec.intra_only or codec.canonical_name in _PREDICTED_CODECS


def _from_table(container: InputContainer, stream: av.VideoStream, path: Path) -> Timeline | None:
    """From the sample table of an MP4 or QuickTime file with a constant rate, however large."""
    if "mov" not in container.format.name or len(stream.index_entries) < 2:
        return None
    last = stream.index_entries[-1]
    if last.pos + last.size > path.stat().st_size:
        raise _cut_short(path)
    entries = [(e.timestamp, e.is_keyframe, e.is_discard) for e in stream.index_entries]
    decode_times, is_key, is_discard = np.array(entries, np.int64).T
    steps = np.diff(decode_times)
    if steps[0] <= 0 or np.any(steps != steps[0]) or is_discard.all() or not is_key.any():
        return None
    start = stream.start_time or 0
    stamps = start + steps[0] * np.arange(np.count_nonzero(is_discard == 0))
    keyframes = start + steps[0] * (np.flatnonzero(is_key) - is_discard.cumsum()[is_key > 0])
    # The table holds the order of decoding, not of showing. The last packets must bear it out.
    container.seek(int(stamps[-1]), stream=stream)
    packets = [packet for packet in container.demux(stream) if packet.size]
    tail = sorted(packet.pts or 0 for packet in packets if not packet.is_discard)
    if not tail or tail != stamps[-len(tail) :].tolist():
        return None
    return Timeline(stamps, np.unique(keyframes), fraction(stream.time_base), True)


def _from_packets(container: InputContainer, stream: av.VideoStream, path: Path) -> Timeline | None:
    """From one pass over the file, without decoding."""
    stamps: list[int] = []
    keyframes: list[int] = []
    sound = True
    last_times: dict[int, int] = {}
    for packet in container.demux():
        if packet.size and (time := packet.pts if packet.dts is None else packet.dts) is not None:
            last_times[packet.stream_index] = time + (packet.duration or 0)
        if packet.size and packet.stream_index == stream.index:
            sound = sound and packet.pts is not None and not packet.is_corrupt
            if not packet.is_discard:
                stamps.append(packet.pts or 0)
            if packet.is_keyframe:
                keyframes.append(packet.pts or 0)
    ends = [time * (container.streams[n].time_base or 0) for n, time in last_times.items()]
    if ends and _ends_early(container, stream, float(max(ends)), len(stamps)):
        raise _cut_short(path)
    if not sound or not keyframes or np.any(np.diff(keyframes) <= 0):
        return None
    ordered = np.unique(stamps)
    if len(ordered) < len(stamps):
        return None
    return Timeline(ordered, np.array(keyframes), fraction(stream.time_base), True)


def _ends_early(container: InputContainer, stream: av.VideoStream, end: float, frames: int) -> bool:
    """Matroska and AVI files state their length first, and play on when their end is lost."""
    if "matroska" in container.format.name:
        stated = (container.duration or 0) / av.time_base
    elif container.format.name == "avi":
        stated = float(stream.frames * (stream.time_base or 0))
    else:
        return False
    return stated - end > max(0.25, 4 * end / max(frames, 1))


def _cut_short(path: Path) -> InputError:
    return InputError(f"{path.name} is cut short: its last frames are missing. Copy it again.")


def _from_decoding(path: Path, stated_rate: Fraction) -> Timeline:
    with open_video(path, threads=0) as (container, stream):
        frames = [(frame.pts, frame.key_frame) for frame in decoded(container, stream)]
        time_base = fraction(stream.time_base)
        can_seek = not _times_are_guessed(container, stream)
    stamps = np.array([stamp for stamp, _ in frames if stamp is not None], np.int64)
    if not can_seek or len(stamps) < len(frames) or np.any(np.diff(stamps) <= 0):
        return Timeline(np.arange(len(frames)), np.empty(0, np.int64), 1 / stated_rate)
    return Timeline(stamps, stamps[[is_key for _, is_key in frames]], time_base)
