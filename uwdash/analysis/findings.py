"""What a leaderboard shows, in a few plain sentences."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from uwdash.analysis.entries import Entry
from uwdash.analysis.leaderboard import Leaderboard
from uwdash.plurals import counted
from uwdash.scoring import compare
from uwdash.species import UNLABELLED

Topic = Literal["best", "caution", "species", "counts", "videos", "stride", "time", "identical"]

NEARLY_AS_GOOD = 0.02
"""A loss of HOTA that is not worth a sentence."""

# A species is named when its stray boxes are this much likelier than the others', and matter.
_TIMES_THE_OTHERS = 4
_SHARE_OF_FALSE_POSITIVES = 0.3
_EXCESS_FOR_EACH_TRUE_BOX = 0.02
_FEWEST_EXCESS_BOXES = 40


@dataclass(frozen=True)
class Finding:
    topic: Topic
    text: str
    """Plain text. Where there is a `species`, the sentence starts with it and this follows."""
    entry: Entry
    species: str | None = None

    def __str__(self) -> str:
        return f"{self.species} {self.text}" if self.species else self.text


@lru_cache(8)
def findings(board: Leaderboard) -> list[Finding]:
    if not board.ranked:
        return []
    leader = board.ranked[0]
    if leader.metrics["hota"] is None:
        text = (
            "The truth has no animals, so only false positives can be compared. "
            f"{leader.label} has the fewest: {leader.metrics['fp']:,}."
        )
        return [Finding("best", text, leader)]
    if not leader.metrics["track_boxes"]:
        marks = "; ".join(leader.marks)
        return [Finding("caution", f"No run found any animal. {leader.label}: {marks}", leader)]
    searches = (_best, _cautions, _species, _counts, _videos, _stride, _time, _identical)
    return [finding for search in searches for finding in search(board, leader)]


def paired_verdict(first: Entry, second: Entry) -> str:
    if same_output(first, second):
        return f"{first.label} and {second.label} gave identical tracks."
    return compare(first.blocks, second.blocks, (first.label, second.label)).verdict


def flattery_notes(entries: Iterable[Entry]) -> str:
    """A sentence for each of these whose score is too high."""
    return " ".join(
        f"The score of {entry.label} is flattered: {entry.flattery}."
        for entry in dict.fromkeys(entries)
        if entry.flattery
    )


def same_output(first: Entry, second: Entry) -> bool:
    return first.outputs == second.outputs


def rival(board: Leaderboard) -> Entry | None:
    """The best run of another tracker than the leader's, or else the runner-up."""
    others = board.ranked[1:]
    other_trackers = (entry for entry in others if entry.tracker != board.ranked[0].tracker)
    return next(other_trackers, others[0] if others else None)


def suspect_species(species: Mapping[str, Mapping[str, Any]], causes: Iterable[str]) -> str | None:
    """The species with far more false positives of these causes than its true boxes explain."""
    causes = tuple(causes)
    stray = {name: sum(of[cause] for cause in causes) for name, of in species.items()}
    all_true, all_false = (sum(of[key] for of in species.values()) for key in ("truth_boxes", "fp"))
    excess = {}
    for name, of in species.items():
        other_true = all_true - of["truth_boxes"]
        # A detector that only says "fish" has one name on every false positive, and on every match.
        says_it_to_all = of["track_boxes"] - of["fp"] > 2 * of["truth_boxes"] + of["fp"] / 2
        if name == UNLABELLED or not other_true or says_it_to_all:
            continue
        expected = of["truth_boxes"] * (sum(stray.values()) - stray[name]) / other_true
        if (
            stray[name] >= _TIMES_THE_OTHERS * expected
            and of["fp"] >= _SHARE_OF_FALSE_POSITIVES * all_false
            and of["fp"] / max(all_false, 1) > of["truth_boxes"] / all_true
        ):
            excess[name] = stray[name] - expected
    least = max(_FEWEST_EXCESS_BOXES, _EXCESS_FOR_EACH_TRUE_BOX * all_true)
    return max(
        (name for name in excess if excess[name] >= least), key=excess.__getitem__, default=None
    )


