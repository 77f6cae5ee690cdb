"""Remora and the tuner."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

import uwdash
from benchmarks.harness import PUBLIC_DATA, Table, best_seconds
from benchmarks.remora_runs import (
    ANIMALS,
    KINDS,
    PEOPLE,
    REAL,
    SIMULATED,
    Result,
    load,
    peer_gap,
    peers,
    rendered,
    result,
    scored,
    without_video,
)
from uwdash.boxes import Boxes
from uwdash.frames import FrameRanges
from uwdash.resources import DEMO_DATA
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.pipeline import track_footage
from uwdash.trackers.remora.parameters import RemoraParameters
from uwdash.trackers.visual.sweep import sweep
from uwdash.tuning import TuneConfig, TuningVideo, tune

STRIDES = (1, 10)
CELLS = "Each cell is HOTA, with the count error in brackets."
VISUAL = ("medianflow", "kcf", "tld", "mosse", "csrt")
TRIALS = 40
LIVE_PEER = "ultralytics-tracker"
"""It is not among the recorded peers, and so is run here."""


def run() -> list[Table]:
    tables = (targets, by_kind, by_sequence, left_out, unseen, ablation, equal_budgets)
    return [table() for table in (*tables, with_video, against_visual, speed)]


def sequences(names: Iterable[str]) -> list[TuningVideo]:
    return [load(PUBLIC_DATA / "sequences" / name) for name in names]


def best_peer(stride: int, names: tuple[str, ...], by_count: bool = False) -> tuple[str, Result]:
    found = peers(PUBLIC_DATA, stride, names)
    found[LIVE_PEER] = Result.over(_live_peer(name, stride) for name in names)
    return min(found.items(), key=lambda peer: peer[1].count_error if by_count else -peer[1].hota)


@cache
def _live_peer(name: str, stride: int) -> Result:
    return result(sequences([name]), stride, LIVE_PEER, fill_gaps=peer_gap(stride))


def targets() -> Table:
    lines = [
        ("Five animal sequences, mean HOTA", ANIMALS, False, ("71", "62, reach for 67")),
        ("Count error on 219 animals", ANIMALS, True, ("26", "40")),
        ("Four MOT17 sequences, mean HOTA", PEOPLE, False, ("63.1", "56.2")),
    ]
    rows = []
    for title, names, by_count, wanted in lines:
        for stride, target in zip(STRIDES, wanted, strict=True):
            name, peer = best_peer(stride, names, by_count)
            both = peer, result(sequences(names), stride)
            theirs, ours = (r.count_error if by_count else f"{r.hota:.1f}" for r in both)
            rows.append([title, stride, f"{theirs} ({name})", target, ours])
    return Table(
        "Against the best published tracker",
        "Default parameters and no video. The peer is the one tracker that does best on each line, "
        f"with its gaps filled: `{LIVE_PEER}` is run here, and the others' results are recorded. "
        "Count error is false tracks + repeats + missed animals. "
        "Remora was designed with these sequences in view, and the peers were not.",
        ["", "Stride", "Best peer", "Target", "Remora"],
        rows,
    )


def by_kind() -> Table:
    rows = []
    kinds = {"Simulated (3)": SIMULATED, "Real, zebrafish (2)": REAL, "Real, people (4)": PEOPLE}
    for (kind, names), stride in product(kinds.items(), STRIDES):
        for name, r in (("remora", result(sequences(names), stride)), best_peer(stride, names)):
            shares = f"{r.precision:.2f}", f"{r.recall:.2f}"
            rows.append(
                [kind, stride, name, f"{r.hota:.1f}", r.false, r.repeats, r.missed, *shares]
            )
    counts = ["False", "Repeats", "Missed", "Count precision", "Count recall"]
    return Table(
        "Real and simulated detections apart",
        "All the truth is real. The peer is the one with the best mean HOTA on those sequences.",
        ["Detections", "Stride", "Tracker", "HOTA", *counts],
        rows,
    )


def by_sequence() -> Table:
    rows = []
    for name, stride in product(ANIMALS + PEOPLE, STRIDES):
        ours = result(sequences([name]), stride)
        (peer, theirs), (_, counter) = (best_peer(stride, (name,), by) for by in (False, True))
        lost = ["HOTA"] * int(ours.hota < theirs.hota)
        lost += ["count"] * (ours.count_error > counter.count_error)
        best = f"{theirs.hota:.1f} ({peer})", counter.count_error
        rows.append([name, stride, ours, *best, ", ".join(lost)])
    return Table(
        "Where remora loses",
        "Against whichever peer does best on each single sequence and figure, which no user could "
        "know beforehand. Remora's count error is in brackets.",
        ["Sequence", "Stride", "Remora", "Best HOTA", "Least count error", "Remora loses on"],
        rows,
    )


def left_out() -> Table:
    grid = list(product((0.12, 0.22, 0.35), (0.025, 0.05, 0.1)))
    results = {
        (name, stride, (weak, least)): result(
            sequences([name]), stride, weak_score=weak, min_evidence=least
        )
        for name, stride, (weak, least) in product(ANIMALS, STRIDES, grid)
    }
    rows, held = [], []
    for name in ANIMALS:
        others = list(product(set(ANIMALS) - {name}, STRIDES))
        chosen = max(grid, key=lambda point: sum(results[n, s, point].hota for n, s in others))
        held.append([results[name, stride, chosen] for stride in STRIDES])
        rows.append([name, *chosen, *held[-1]])
    rows.append(["All five", "", "", *map(Result.over, zip(*held, strict=True))])
    return Table(
        "Each sequence left out in turn",
        "The two thresholds are chosen from a 3 x 3 grid by HOTA on the other four animal "
        f"sequences. This tests the thresholds, not the design. {CELLS}",
        ["Left out", "`weak_score`", "`min_evidence`", "Stride 1", "Stride 10"],
        rows,
    )


def unseen() -> Table:
    scenes = rendered(range(10, 13))
    changes: dict[str, Callable[[Boxes], Boxes]] = {
        "Those over 0.4, all scored 1": lambda found: _rescored(found[found.confidence > 0.4], 0),
        "Scores times 0.15": lambda found: replace(found, confidence=0.15 * found.confidence),
        "Scores cubed": lambda found: _rescored(found, 3),
    }
    cases = [("As rendered", scenes, stride) for stride in (1, 3, 5, 10, 20)]
    for title, change in changes.items():
        cases.append((title, [replace(s, detections=change(s.detections)) for s in scenes], 5))
    cases.append(("Filmed at 5 frames a second", [_thinned(scene, 6) for scene in scenes], 1))
    rows = []
    for title, videos, stride in cases:
        filled = peer_gap(stride)
        rivals = (result(videos, stride, t, fill_gaps=filled) for t in ("bytetrack", "ocsort"))
        rows.append([title, stride, result(videos, stride), *rivals])
    animals = sum(len(np.unique(scene.truth.id)) for scene in scenes)
    return Table(
        "Scenes that played no part in the design",
        f"Six simulated scenes with fresh seeds and {animals} animals, without video. Every "
        f"tracker has its defaults and its gaps filled. {CELLS}",
        ["Detections", "Stride", "Remora", "ByteTrack", "OC-SORT"],
        rows,
    )


def _rescored(found: Boxes, power: int) -> Boxes:
    return replace(found, confidence=found.confidence**power)


def _thinned(video: TuningVideo, every: int) -> TuningVideo:
    footage = video.footage
    count = (footage.frame_count - 1) // every + 1
    kept = (boxes[(boxes.frame - 1) % every == 0] for boxes in (video.detections, video.truth))
    detections, truth = (replace(boxes, frame=(boxes.frame - 1) // every + 1) for boxes in kept)
    footage = replace(footage, frame_count=count, fps=footage.fps / every)
    return TuningVideo(video.name, footage, detections, truth, FrameRanges.span(1, count))


def ablation() -> Table:
    changes: list[dict[str, Any]] = [{}, {"min_evidence": 0}, {"bridge_seconds": 0}]
    changes += [
        {name: False}
        for name, field in RemoraParameters.model_fields.items()
        if field.default is True and name not in ("species_vote", "follow_image", "use_looks")
    ]
    columns = list(product((("Animals", ANIMALS), ("MOT17", PEOPLE)), STRIDES))
    rows = [
        [
            ", ".join(f"`{name}={value}`" for name, value in change.items()) or "Defaults",
            *(result(sequences(names), stride, **change) for (_, names), stride in columns),
        ]
        for change in changes
    ]
    return Table(
        "Ablation",
        "One idea switched off at a time. One swap of the two zebrafish moves the animals' mean by "
        "up to 6 points either way, so small differences are chance. `borrow_velocity` and "
        "`remove_sway` are for faster and shakier cameras than these; the tests have such scenes. "
        f"{CELLS}",
        ["", *(f"{kind}, stride {stride}" for (kind, _), stride in columns)],
        rows,
    )


def equal_budgets() -> Table:
    rows = []
    for stride, seed in product(STRIDES, (0, 1)):
        cells = []
        for tracker in ("remora", "bytetrack", "ocsort"):
            fixed = {"fill_gaps": peer_gap(stride)}
            config = TuneConfig(
                tracker=tracker, stride=stride, trials=TRIALS, seed=seed, parameters=fixed
            )
            held = tune(sequences(ANIMALS), config).held_out
            both = held.default_metrics, held.tuned_metrics
            cells.append(" → ".join(f"{100 * m['hota']:.1f} ({m['count_error']})" for m in both))
        rows.append([stride, ", ".join(sorted(part.video for part in held.footage)), *cells])
    return Table(
        "Tuned on equal budgets",
        f"{TRIALS} trials each for HOTA on three animal sequences, gaps filled for all. Scores are "
        f"pooled over the two that were held out: defaults → tuned. {CELLS}",
        ["Stride", "Held out", "Remora", "ByteTrack", "OC-SORT"],
        rows,
    )


def with_video() -> Table:
    cases = list(product((DEMO_DATA / kind for kind in KINDS), (1, 10, 20, 30, 60)))
    people = (PUBLIC_DATA / "videos" / name for name in ("mot16-09", "tud-stadtmitte"))
    rows = []
    for folder, stride in (*cases, *product(people, STRIDES)):
        video, began = load(folder), time.process_time()
        seeing = result([video], stride)
        seconds = f"{time.process_time() - began:.1f}"
        rival = result([video], stride, "medianflow") if folder.name in KINDS else ""
        blind = result([without_video(video)], stride)
        rows.append([video.name, stride, blind, seeing, seconds, rival])
    return Table(
        "With and without video",
        "Whole videos. The first two are the simulated demo; the others are real video of people, "
        "with real detections. All four were in view when the use of video was designed. CPU "
        f"seconds include decoding. {CELLS}",
        ["Video", "Stride", "Without video", "With video", "Its CPU seconds", "MedianFlow"],
        rows,
    )


def against_visual() -> Table:
    rows = []
    for kind in KINDS:
        video = load(DEMO_DATA / kind)
        configs = [
            TrackConfig(tracker=tracker, stride=stride, scale=0.5)
            for stride, tracker in product((1, 10, 20), VISUAL)
        ]
        runs = [(config.resolved(video.footage), video.detections) for config in configs]
        tracks = {outcome.index: outcome.tracks for outcome in sweep(video.footage, runs)}
        for first in range(0, len(configs), len(VISUAL)):
            config = configs[first].model_copy(update={"tracker": "remora"})
            found = [track_footage(video.detections, video.footage, config)]
            found += [tracks[first + k] or Boxes.empty() for k in range(len(VISUAL))]
            rows.append([kind, config.stride, *(scored(video, boxes) for boxes in found)])
    return Table(
        "Against the visual trackers",
        f"The whole videos of the simulated demo at scale 1/2, with default parameters. {CELLS}",
        ["Video", "Stride", "Remora", "MedianFlow", "KCF", "TLD", "MOSSE", "CSRT"],
        rows,
    )


def speed() -> Table:
    [benthic] = sequences(["deepsea-benthic"])
    found, frames = benthic.detections, benthic.footage.frame_count
    tenfold = Boxes.concat([replace(found, frame=found.frame + k * frames) for k in range(10)])
    cases = [
        ("deepsea-benthic", found, "10,000"),
        ("deepsea-benthic ten times over", tenfold, ""),
        *((v.name, v.detections, "") for v in sequences(["mot17-04", "salmon-weir"])),
    ]
    rows = []
    for name, detections, target in cases:
        [seconds] = best_seconds({name: partial(uwdash.track, detections, "remora")}).values()
        rows.append(
            [f"Remora on {name}, frames/s", target, f"{detections.last_frame / seconds:,.0f}"]
        )
    search = tune([benthic], TuneConfig(tracker="bytetrack", trials=200))
    rows.append(["200 trials of ByteTrack on deepsea-benthic, s", "15", f"{search.seconds:.1f}"])
    return Table(
        "Speed",
        "Wall time, warm, on one thread, at stride 1 and without video.",
        ["", "Target", "Measured"],
        rows,
    )
