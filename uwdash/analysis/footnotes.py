"""A leaderboard's marks as letters with a key, since sentences do not fit beside its numbers."""

from itertools import count, product
from string import ascii_lowercase
from typing import NamedTuple

from uwdash.analysis.entries import FLATTERING, Entry
from uwdash.analysis.leaderboard import Leaderboard

_IDENTICAL = "the same tracks as another run of its rank"


class Footnotes(NamedTuple):
    cells: list[str]
    """The signs of each ranked entry."""
    key: dict[str, str]
    """What each sign means."""


def footnotes(board: Leaderboard) -> Footnotes:
    twins = {entry for group in board.identical for entry in group}

    def marks_of(entry: Entry) -> list[str]:
        return entry.marks + [_IDENTICAL] * (entry in twins)

    rows = list(map(marks_of, board.ranked))
    marks = sorted(dict.fromkeys(m for row in rows for m in row), key=lambda m: m not in FLATTERING)
    letters = ("".join(word) for n in count(1) for word in product(ascii_lowercase, repeat=n))
    signs = {mark: "⚠" * (mark in FLATTERING) + next(letters) for mark in marks}
    cells = [" ".join(signs[mark] for mark in sorted(row, key=marks.index)) for row in rows]
    return Footnotes(cells, {sign: mark for mark, sign in signs.items()})