def _best(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    score = f"{leader.metrics['hota']:.3f}"
    if interval := leader.intervals.by_metric.get("hota"):
        score += f" (95% interval {interval.low:.3f} to {interval.high:.3f})"
    if other := rival(board):
        text = f"{leader.label} has the best HOTA, {score}. {paired_verdict(leader, other)}"
    else:
        text = f"{leader.label} has a HOTA of {score}. Run another tracker to compare it with."
    yield Finding("best", text, leader)


def _cautions(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    if leader.flattery:
        yield Finding("caution", f"That score is flattered: {leader.flattery}.", leader)
    online = next((e for e in board.ranked if not (e.run.uses_future or e.run.imported)), None)
    if leader.run.uses_future and online:
        text = (
            f"{leader.label} uses future frames. The best run that does not is {online.label}, "
            f"with a HOTA of {online.metrics['hota']:.3f}."
        )
        yield Finding("caution", text, online)
    if leader.metrics["mota"] < 0:
        text = f"Even {leader.label} makes more errors than there are true boxes."
        yield Finding("caution", text, leader)


def _species(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    """Each video by itself too: pooling can drown a species that lives in one of them."""
    best_of_each = {entry.tracker: entry for entry in reversed(board.ranked)}
    for entry in sorted(best_of_each.values(), key=board.ranked.index):
        # Drift among the weaker trackers says more about them than about any species.
        causes = ("fp_no_truth", "fp_duplicate", *["fp_drift"] * (entry is leader))
        places = [("", entry.species)]
        if len(entry.scored) > 1:
            places += [
                (f" on {r.video.name}", r.score.metrics["species"]) for r in entry.scored if r.score
            ]
        for place, species in places:
            if name := suspect_species(species, causes):
                true, false = (
                    species[name][key] / sum(of[key] for of in species.values())
                    for key in ("truth_boxes", "fp")
                )
                text = (
                    f"makes up {true:.0%} of the true boxes{place}, but {false:.0%} of the false "
                    f"positives of {entry.label}: {species[name]['fp']:,} boxes."
                )
                yield Finding("species", text, entry, name)
                return


def _counts(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    of = leader.metrics
    text = (
        f"{leader.label} would count {counted(of['tracks'], 'animal')} where the truth has "
        f"{of['animals']:,}: {of['count_false']:,} false, {of['count_repeat']:,} repeated and "
        f"{of['count_missed']:,} missed."
    )
    best = min(board.ranked, key=lambda entry: entry.metrics["count_error"])
    if best is not leader:
        text += (
            f" {best.label} counts better, with a count error of "
            f"{best.metrics['count_error']:,} against {of['count_error']:,}."
        )
    yield Finding("counts", text, leader)


def _videos(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    upsets = []
    for video in board.scored_videos:
        best = max(board.ranked, key=lambda entry: entry.metric_on(video.id, "hota") or 0)
        ahead, behind = (entry.metric_on(video.id, "hota") or 0 for entry in (best, leader))
        if ahead - behind > NEARLY_AS_GOOD:
            text = f"On {video.name}, {best.label} leads: HOTA {ahead:.3f} against {behind:.3f}."
            upsets.append((ahead - behind, Finding("videos", text, best)))
    if upsets:
        yield max(upsets, key=lambda upset: upset[0])[1]


def _stride(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    def family(entry: Entry) -> tuple[object, ...]:
        return entry.tracker, entry.run.scale, entry.variant

    siblings = [entry for entry in board.ranked if family(entry) == family(leader)]
    dense, sparse = (pick(siblings, key=lambda entry: entry.run.stride) for pick in (min, max))
    if dense is sparse:
        return
    before, after = dense.metrics, sparse.metrics
    text = (
        f"From stride {dense.run.stride} to {sparse.run.stride}, the HOTA of {leader.title} "
        f"goes from {before['hota']:.3f} to {after['hota']:.3f}, its misses from "
        f"{before['fn']:,} to {after['fn']:,} and its false positives from "
        f"{before['fp']:,} to {after['fp']:,}."
    )
    traded = min(after["fn"] - before["fn"], before["fp"] - after["fp"]) / before["truth_boxes"]
    if traded > max(NEARLY_AS_GOOD, 2 * abs(after["mota"] - before["mota"])):
        text += " MOTA hides this, because the two nearly cancel."
    yield Finding("stride", text, sparse)


def _time(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    least = leader.metrics["hota"] - NEARLY_AS_GOOD
    close = [e for e in board.ranked if e.metrics["hota"] >= least and e.total_seconds is not None]
    quickest = min(close, key=lambda entry: entry.total_seconds or 0, default=leader)
    slow, quick = leader.total_seconds or 0, quickest.total_seconds or 0
    if slow > max(2 * quick, 5):
        text = (
            f"{quickest.label} is within {NEARLY_AS_GOOD} HOTA of the best, and takes {quick:.1f} "
            f"CPU seconds for a minute of footage against {slow:.1f}."
        )
        yield Finding("time", text, quickest)


def _identical(board: Leaderboard, leader: Entry) -> Iterable[Finding]:
    if groups := board.identical:
        first, second = groups[0][:2]
        more = sum(map(len, groups)) - 2
        text = f"{first.label} and {second.label} gave identical tracks."
        yield Finding(
            "identical", text + f" {more:,} more are marked as identical." * (more > 0), first
        )
