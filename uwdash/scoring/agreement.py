"""Two files that were read without their video may not count the same frames and pixels."""

import math

from uwdash.boxes import Boxes
from uwdash.errors import InputError


def check_agreement(truth: Boxes, tracks: Boxes) -> None:
    """Only the video tells how to convert, so a difference is refused."""
    for own, other in ((truth, tracks), (tracks, truth)):
        rate, other_rate = own.stated.fps, other.stated.fps
        longer = other.last_frame > 1.5 * own.last_frame > 0
        if own.stated.needs_retiming(other_rate or (math.inf if longer else 0)):
            raise InputError(
                f"One file counts {rate:g} frames a second, and the other seems to count more. "
                "Give the video with --video, or its rate with --fps (in Python, read_boxes(fps=))."
            )
        size, other_size = own.stated.size, other.stated.size
        if size and other_size and own.stated.needs_rescaling(other_size):
            raise InputError(
                f"One file is drawn on {size[0]}x{size[1]} pixels, and the other on "
                f"{other_size[0]}x{other_size[1]}. Give the video with --video, or its size with "
                "--size (in Python, read_boxes(size=))."
            )
