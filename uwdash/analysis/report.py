"""Gathering the report from a workspace."""

from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.findings import findings
from uwdash.analysis.labels import scored_part, video_label
from uwdash.analysis.leaderboard import Leaderboard, leaderboard
from uwdash.analysis.methods import footage_table, methods_paragraph, run_table
from uwdash.analysis.species_errors import shares
from uwdash.analysis.standings import (
    HEADLINE,
    by_video,
    species_table,
    standings,
    unranked_table,
)
from uwdash.errors import InputError
from uwdash.figures import comparison
from uwdash.figures.animals import COUNT_STACK, COVERAGE_STACK
from uwdash.figures.report import Crop, Report, Section, Sentence, render
from uwdash.figures.species import share_bars
from uwdash.scoring.config import ScoreConfig
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis
from uwdash.workspace.results import score_table
from uwdash.workspace.video_files import checked_footage

_CROPS = 12
_SPECIES_MEASURES = ("animals", "truth_boxes", "tp", "fn", "fp", "idsw", "hota", "count_error")
# For each kind of error: its section's title, and whose boxes show it.
_GALLERIES = {
    "false positive": ("The tracks with the most false positives", "track", "track"),
    "miss": ("The animals that were missed most", "animal", "truth"),
}


def write_report(
    workspace: Workspace,
    bases: Sequence[Basis],
    run_ids: Collection[str] | None,
    scoring: ScoreConfig,
    out: Path,
) -> None:
    """Score the leaderboard's `unscored` runs first, or they are listed as not ranked."""
    out.write_text(report_html(workspace, leaderboard(workspace, bases, run_ids, scoring)), "utf-8")


def report_html(workspace: Workspace, board: Leaderboard) -> str:
    if not board.ranked:
        why = (
            f"{board.entries[0].label}: {board.entries[0].problem}"
            if board.entries
            else "Run a tracker first"
        )
        raise InputError(f"No run is scored on all of these videos, so there is no report. {why}.")
    found = findings(board)
    examined = next((finding.entry for finding in found if finding.species), board.ranked[0])
    videos = "; ".join(
        ", ".join(filter(None, [video_label(video), scored_part(video, board.basis(video))]))
        for video in board.scored_videos
    )
    methods = [footage_table(board), run_table(board)]
    sections = [
        *_comparisons(board),
        _species(examined),
        *(_gallery(workspace, examined, kind) for kind in _GALLERIES),
        Section("Methods", [methods_paragraph(board)], tables=methods),
    ]
    title = "Detector + tracker comparison" if board.with_detections else "Tracker comparison"
    sentences = [Sentence(finding.text, finding.species) for finding in found]
    return render(Report(title, f"{videos} · {date.today()}", board.simulated, sentences, sections))


def _comparisons(board: Leaderboard) -> list[Section]:
    runs = standings(board)
    shown = comparison.grouped(runs)
    some = [f"{len(shown)} of {len(runs):,} runs: the best of each tracker, stride and scale."]
    some *= len(shown) < len(runs)
    columns = ["Rank", "Run", "hota", "HOTA low", "HOTA high", *HEADLINE[1:]]
    ranking = runs[[*columns, comparison.TIME, "Min. confidence", "Notes"]].dropna(
        axis=1, how="all"
    )
    sections = [
        Section(
            "Leaderboard",
            [f"Ranked by HOTA. {board.ranked[0].intervals.reason}"],
            tables=[ranking, *[unranked_table(board)] * bool(board.unranked)],
        ),
        Section("Scores and errors", some, comparison.score_panels(shown)),
        Section("Accuracy and time", figure=comparison.accuracy_against_time(runs, "hota")),
        Section("Stride and scale", figure=comparison.stride_by_scale(runs, "hota")),
        Section(
            "Coverage", some, comparison.run_stacks(shown, COVERAGE_STACK, "Animals", "tracker")
        ),
        Section(
            "Counts",
            some,
            comparison.run_stacks(shown, COUNT_STACK, "Tracks, and missed animals", "tracker"),
        ),
    ]
    if len(board.scored_videos) > 1:
        cells = by_video(board, "hota").reset_index(allow_duplicates=True)
        sections.append(Section("HOTA by video", tables=[cells]))
    return sections


def _species(entry: Entry) -> Section:
    rows = species_table(entry.species, _SPECIES_MEASURES).sort_values("fp", ascending=False)
    bars = share_bars(shares(entry, "fp"), "false positive", "False positives")
    return Section("Species", [f"For {entry.label}."], bars, [rows])


def _gallery(workspace: Workspace, entry: Entry, kind: str) -> Section:
    title, owner, side = _GALLERIES[kind]
    crops: list[tuple[int, Crop]] = []
    notes = [f"For {entry.label}."]
    for result in entry.scored:
        try:
            crops += _crops(workspace, result, kind, owner, side)
        except InputError:
            notes.append(f"There is no video of {result.video.name} to take pictures from.")
    crops.sort(key=lambda counted: -counted[0])
    return Section(title, notes, crops=[crop for _, crop in crops[:_CROPS]])


def _crops(
    workspace: Workspace, result: Result, kind: str, owner: str, side: str
) -> list[tuple[int, Crop]]:
    """The middle error of each of the worst tracks or animals, with how many it has."""
    from uwdash.video.crops import crops, jpeg

    video = checked_footage(workspace, result.video).video
    assert result.score and video
    events = score_table(workspace, result.score, "events")
    errors = events[events["kind"] == kind]
    counts = errors[owner].value_counts().head(_CROPS)
    if counts.empty:
        return []
    rows = pd.concat(errors[errors[owner] == id].iloc[[n // 2]] for id, n in counts.items())
    corners = rows[[f"{side}_{corner}" for corner in ("x1", "y1", "x2", "y2")]]
    pictures = crops(video, rows["frame"], corners, padding=0.5, size=224, outlined=True)
    place = video_label(result.video)
    return [
        (
            n,
            Crop(
                jpeg(picture),
                Sentence(f"· {n:,} boxes · {place}, frame {row.frame:,}", row.species),
            ),
        )
        for n, picture, row in zip(counts, pictures, rows.itertuples(), strict=True)
    ]
