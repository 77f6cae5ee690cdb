import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uwdash.errors import InputError
from uwdash.frames import FrameRanges


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(1, 60), min_size=1))
def test_ranges_hold_exactly_their_frames_and_survive_text(frames):
    ranges = FrameRanges.of(list(frames))
    assert ranges.numbers().tolist() == sorted(frames)
    assert len(ranges) == len(frames)
    assert set(np.flatnonzero(ranges.contains(np.arange(70)))) == frames
    assert FrameRanges.parse(str(ranges)) == ranges


def test_overlapping_ranges_merge():
    assert str(FrameRanges.parse(["20-30", "1-10", "5-19", "41-50/3"])) == "1-30, 41-50/3"


@pytest.mark.parametrize("text", ["", "0-5", "9-3", "a-b", "1-5/0", "1-99999999999"])
def test_bad_ranges_are_refused(text):
    with pytest.raises(InputError):
        FrameRanges.parse(text)
