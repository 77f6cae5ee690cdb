from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trackers.scenes import swimmer
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.frames import FrameRanges
from uwdash.tuning import TuningVideo
from uwdash.tuning.split import split


def video(name, *visits, frames=None):
    """A video of 1,000 frames with one animal for each (first, last)."""
    truth = Boxes.concat(
        [
            swimmer(range(first, last + 1), float(sum(name.encode())), animal=animal)
            for animal, (first, last) in enumerate(visits)
        ]
    )
    return TuningVideo(name, Footage(1000), truth, truth, frames)


def names(parts):
    return {part.video.name for part in parts}


@pytest.mark.parametrize("seed", range(5))
def test_whole_videos_are_held_out_with_animals_on_both_sides(seed):
    videos = [video("a", (1, 50)), video("b", (1, 50)), video("empty"), video("void")]
    sides = split(videos, seed)
    assert sides.kind == "videos"
    assert names(sides.search) | names(sides.held_out) == {"a", "b", "empty", "void"}
    assert [len(names(side) & {"a", "b"}) for side in (sides.search, sides.held_out)] == [1, 1]
    assert names(split(videos[::-1], seed).held_out) == names(sides.held_out)


def test_frames_are_skipped_so_that_no_animal_is_on_both_sides():
    sides = split([video("a", *((first, first + 99) for first in range(1, 900, 40)))], 0)
    [early], [late] = sides.search, sides.held_out
    assert sides.shared_animals == 0
    assert not set(early.animals.id) & set(late.animals.id)
    assert "nor any of the animals" in sides.note


def test_animals_that_never_leave_are_reported():
    sides = split([video("tank", (1, 1000), (1, 1000))], 0)
    assert str(sides.held_out[0].frames) == "601-1000"
    assert sides.shared_animals == 2
    assert "2 of the 2 animals" in sides.note


def test_only_annotated_frames_are_used():
    sides = split([video("a", (1, 1000), frames=FrameRanges.parse("101-200/5"))], 0)
    assert [str(side[0].frames) for side in (sides.search, sides.held_out)] == [
        "101-156/5",
        "161-196/5",
    ]


def test_ignored_boxes_and_other_taxa_are_no_animals():
    ignored, other = video("a", (1, 50)), video("b", (1, 50))
    ignored = replace(ignored, truth=replace(ignored.truth, confidence=np.zeros(50)))
    other = replace(other, truth=replace(other.truth, species_names=("cod",)), taxa=["ling"])
    with pytest.raises(InputError, match="have none"):
        split([ignored, other], 0)


def test_too_little_and_repeated_footage_are_refused():
    with pytest.raises(InputError, match="too few frames"):
        split([video("a", (5, 5))], 0)
    with pytest.raises(InputError, match="same truth"):
        split([video("a", (1, 50)), replace(video("a", (1, 50)), name="copy")], 0)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 700), st.integers(9, 300)), min_size=1, max_size=12))
def test_the_sides_are_apart_and_the_shared_count_is_true(visits):
    sides = split([video("a", *((first, first + length) for first, length in visits))], 0)
    [early], [late] = sides.search, sides.held_out
    assert early.video.truth.last_frame <= early.frames.last < late.frames.first
    assert len(early.animals) and len(late.animals)
    assert sides.shared_animals == len(set(early.animals.id) & set(late.animals.id))
