"""The words of scoring, and what each metric means. Pages and reports take their help from here."""

from dataclasses import dataclass
from typing import Literal

KINDS = ("match", "false positive", "miss", "switch")
"""The kinds of event."""
ANIMAL_OUTCOMES = ("counted", "missed")

# Each maps a label in the tables to the key of its count in the metrics.
CAUSES = {
    "duplicate": "fp_duplicate",
    "poor fit": "fp_poor_fit",
    "drift": "fp_drift",
    "no truth nearby": "fp_no_truth",
}
COVERAGE = {"mostly tracked": "mt", "partially tracked": "pt", "mostly lost": "ml"}
TRACK_OUTCOMES = {"true": "count_true", "repeat": "count_repeat", "false": "count_false"}

Better = Literal["higher", "lower"] | None


@dataclass(frozen=True)
class Term:
    name: str
    explanation: str
    better: Better
    """None where a value describes, and is neither good nor bad."""
    unit: Literal["fraction", "count", "rate"]

    @property
    def help(self) -> str:
        direction = f" {self.better.capitalize()} is better." if self.better else ""
        return self.explanation + direction


def _score(name: str, explanation: str) -> Term:
    return Term(name, explanation, "higher", "fraction")


def _errors(name: str, explanation: str) -> Term:
    return Term(name, explanation, "lower", "count")


def _count(name: str, explanation: str, better: Better = None) -> Term:
    return Term(name, explanation, better, "count")


GLOSSARY = {
    "hota": _score(
        "HOTA",
        "One score for finding the animals, fitting boxes to them and keeping their identities. "
        "It is the best single measure of a tracker.",
    ),
    "mota": _score(
        "MOTA",
        "One minus the false positives, misses and switches for each true box. It mostly "
        "reflects the detector, and goes negative when errors outnumber the true boxes.",
    ),
    "motp": _score(
        "MOTP",
        "How tightly matched boxes fit their animals, as their mean overlap (IoU). "
        "py-motmetrics prints 1 - MOTP under the same name.",
    ),
    "idf1": _score(
        "IDF1",
        "How much of the time each animal is followed by its own single track. "
        "It falls when tracks break or swap animals.",
    ),
    "idp": _score("ID precision", "The share of track boxes that lie on their track's own animal."),
    "idr": _score("ID recall", "The share of true boxes that the animal's own track covers."),
    "deta": _score("DetA", "The part of HOTA for finding animals, whatever their identities."),
    "assa": _score("AssA", "The part of HOTA for keeping one track on each animal that is found."),
    "loca": _score("LocA", "How tightly the boxes that HOTA matches fit their animals."),
    "detre": _score("DetRe", "The share of true boxes found, averaged over HOTA's thresholds."),
    "detpr": _score("DetPr", "The share of track boxes that are right, over HOTA's thresholds."),
    "assre": _score("AssRe", "Falls when one animal is split among several tracks."),
    "asspr": _score("AssPr", "Falls when one track covers several animals."),
    "precision": _score("Precision", "The share of track boxes that match an animal."),
    "recall": _score("Recall", "The share of true boxes that a track matches."),
    "errors_per_frame": Term(
        "Errors per frame",
        "False positives, misses and switches for each scored frame. "
        "Some reports call one minus this MOTA.",
        "lower",
        "rate",
    ),
    "tp": _count("Matches", "Track boxes that lie on an animal, over all frames.", "higher"),
    "fp": _errors("False positives", "Track boxes that match no animal, over all frames."),
    "fn": _errors("Misses", "True boxes that no track matches, over all frames."),
    "idsw": _errors("Identity switches", "Times that an animal passed from one track to another."),
    "frag": _errors("Fragmentations", "Times that an animal was lost and then found again."),
    "mt": _count("Mostly tracked", "Animals matched in over 80% of their frames.", "higher"),
    "pt": _count("Partially tracked", "Animals matched in 20% to 80% of their frames."),
    "ml": _errors("Mostly lost", "Animals matched in under 20% of their frames."),
    "frames": _count("Scored frames", "The annotated frames, empty ones included."),
    "truth_boxes": _count("True boxes", "The annotated boxes that are scored."),
    "track_boxes": _count("Track boxes", "The tracker's boxes that are scored."),
    "animals": _count("Animals", "The number of individuals in the truth."),
    "tracks": _count("Tracks", "The number of tracks, which is the count that you would report."),
    "found": _count("Found", "True boxes that a track matches, under any name.", "higher"),
    "named": _count(
        "Found and named", "True boxes that a track of the right species matches.", "higher"
    ),
    "fp_duplicate": _errors("Duplicate", "A second box on an animal that another box matched."),
    "fp_poor_fit": _errors(
        "Poor fit", "A box that overlaps an animal (IoU over 0.1), but does not match it."
    ),
    "fp_drift": _errors(
        "Drift", "A box away from any animal, on a track that matches an animal in other frames."
    ),
    "fp_no_truth": _errors(
        "No truth nearby",
        "A box on a track that never matches an animal. "
        "It may be debris, or an animal that the annotator missed.",
    ),
    "count_true": _count("True counts", "Tracks that each count a different animal.", "higher"),
    "count_repeat": _errors("Repeat counts", "Extra tracks on animals that are already counted."),
    "count_false": _errors("False counts", "Tracks that spend most of their time on no animal."),
    "count_missed": _errors("Missed animals", "Animals that no track counts."),
    "count_error": _errors(
        "Count error",
        "False counts, repeats and missed animals added up. "
        "The net error would hide mistakes that cancel.",
    ),
    "count_precision": _score("Count precision", "The share of tracks that are true counts."),
    "count_recall": _score("Count recall", "The share of animals that are counted."),
    "count_f1": _score("Count F1", "Count precision and count recall in one score."),
    "coverage": _score("Coverage", "The share of an animal's frames in which a track matches it."),
    "times_lost": _errors(
        "Times lost", "Times that an animal in view stopped being matched, for a while or for good."
    ),
    "individuals": _count("Individuals", "The number of tracks, each taken as one animal."),
    "max_n": _count(
        "MaxN",
        "The most animals of a species in any one frame. "
        "It cannot count an animal twice, and so is a lower bound.",
    ),
    "mean_count": Term("MeanCount", "The mean number of animals in a frame.", None, "rate"),
    "up": _count("Up", "Crossings of the line towards the left of one who walks along it."),
    "down": _count("Down", "Crossings of the line towards the right of one who walks along it."),
    "net": _count("Net", "Crossings up less crossings down: an animal that turns back adds none."),
    "density": Term("Density", "Individuals divided by the area that was surveyed.", None, "rate"),
}
