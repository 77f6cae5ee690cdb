import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trackers.visual.scenes import texture
from uwdash.trackers.kcf import KCF

SIDES, PLACES, SPEEDS = st.integers(8, 100), st.integers(0, 120), st.floats(-0.2, 0.2)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.tuples(PLACES, PLACES, SIDES, SIDES), SPEEDS, SPEEDS, st.integers(499, 502))
def test_each_box_moves_as_in_opencv_on_the_whole_image(rect, across, down, side):
    floor = texture(0, side, side).astype(np.uint8)
    shift = np.array([down * rect[3], across * rect[2]])
    first, *later = (np.roll(floor, (n * shift).astype(int), (0, 1)) for n in range(8))
    ours, theirs = KCF(first, rect), KCF.create()
    theirs.init(first, rect)
    for image in later:
        found, box = theirs.update(image)
        assert ours.update(image) == (box if found else None)
        if not found:
            break
