"""The pairs of a true box and a track box that overlap. Every metric starts from these."""

from dataclasses import dataclass

import numpy as np

from uwdash import limits
from uwdash.compiled import kernel
from uwdash.errors import InputError
from uwdash.matching import Floats, Ints, best_pairs, iou
from uwdash.scoring.individuals import Individuals, Mask

EPSILON = float(np.finfo(float).eps)
"""TrackEval lets an overlap fall this far short of a threshold."""


@dataclass(frozen=True, eq=False)
class Overlaps:
    """Pairs in order of their truth row. A link is an animal and a track that ever overlap."""

    truth: Individuals
    tracks: Individuals
    truth_row: Ints
    track_row: Ints
    iou: Floats
    link: Ints
    link_animal: Ints
    """Ascending."""
    link_track: Ints

    def where(self, wanted: Mask) -> Overlaps:
        pairs = np.flatnonzero(wanted)
        return Overlaps(
            self.truth,
            self.tracks,
            self.truth_row[pairs],
            self.track_row[pairs],
            self.iou[pairs],
            self.link[pairs],
            self.link_animal,
            self.link_track,
        )

    @property
    def frame(self) -> Ints:
        return self.truth.boxes.frame[self.truth_row]

    def rightly_named(self) -> Overlaps:
        same = self.truth.species[self.link_animal] == self.tracks.species[self.link_track]
        return self if same.all() else self.where(same[self.link])

    def frames_by_link(self) -> Ints:
        return np.bincount(self.link, minlength=len(self.link_animal))

    def best_links(self, gains: Floats) -> Ints:
        """The links that pair animals with tracks, one to one, for the greatest total gain."""
        links = np.flatnonzero(gains > 0)
        chosen = best_pairs(
            self.link_animal[links], self.link_track[links], gains[links], len(self.tracks)
        )
        return links[chosen[chosen >= 0]]


def find_overlaps(truth: Individuals, tracks: Individuals) -> Overlaps:
    boxes = truth.boxes.frame, truth.boxes.xyxy, tracks.boxes.frame, tracks.boxes.xyxy
    count, room = 3 * len(truth.owner), -1
    while count > room:
        room = count
        pairs = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
        count = _overlapping(*boxes, *pairs)
        if count > limits.OVERLAPPING_PAIRS:
            raise InputError(
                f"More than {limits.OVERLAPPING_PAIRS:,} pairs of boxes overlap. "
                "Remove piled-up boxes, or score fewer frames at a time."
            )
    truth_row, track_row, overlap = pairs[0][:count], pairs[1][:count], pairs[2][:count]
    animal, track = truth.owner[truth_row], tracks.owner[track_row]
    link, example = _number_links(animal, track, len(truth), len(tracks))
    return Overlaps(
        truth, tracks, truth_row, track_row, overlap, link, animal[example], track[example]
    )


@kernel
def _overlapping(
    truth_frame: Ints,
    truth: Floats,
    track_frame: Ints,
    tracks: Floats,
    truth_row: Ints,
    track_row: Ints,
    overlap: Floats,
) -> int:
    """Fill the last three arrays as far as they reach, and return how many pairs there are."""
    near = np.empty(len(tracks) + 1, np.uint64)
    count = first = end = 0
    for i in range(len(truth)):
        if i == 0 or truth_frame[i] != truth_frame[i - 1]:
            first = end
            while first < len(tracks) and track_frame[first] < truth_frame[i]:
                first += 1
            end = first
            while end < len(tracks) and track_frame[end] == truth_frame[i]:
                end += 1
        left, right = truth[i, 0], truth[i, 2]
        # No branch, and unsigned indexes that need no wrap-around: this is the hottest loop.
        found = np.uint64(0)
        for j in range(np.uint64(first), np.uint64(end)):
            near[found] = j
            found += np.uint64((tracks[j, 0] < right) & (tracks[j, 2] > left))
        for n in range(found):
            value = iou(truth, i, tracks, near[n])
            if value > 0:
                if count < len(overlap):
                    truth_row[count], track_row[count], overlap[count] = i, near[n], value
                count += 1
    return count


@kernel
def chains(keys: Ints, key_count: int) -> tuple[Ints, Ints]:
    """Group without sorting: each key's first row, and each row's next of that key, or -1."""
    head, following = np.full(key_count, -1, np.int64), np.empty(len(keys), np.int64)
    for k in range(len(keys) - 1, -1, -1):
        following[k], head[keys[k]] = head[keys[k]], k
    return head, following


@kernel
def _number_links(animal: Ints, track: Ints, animals: int, tracks: int) -> tuple[Ints, Ints]:
    """Each pair's link, numbered in order of animal, and one pair of each link."""
    head, following = chains(animal, animals)
    link, example = np.empty(len(animal), np.int64), np.empty(len(animal), np.int64)
    link_of_track = np.full(tracks, -1, np.int64)
    count = 0
    for k in head:
        first_link = count
        while k >= 0:
            if link_of_track[track[k]] < first_link:
                link_of_track[track[k]], example[count] = count, k
                count += 1
            link[k] = link_of_track[track[k]]
            k = following[k]
    return link, example[:count]
