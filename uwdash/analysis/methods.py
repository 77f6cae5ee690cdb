"""How a leaderboard was made, in enough detail to publish it and to make it again."""

from importlib.metadata import version

import pandas as pd

from uwdash.analysis.findings import flattery_notes
from uwdash.analysis.labels import setting_text, settings, video_label
from uwdash.analysis.leaderboard import Leaderboard
from uwdash.scoring.config import SCORING_VERSION

_LIBRARIES = ("numpy", "numba", "scipy", "av")
_PROTOCOLS = {
    "trackeval": "the MOTChallenge protocol, as in TrackEval",
    "motmetrics": "CLEAR matching by py-motmetrics",
}


def methods_paragraph(board: Leaderboard) -> str:
    scoring, leader = board.scoring, board.ranked[0]
    sums = leader.metrics
    libraries = (*_LIBRARIES, *["motmetrics"] * (scoring.protocol == "motmetrics"))
    trackers = ", ".join(sorted({entry.title for entry in board.ranked}))
    machines = {r.run.machine for entry in board.ranked for r in entry.results if r.run.machine}
    sentences = [
        f"We compared {trackers} with uwdash {version('uwdash')} (scoring version "
        f"{SCORING_VERSION}; {', '.join(f'{name} {version(name)}' for name in libraries)}).",
        f"The truth held {sums['animals']:,} animals and {sums['truth_boxes']:,} boxes in "
        f"{sums['frames']:,} annotated frames, and no other frames were scored.",
        f"Scoring followed {_PROTOCOLS[scoring.protocol]}, at an IoU threshold of {scoring.iou:g}, "
        f"and a match {'needed' if scoring.match_species else 'did not need'} the right species.",
    ]
    if len(board.scored_videos) > 1:
        sentences.append(
            f"The counts of the {len(board.scored_videos)} videos were pooled, not averaged."
        )
    if board.with_detections:
        sentences.append(
            "The runs differ in their detections, so each stands for a detector and a tracker."
        )
    if leader.intervals.by_metric:
        sentences.append("Intervals and paired comparisons use the leave-one-out jackknife.")
    sentences.append(leader.intervals.reason)
    if machines:
        sentences.append(f"Times are CPU seconds, measured on {'; '.join(sorted(machines))}.")
    if flattered := flattery_notes(board.ranked):
        sentences.append(flattered)
    if board.simulated:
        sentences.append("Footage or detections were simulated.")
    return " ".join(
        [*sentences, "The tables give each run's parameters, and the hashes of its inputs."]
    )


def footage_table(board: Leaderboard) -> pd.DataFrame:
    rows = []
    for video in board.scored_videos:
        basis = board.basis(video)
        details = [f"taxa: {', '.join(basis.taxa)}"] * bool(basis.taxa)
        details += [f"{len(basis.zones)} excluded zones"] * bool(basis.zones)
        details += [f"{old} read as {new}" for old, new in basis.species_map.items()]
        details += [f"truth began as output of {basis.truth_made_from}"] * bool(
            basis.truth_made_from
        )
        rows.append(
            {
                "Video": video_label(video),
                "Scored frames": basis.frames,
                "Video hash": video.content_hash or "no video",
                "Truth version": basis.truth_version,
                "Truth hash": basis.truth,
                "Notes": "; ".join(details),
            }
        )
    return pd.DataFrame(rows)


def run_table(board: Leaderboard) -> pd.DataFrame:
    rows = []
    for entry in board.ranked:
        chosen = {"stride": entry.run.stride, "scale": entry.run.scale} | settings(entry.run)
        listed = ", ".join(f"{name} = {setting_text(value, 15)}" for name, value in chosen.items())
        hashes = (
            f"{result.video.name}: run {result.run.id}, detections "
            f"{result.run.detections_hash or 'not known'}, tracks {result.run.output_hash}"
            for result in entry.scored
        )
        parameters = "imported tracks" if entry.run.imported else listed
        rows.append({"Run": entry.label, "Parameters": parameters, "Hashes": "; ".join(hashes)})
    return pd.DataFrame(rows)
