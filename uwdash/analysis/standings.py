"""A leaderboard as tables. A column named by a glossary key holds that metric."""

from functools import lru_cache

import pandas as pd

from uwdash.analysis.entries import STAGES, Entry
from uwdash.analysis.labels import setting_text, settings, video_label
from uwdash.analysis.leaderboard import Leaderboard
from uwdash.scoring import compare
from uwdash.scoring.glossary import GLOSSARY
from uwdash.scoring.uncertainty import METRICS

HEADLINE = ("hota", "mota", "idf1", "motp", "count_error", "fp", "fn", "idsw")
DETAILS = (
    *("deta", "assa", "loca", "precision", "recall", "idp", "idr", "errors_per_frame"),
    *("tp", "frag", "mt", "pt", "ml", "animals", "tracks"),
    *(
        "count_true",
        "count_repeat",
        "count_false",
        "count_missed",
        "count_precision",
        "count_recall",
    ),
)


@lru_cache(8)
def standings(board: Leaderboard) -> pd.DataFrame:
    """A row for each ranked entry, the best first. Shared between callers: do not change it."""
    twins = {entry: group[entry is group[0]] for group in board.identical for entry in group}
    ranks: dict[object, int] = {}
    rows = []
    for place, entry in enumerate(board.ranked, 1):
        twin = twins.get(entry)
        marks = [*entry.marks, f"identical to {twin.label}"] if twin else entry.marks
        rank = ranks.setdefault((entry.metrics["hota"], entry.metrics["fp"]), place)
        rows.append({"Rank": rank, **_row(entry), "Notes": "; ".join(marks)})
    table = pd.DataFrame(rows)
    labels = {"Run", "Notes", "tracker", "Tracker", "Entry id"}
    return table.astype({c: float for c in table if table[c].dtype == object and c not in labels})


def unranked_table(board: Leaderboard) -> pd.DataFrame:
    return pd.DataFrame(
        [{"Run": e.label, "Why it is not ranked": e.problem} for e in board.unranked]
    )


@lru_cache(8)
def by_video(board: Leaderboard, metric: str) -> pd.DataFrame:
    """A row for each entry, ranked or not, and a column for each video with truth."""
    scores = {
        video_label(video): [entry.metric_on(video.id, metric) for entry in board.entries]
        for video in board.scored_videos
    }
    return pd.DataFrame(scores, pd.Index([e.label for e in board.entries], name="Run"), dtype=float)


def paired_table(first: Entry, second: Entry) -> pd.DataFrame:
    comparison = compare(first.blocks, second.blocks, ("The first", "the second"))
    return pd.DataFrame(
        {
            "Measure": GLOSSARY[metric].name,
            "First": first.metrics[metric],
            "Second": second.metrics[metric],
            "Difference": difference.value,
            "In words": difference.verdict,
        }
        for metric, difference in reversed(comparison.by_metric.items())
    )


def differing_settings(first: Entry, second: Entry) -> pd.DataFrame:
    def chosen(entry: Entry) -> dict[str, object]:
        run = entry.run
        detections = ", ".join(sorted({result.run.detections for result in entry.results}))
        basics = {"tracker": entry.title, "stride": run.stride, "scale": run.scale}
        return basics | {"detections": detections or "not known"} | settings(run)

    def shown(values: dict[str, object], name: str) -> str:
        return setting_text(values[name], digits=15) if name in values else "does not apply"

    a, b = chosen(first), chosen(second)
    names = [name for name in a | b if a.get(name, ...) != b.get(name, ...)]
    if first.tracker != second.tracker:
        names = [name for name in names if not name.endswith(" version")]
    rows = [(name, shown(a, name), shown(b, name)) for name in names]
    return pd.DataFrame(rows, columns=["Parameter", "First", "Second"])


def species_table(species: dict[str, dict[str, object]], metrics: tuple[str, ...]) -> pd.DataFrame:
    rows = [[name, *(of[metric] for metric in metrics)] for name, of in species.items()]
    table = pd.DataFrame(rows, columns=["species", *metrics])
    return table.astype({m: float for m in metrics if GLOSSARY[m].unit != "count"})


def _row(entry: Entry) -> dict[str, object]:
    run, bounds = entry.run, entry.intervals.by_metric
    row: dict[str, object] = {"Run": entry.label}
    row |= {metric: entry.metrics[metric] for metric in HEADLINE}
    for metric in METRICS:
        interval = bounds.get(metric)
        row[f"{GLOSSARY[metric].name} low"] = interval and interval.low
        row[f"{GLOSSARY[metric].name} high"] = interval and interval.high
    row["CPU s/min"] = entry.total_seconds
    row |= {f"{stage.capitalize()} s/min": entry.seconds[stage] for stage in STAGES}
    row["Min. confidence"] = run.parameters.get("min_confidence")
    row |= {metric: entry.metrics[metric] for metric in DETAILS}
    row |= {
        "Tracker": entry.title,
        "tracker": entry.tracker,
        "Stride": run.stride,
        "Scale": run.scale,
    }
    return row | {"Entry id": entry.id}
