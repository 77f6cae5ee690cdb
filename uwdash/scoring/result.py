"""What `score` returns."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from uwdash.scoring.blocks import time_blocks
from uwdash.scoring.columns import to_arrow, to_pandas
from uwdash.scoring.config import ScoreConfig
from uwdash.scoring.counts import Counts, count_errors
from uwdash.scoring.crossings import Line
from uwdash.scoring.evaluation import Evaluation
from uwdash.scoring.metrics import Metrics, Totals, pool
from uwdash.scoring.selection import Selection
from uwdash.scoring.tables import animal_table, event_table, track_table
from uwdash.scoring.totals import overall_totals, species_totals

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class ScoreResult:
    """One video's scores. Each part is computed when first read, and then kept."""

    def __init__(self, selection: Selection, config: ScoreConfig) -> None:
        self.config = config
        self.frames = selection.frames
        self._found = Evaluation(selection.overlaps, config, config.match_species)

    @cached_property
    def metrics(self) -> Metrics:
        return pool([self.totals])

    @cached_property
    def totals(self) -> Totals:
        """The sums that `pool` adds up over videos."""
        return self.headline_totals | {"species": species_totals(self._found, self._named)}

    @cached_property
    def headline(self) -> Metrics:
        """The metrics without `species`, which spares a second round of matching."""
        return pool([self.headline_totals], species=False)

    @cached_property
    def headline_totals(self) -> Totals:
        """For `pool(..., species=False)`."""
        return overall_totals(self._found, len(self.frames))

    @cached_property
    def blocks(self) -> dict[str, Any]:
        """The sums for each block of time, which `intervals` and `compare` resample."""
        return time_blocks(self._found)

    def counts(self, *, line: Line | None = None, area: float | None = None) -> dict[str, Counts]:
        """What `count` gives for the scored `truth` and `tracks`, and the `error` between them."""
        overlaps = self._found.overlaps
        return count_errors(overlaps.truth, overlaps.tracks, len(self.frames), line, area)

    @cached_property
    def event_columns(self) -> pa.Table:
        """`events` in Arrow, which does not import pandas. The next two are alike."""
        return to_arrow(event_table(self._found))

    @cached_property
    def animal_columns(self) -> pa.Table:
        return to_arrow(animal_table(self._found))

    @cached_property
    def track_columns(self) -> pa.Table:
        return to_arrow(track_table(self._found))

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each match, false positive, miss and identity switch."""
        return to_pandas(event_table(self._found))

    @cached_property
    def animals(self) -> pd.DataFrame:
        """A row for each true animal."""
        return to_pandas(animal_table(self._found))

    @cached_property
    def tracks(self) -> pd.DataFrame:
        """A row for each scored track."""
        return to_pandas(track_table(self._found))

    @cached_property
    def _named(self) -> Evaluation:
        overlaps = self._found.overlaps
        species = {*overlaps.truth.species.tolist(), *overlaps.tracks.species.tolist()}
        if self.config.match_species or len(species) <= 1:
            return self._found
        return Evaluation(overlaps, self.config, by_species=True)
