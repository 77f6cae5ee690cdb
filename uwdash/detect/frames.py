"""The images that a stage looks at."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.footage import Footage

Image = NDArray[np.uint8]


def frames_of(
    footage: Footage, frames: NDArray[np.int64], scale: float = 1.0
) -> Iterator[tuple[int, Image]]:
    """Every one of these ascending frames, or a message that says why not."""
    from uwdash.video import read_frames

    if footage.video is None:
        raise InputError("This step looks at the images, and the sequence has no video.")
    if not len(frames):
        return iter(())
    if frames[0] < 1 or frames[-1] > footage.frame_count:
        raise InputError(
            f"Frames {frames[0]:,} to {frames[-1]:,} were asked for, but {footage.video.name} "
            f"has frames 1 to {footage.frame_count:,}."
        )
    return read_frames(footage.video, frames, scale)


def scale_to(footage: Footage, longer_side: int) -> float:
    """The scale at which the image is no larger than this."""
    return min(1.0, longer_side / max(footage.size or (1,)))
