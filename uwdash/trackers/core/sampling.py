"""Detections whose file says that the detector saw only some frames.

The frames in between are not empty. Tracked as if they were, every animal would keep vanishing.
"""

from dataclasses import replace

import numpy as np

from uwdash.boxes import Boxes


def sampling_step(detections: Boxes) -> int:
    return detections.stated.step if detections.stated.is_sampled else 1


def on_stride_frames(detections: Boxes) -> Boxes:
    """Give each stride frame the boxes of the sampled frame that is nearest to it.

    They differ where one rate does not divide the other, as with 5 and 29.97 frames a second.
    """
    step = sampling_step(detections)
    if step == 1 or not detections.stated.frames:
        return detections
    sampled = detections.stated.frames.numbers()
    nearest = 1 + step * ((sampled - 1 + step // 2) // step)
    order = np.lexsort((np.abs(nearest - sampled), nearest))
    chosen = order[np.diff(nearest[order], prepend=0) > 0]
    kept = detections[np.isin(detections.frame, sampled[chosen])]
    return replace(kept, frame=nearest[np.searchsorted(sampled, kept.frame)])
