"""Errors by species, pooled over an entry's videos. Each table adds up to the headline counts."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import pandas as pd

from uwdash.analysis.entries import Entry
from uwdash.analysis.events import ask, events_file
from uwdash.analysis.leaderboard import Leaderboard
from uwdash.species import species_key

NO_ANIMAL = "(no animal)"
"""The true species of a false positive, where there is none."""
MISSED = "(missed)"


def spellings(entry: Entry) -> dict[str, str]:
    """From each video's spelling of a species to the one that the pooled results use."""
    pooled = {species_key(name): name for name in entry.species}
    scores = filter(None, (result.score for result in entry.scored))
    return {name: pooled[species_key(name)] for s in scores for name in s.metrics["species"]}


def only_name(entry: Entry) -> str | None:
    """What the detector calls every animal, such as "fish", if the truth has other names."""
    said = [name for name, of in entry.species.items() if of["track_boxes"]]
    return said[0] if len(said) == 1 and len(entry.species) > 1 else None


def shares(entry: Entry, metric: str, nearest: bool = False) -> pd.DataFrame:
    """Each species' `errors` and `truth_boxes` with their shares, the most errors first.

    With `nearest`, a false positive goes to the nearest true species instead of its own.
    """
    truth = {name: of["truth_boxes"] for name, of in entry.species.items()}
    errors = {name: of[metric] for name, of in entry.species.items()}
    if nearest:
        pairs = _pairs(entry)
        errors = pairs[pairs["kind"] == "false positive"].groupby("true")["boxes"].sum().to_dict()
    rows = [(name, errors.get(name, 0), truth.get(name, 0)) for name in truth | errors]
    table = pd.DataFrame(rows, columns=["species", "errors", "truth_boxes"])
    table = table[(table["errors"] > 0) | (table["truth_boxes"] > 0)]
    for column, share in (("errors", "error_share"), ("truth_boxes", "truth_share")):
        table[share] = table[column] / (table[column].sum() or float("nan"))
    return table.sort_values(["errors", "truth_boxes"], ascending=False, ignore_index=True)


@lru_cache(8)
def by_run(board: Leaderboard, metric: str) -> pd.DataFrame:
    """A row for each ranked entry, by its id, and a column for each species with errors."""
    names: dict[str, str] = {}
    counts: dict[str, Counter[str]] = {entry.id: Counter() for entry in board.ranked}
    key_of = lru_cache(None)(species_key)
    for entry in board.ranked:
        for score in filter(None, (result.score for result in entry.scored)):
            for name, of in score.metrics["species"].items():
                counts[entry.id][key_of(name)] += of[metric]
                if of["animals"] or key_of(name) not in names:
                    names[key_of(name)] = name
    table = pd.DataFrame(list(counts.values()), list(counts)).fillna(0).astype(int)
    totals = table.sum().sort_values(ascending=False, kind="stable")
    return table[totals.index[totals > 0]].rename(columns=names)


def confusion(entry: Entry) -> pd.DataFrame:
    """Boxes by true species (rows) and by the name they were given (columns).

    The last row holds the false positives, and the last column the misses.
    """
    pairs = _pairs(entry)
    pairs.loc[pairs["kind"] == "false positive", "true"] = NO_ANIMAL
    order = sorted(entry.species, key=lambda name: -entry.species[name]["truth_boxes"])

    def having(count: str) -> Iterable[str]:
        return (name for name in order if entry.species[name][count])

    cells = pairs.groupby(["true", "given"])["boxes"].sum().unstack(fill_value=0)
    return cells.reindex(
        index=[*having("truth_boxes"), NO_ANIMAL],
        columns=[*having("track_boxes"), MISSED],
        fill_value=0,
    ).astype(int)


def _pairs(entry: Entry) -> pd.DataFrame:
    names = spellings(entry)
    rows = [
        (kind, names.get(true, NO_ANIMAL), names.get(given, MISSED), boxes)
        for result in entry.scored
        for kind, true, given, boxes in _count_pairs(events_file(entry.workspace, result))
    ]
    return pd.DataFrame(rows, columns=["kind", "true", "given", "boxes"])


@lru_cache(1024)
def _count_pairs(file: Path) -> list[tuple[str, str, str, int]]:
    query = """
        SELECT kind, true_species, predicted_species, count(*)
        FROM events WHERE kind <> 'switch' GROUP BY ALL
    """
    return list(zip(*ask(file, query).to_pydict().values(), strict=True))
