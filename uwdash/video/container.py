"""Opens a video file, and nothing that the file refers to."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from uwdash import limits
from uwdash.errors import InputError

# Only formats that hold their own pictures: playlists and concat lists name other files and hosts.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,mxf,asf,flv,ogg,dv,h264,hevc,m4v,"
    "gif,yuv4mpegpipe",
}


@contextmanager
def open_video(path: Path, threads: int = 1) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        name = f"file:{path.resolve()}"
        with av.open(name, container_options=_OPTIONS) as container:
            yield container, _main_stream(container, path, threads)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except av.FFmpegError:
        raise InputError(
            f"{path.name} cannot be read as a video. It is cut short, damaged, or not a video."
        ) from None


def _main_stream(container: InputContainer, path: Path, threads: int) -> av.VideoStream:
    # Cameras add cover pictures and small proxy streams.
    streams = [
        stream
        for stream in container.streams.video
        if stream.cctx and not stream.disposition & Disposition.attached_pic
    ]
    if not streams:
        raise InputError(f"{path.name} holds no video that can be decoded, or is cut short.")
    stream = max(streams, key=lambda stream: stream.cctx.width * stream.cctx.height)
    check_size((stream.cctx.width, stream.cctx.height), path)
    stream.cctx.thread_count = threads
    stream.cctx.thread_type = "AUTO"
    return stream


def fraction(stated: av.AVRational, otherwise: float = 1) -> Fraction:
    return Fraction(stated.num, stated.den) if stated else Fraction(otherwise)


def check_size(size: tuple[int, int], path: Path) -> None:
    if size[0] * size[1] > limits.PIXELS_IN_FRAME:
        raise InputError(
            f"{path.name} is {size[0]}x{size[1]}. The limit is "
            f"{limits.PIXELS_IN_FRAME:,} pixels a frame."
        )


def decode_packet(stream: av.VideoStream, packet: av.Packet) -> list[av.VideoFrame]:
    """The frames that come out for a packet. One that cannot be decoded gives none."""
    try:
        return stream.decode(packet)
    except av.InvalidDataError:
        return []


def decoded(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    for packet in container.demux(stream):
        yield from decode_packet(stream, packet)
