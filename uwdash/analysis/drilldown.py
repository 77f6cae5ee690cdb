"""One kind of error, box by box: why, when and where, and which tracks or animals they are."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.events import ERRORS, ask, events_file, name_of
from uwdash.analysis.playback import frame_size
from uwdash.analysis.species_errors import NO_ANIMAL, spellings
from uwdash.scoring.glossary import CAUSES, GLOSSARY

CORNERS = ["x1", "y1", "x2", "y2"]
REASONS = {
    "fp": {cause: GLOSSARY[metric].explanation for cause, metric in CAUSES.items()},
    "fn": {
        "found late": "The animal was in view before any track took it up.",
        "gap": "The animal was matched before this frame and again after it.",
        "lost for good": "The animal stayed in view after its last match.",
        "never found": "No track ever matched the animal.",
    },
    "idsw": {
        "new track": "The track broke, and one that had held no animal took over.",
        "old track returns": "A track that had held this animal before took it back.",
        "another's track": "A track that had been on another animal moved to this one.",
    },
}
"""The causes of each kind of error, with what they mean."""

_TIME_BINS = 60
_PLACE_BINS = (18, 32)
_CAUSED = {
    "fp": "SELECT *, cause AS reason FROM events WHERE kind = $kind",
    "fn": """
        SELECT e.*, CASE WHEN first IS NULL THEN 'never found' WHEN frame < first THEN 'found late'
            WHEN frame > last THEN 'lost for good' ELSE 'gap' END AS reason
        FROM events e LEFT JOIN (
            SELECT animal, min(frame) AS first, max(frame) AS last
            FROM events WHERE kind = 'match' GROUP BY animal
        ) USING (animal) WHERE kind = $kind
    """,
    "idsw": """
        SELECT e.*, CASE WHEN frame = on_any THEN 'new track' WHEN frame > on_this
            THEN 'old track returns' ELSE 'another''s track' END AS reason
        FROM events e JOIN (
            SELECT animal, track, min(frame) AS on_this,
                min(on_this) OVER (PARTITION BY track) AS on_any
            FROM events WHERE kind = 'match' GROUP BY animal, track
        ) USING (animal, track) WHERE kind = $kind
    """,
}


@dataclass(frozen=True, eq=False)
class Errors:
    entry: Entry
    metric: str
    results: tuple[Result, ...]
    rows: pd.DataFrame
    """One for each event. `id` and `name` are a false positive's track, or else the animal."""

    def where(self, column: str, value: str) -> Self:
        """Those of one `species`, `nearest` true species or `cause`. Empty text keeps all."""
        return replace(self, rows=self.rows[self.rows[column] == value]) if value else self

    def on(self, video_id: str) -> Self:
        results = tuple(r for r in self.results if video_id in ("", r.video.id))
        return replace(self.where("video", video_id), results=results)

    def by_cause(self) -> pd.Series:
        return self.rows["cause"].value_counts().reindex(list(REASONS[self.metric]), fill_value=0)

    def over_time(self) -> pd.DataFrame:
        """Equal spans of frames, video after video: whether `scored`, and each cause's count."""
        spans = [result.basis.scored_frames for result in self.results]
        width = -(-sum(frames.last - frames.first + 1 for frames in spans) // _TIME_BINS)
        causes, parts = list(REASONS[self.metric]), []
        for result, frames in zip(self.results, spans, strict=True):
            rows = self.where("video", result.video.id).rows
            first = np.arange(frames.first, frames.last + 1, width)
            counts = np.zeros((len(first), len(causes)), int)
            span = (rows["frame"].to_numpy() - frames.first) // width
            np.add.at(counts, (span, rows["cause"].cat.codes.to_numpy()), 1)
            ends = {"first": first, "last": np.minimum(first + width - 1, frames.last)}
            scored = np.bincount((frames.numbers() - frames.first) // width) > 0
            table = pd.DataFrame(counts, columns=causes)
            parts.append(table.assign(video=result.video.id, scored=scored, **ends))
        return pd.concat(parts, ignore_index=True)

    def places(self) -> NDArray[np.int64]:
        """How many boxes have their centre in each cell of a grid over the image."""
        counts = np.zeros(_PLACE_BINS, np.int64)
        for result in self.results:
            boxes = self.where("video", result.video.id).rows[CORNERS].to_numpy()
            centres = (boxes[:, :2] + boxes[:, 2:]) / 2 / frame_size(self.entry.workspace, result)
            cells = (centres[:, ::-1] * _PLACE_BINS).clip(0, np.subtract(_PLACE_BINS, 1))
            np.add.at(counts, tuple(cells.astype(int).T), 1)
        return counts

    def individuals(self) -> pd.DataFrame:
        """Each track or animal with its number of `errors`, the most first."""
        frames = self.rows.groupby(["video", "id"], observed=True)["frame"]
        table = frames.agg(errors="size", first="min", last="max").reset_index()
        return table.sort_values(["errors", "first"], ascending=[False, True], ignore_index=True)

    def of_individual(self, video_id: str, id: int) -> pd.DataFrame:
        rows = self.rows.iloc[np.flatnonzero(self.rows["id"].to_numpy() == id)]
        return rows[rows["video"] == video_id]


@lru_cache(4)
def errors_of(entry: Entry, metric: str) -> Errors:
    """The `fp`, `fn` or `idsw` of an entry, on all of its videos."""
    results = tuple(sorted(entry.scored, key=lambda result: result.video.name.casefold()))
    parts = [
        _read(events_file(entry.workspace, result), metric).assign(video=result.video.id)
        for result in results
    ]
    rows = pd.concat(parts, ignore_index=True)
    names = spellings(entry) | {NO_ANIMAL: NO_ANIMAL}
    for column in ("species", "nearest"):
        rows[column] = rows[column].astype("category").map(names)
    causes = pd.CategoricalDtype(list(REASONS[metric]))
    kinds = dict.fromkeys(("video", "species", "nearest"), "category") | {"cause": causes}
    return Errors(entry, metric, results, rows.astype(kinds))


def _read(file: Path, metric: str) -> pd.DataFrame:
    role, side = ("track", "track") if metric == "fp" else ("animal", "truth")
    query = f"""
        SELECT frame, {role} AS id, {name_of(role)} AS name, species, reason AS cause, confidence,
            coalesce(true_species, $none) AS nearest,
            {", ".join(f"{side}_{corner} AS {corner}" for corner in CORNERS)}
        FROM ({_CAUSED[metric]}) ORDER BY frame
    """
    return ask(file, query, kind=ERRORS[metric], none=NO_ANIMAL).to_pandas()
