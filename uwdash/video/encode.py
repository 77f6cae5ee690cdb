"""Writes H.264 that every browser plays: 8-bit 4:2:0, even sides, a constant rate, index first."""

import uuid
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from uwdash.video.pixels import Image, Size

_BT709 = 1


def exact_rate(fps: float | Fraction) -> Fraction:
    """The rate as a file states it: 29.97003 is 30000/1001."""
    return Fraction(fps).limit_denominator(1001)


class VideoWriter:
    """Gives each image one frame. The file appears at `path` only once it is complete.

    An odd side gains one pixel. `quality` is x264's CRF: lower is better and larger.
    """

    def __init__(
        self,
        path: str | Path,
        size: Size,
        fps: float | Fraction,
        *,
        quality: int = 20,
        preset: str = "veryfast",
        keyframe_distance: int = 30,
    ) -> None:
        self._path = Path(path)
        self._partial = self._path.with_name(f".{uuid.uuid4().hex}.partial")
        self._container = av.open(
            f"file:{self._partial.resolve()}", "w", "mp4", options={"movflags": "+faststart"}
        )
        options = {"crf": str(quality), "preset": preset, "g": str(keyframe_distance)}
        self._stream = self._container.add_stream("libx264", exact_rate(fps), options)
        encoder = self._stream.cctx
        encoder.width, encoder.height = (side + side % 2 for side in size)
        encoder.pix_fmt, encoder.color_range = "yuv420p", ColorRange.MPEG
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
        encoder.thread_type = "FRAME"
        self._converter = VideoReformatter()
        self._written = 0

    def write(self, image: Image) -> None:
        """Add a frame. An image of another size is resized to fit."""
        height, width = image.shape[:2]
        if width % 2 or height % 2:
            image = np.pad(image, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        frame = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), "bgr24"),
            self._stream.cctx.width,
            self._stream.cctx.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.pts = self._written
        self._written += 1
        self._container.mux(self._stream.encode(frame))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            with self._container:
                if error is None:
                    self._container.mux(self._stream.encode(None))
            if error is None:
                self._partial.replace(self._path)
        finally:
            self._partial.unlink(missing_ok=True)
