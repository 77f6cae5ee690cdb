"""A change of frame numbers and image size that puts boxes back on their animals."""

from pydantic import Field

from uwdash import limits
from uwdash.boxes import Boxes
from uwdash.config import Config
from uwdash.formats.core.moves import rescaled, retimed, shifted
from uwdash.plurals import counted


class Correction(Config):
    """The rate is applied first, then the offset."""

    frame_offset: int = Field(0, ge=-limits.LAST_FRAME, le=limits.LAST_FRAME)
    rate_factor: float = Field(1.0, ge=1e-4, le=1e4)
    """The video's frame rate over the file's."""
    x_scale: float = Field(1.0, gt=0, le=1e5)
    y_scale: float = Field(1.0, gt=0, le=1e5)

    def apply(self, boxes: Boxes) -> Boxes:
        """Move the boxes, and the frames that their file states as annotated."""
        if self.rate_factor != 1:
            boxes = retimed(boxes, self.rate_factor)
        return rescaled(shifted(boxes, self.frame_offset), self.x_scale, self.y_scale)

    def __str__(self) -> str:
        count = abs(self.frame_offset)
        direction = "later" if self.frame_offset > 0 else "earlier"
        steps = [
            (self.rate_factor != 1, f"multiply the frame rate by {self.rate_factor:.4g}"),
            (count > 0, f"move the boxes {counted(count, 'frame')} {direction}"),
            (
                (self.x_scale, self.y_scale) != (1, 1),
                f"scale the boxes by {self.x_scale:.4g} across and {self.y_scale:.4g} down",
            ),
        ]
        return " and ".join(words for needed, words in steps if needed) or "change nothing"
