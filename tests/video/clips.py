"""Small videos of every kind, whose frames show their own numbers."""

from fractions import Fraction

import av
import numpy as np

SIZE = (192, 96)
BITS = 12


def numbered(number, size=SIZE):
    """The number in bars along the top, over orange."""
    image = np.full((size[1], size[0], 3), (40, 120, 200), np.uint8)
    bits = number >> np.arange(size[0]) * BITS // size[0] & 1
    image[: size[1] // 2] = (255 * bits)[:, None]
    return image


def number_on(image):
    height, width = image.shape[:2]
    bars = image[height // 4, (np.arange(BITS) * 2 + 1) * width // (2 * BITS), 1]
    return int((bars > 128) @ (1 << np.arange(BITS)))


def write_clip(
    path,
    codec="libx264",
    frames=60,
    pixels="yuv420p",
    rate=30,
    options=None,
    milliseconds=None,
    adjust=None,
    container_options=None,
):
    with av.open(str(path), "w", options=container_options) as out:
        stream = out.add_stream(codec, rate, {"g": "12", **(options or {})})
        stream.cctx.width, stream.cctx.height = SIZE
        stream.cctx.pix_fmt, stream.cctx.bit_rate = pixels, 1_000_000
        if milliseconds:
            stream.cctx.time_base = Fraction(1, 1000)
        if adjust:
            adjust(stream)
        for n in range(frames):
            frame = av.VideoFrame.from_ndarray(numbered(n + 1), "bgr24")
            frame.pts = milliseconds[n] if milliseconds else n
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
    return path


def copy_packets(source, path, earlier=0, change=lambda n, packet: packet):
    """Copy without encoding. Frames moved before time 0 are trimmed, as by `ffmpeg -ss -c copy`."""
    with av.open(str(source)) as given, av.open(str(path), "w") as out:
        stream = given.streams.video[0]
        copy = out.add_stream_from_template(stream)
        shift = int(earlier / stream.average_rate / stream.time_base)
        for n, packet in enumerate([packet for packet in given.demux(stream) if packet.size]):
            packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
            if (packet := change(n, packet)) is not None:
                packet.stream = copy
                out.mux(packet)
    return path


def uneven_milliseconds(frames=60):
    return np.cumsum([0, *np.random.default_rng(0).choice([1, 40, 300], frames - 1)]).tolist()


def _stretch(stream):
    stream.cctx.sample_aspect_ratio = Fraction(4, 3)


_B_FRAMES = "bframes=3:b-adapt=0:scenecut=0"
_X265 = {"x265-params": "log-level=none:keyint=12:pools=1", "preset": "ultrafast"}

KINDS = {
    "h264.mp4": {"options": {"x264-params": _B_FRAMES}},
    "ntsc.mp4": {"rate": Fraction(30000, 1001)},
    "open-gop.mp4": {"options": {"x264-params": f"open-gop=1:{_B_FRAMES}"}},
    "intra-refresh.mp4": {"options": {"x264-params": "intra-refresh=1"}},
    "fragmented.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "ten-bit.mp4": {"pixels": "yuv420p10le"},
    "interlaced.mp4": {"options": {"flags": "+ildct+ilme"}},
    "variable.mp4": {"rate": 1000, "milliseconds": uneven_milliseconds()},
    "stretched.mp4": {"adjust": _stretch},
    "hevc.mp4": {"codec": "libx265", "options": _X265},
    "prores.mov": {"codec": "prores_ks", "pixels": "yuv422p10le"},
    "interlaced.mov": {
        "codec": "prores_ks",
        "pixels": "yuv422p10le",
        "options": {"flags": "+ildct"},
    },
    "h264.mkv": {"options": {"x264-params": _B_FRAMES}, "rate": Fraction(30000, 1001)},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime"}},
    "avchd.ts": {"options": {"flags": "+ildct+ilme", "x264-params": _B_FRAMES}},
    "hdv.ts": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "dvd.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "opencv.mp4": {"codec": "mpeg4"},
    "h264.avi": {"options": {"x264-params": _B_FRAMES}},
    "raw.h264": {},
}


def write_kind(folder, kind):
    return write_clip(folder / kind, **KINDS[kind])
