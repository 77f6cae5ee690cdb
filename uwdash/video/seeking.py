"""Decodes the wanted frames of a video file, and as few others as it can."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.video.container import decode_packet, decoded, open_video
from uwdash.video.timeline import Timeline

_WORTH_A_SEEK = 8
"""Frames that a seek must save, since it empties the decoder."""


def wanted_frames(
    path: Path, timeline: Timeline, numbers: NDArray[np.int64], threads: int
) -> Iterator[av.VideoFrame]:
    """One frame for each of the ascending, distinct `numbers`."""
    done = 0
    if len(timeline.keyframes):
        with open_video(path, threads) as (container, stream):
            done = yield from _by_seeking(container, stream, timeline, numbers)
    if done < len(numbers):
        with open_video(path, threads) as (container, stream):
            yield from _by_counting(decoded(container, stream), timeline, numbers[done:], path)


def _by_seeking(
    container: InputContainer,
    stream: av.VideoStream,
    timeline: Timeline,
    numbers: NDArray[np.int64],
) -> Generator[av.VideoFrame, None, int]:
    """Find frames by their timestamps. Returns how many it found before one failed to come."""
    stamps = timeline.stamps[numbers - 1]
    keys = np.searchsorted(timeline.keyframes, stamps, "right") - 1
    key_numbers = np.searchsorted(timeline.stamps, timeline.keyframes[keys.clip(0)]) + 1
    jumps = key_numbers - np.append(0, numbers[:-1]) > _WORTH_A_SEEK
    frames = _needed_frames(stream, container.demux(stream), timeline, stamps)
    for done, stamp in enumerate(stamps):
        if jumps[done] and keys[done] > 0:
            packets = _packets_for(
                container, stream, int(stamp), timeline.keyframes[: keys[done] + 1]
            )
            frames = _needed_frames(stream, packets, timeline, stamps)
        frame = next((f for f in frames if f.pts is not None and f.pts >= stamp), None)
        if frame is None or frame.pts != stamp:
            return done
        yield frame
    return len(stamps)


def _packets_for(
    container: InputContainer, stream: av.VideoStream, stamp: int, keyframes: NDArray[np.int64]
) -> Iterator[av.Packet]:
    """The packets from a keyframe at or before `stamp`. If the seek lands late, aim earlier."""
    for aim in [stamp, *keyframes[::-1][:4].tolist()]:
        try:
            container.seek(aim, stream=stream)
        except av.FFmpegError:
            return
        packets = container.demux(stream)
        key = next((packet for packet in packets if packet.is_keyframe), None)
        if key is not None and key.pts is not None and key.pts <= stamp:
            yield key
            yield from packets
            return


def _needed_frames(
    stream: av.VideoStream,
    packets: Iterator[av.Packet],
    timeline: Timeline,
    stamps: NDArray[np.int64],
) -> Iterator[av.VideoFrame]:
    # H.264 marks the frames that no other depends on, often half of them.
    can_skip = (
        timeline.packet_a_frame
        and stream.cctx.name == "h264"
        and len(stamps) < len(timeline.stamps)
    )
    for packet in packets:
        if can_skip and packet.pts is not None:
            wanted = stamps[stamps.searchsorted(packet.pts, "right") - 1] == packet.pts
            stream.cctx.skip_frame = "DEFAULT" if wanted else "NONREF"
        yield from decode_packet(stream, packet)


def _by_counting(
    frames: Iterator[av.VideoFrame], timeline: Timeline, numbers: NDArray[np.int64], path: Path
) -> Iterator[av.VideoFrame]:
    at = 0
    for number in numbers.tolist():
        while at < number:
            frame = next(frames, None)
            if frame is None or (timeline.packet_a_frame and frame.pts != timeline.stamps[at]):
                raise InputError(
                    f"{path.name} is damaged: frame {at + 1:,} cannot be decoded. "
                    "Copy it again, or convert it to a new file."
                )
            at += 1
        assert frame is not None
        yield frame
